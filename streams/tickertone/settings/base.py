"""What every group of settings shares."""

import msgspec


class Section(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """One table of `tickertone.toml`."""
