"""The tables of `tickertone.toml`, and their loader."""

from tickertone.settings.load import load_settings
from tickertone.settings.model import DEFAULT_DB, DEFAULTS, Settings

__all__ = ["DEFAULTS", "DEFAULT_DB", "Settings", "load_settings"]
