"""Settings: one module per table of `tickertone.toml`, and the loader."""

from tickertone.settings.load import load_settings
from tickertone.settings.model import DEFAULT_DB, DEFAULTS, Settings

__all__ = ["DEFAULTS", "DEFAULT_DB", "Settings", "load_settings"]
