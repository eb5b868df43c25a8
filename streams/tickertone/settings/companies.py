"""One company of the watchlist."""

from tickertone.settings.base import Section


class Company(Section, frozen=True):
    """One company of the watchlist."""

    names: tuple[str, ...] = ()
    accounts: tuple[str, ...] = ()
    exchange: str | None = None
