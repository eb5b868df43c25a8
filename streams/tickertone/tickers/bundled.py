"""The companies that are known without any set-up."""

from pathlib import Path

import msgspec

from tickertone.settings.companies import Company


def bundled_companies() -> dict[str, Company]:
    """Large US companies by their latest symbol."""
    listing = Path(__file__).with_name("companies.toml").read_bytes()
    return msgspec.toml.decode(listing, type=dict[str, Company])
