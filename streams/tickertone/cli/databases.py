"""For commands that use the database if there is one."""

from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

from tickertone.settings import DEFAULT_DB, Settings
from tickertone.store import Database, open_database


def open_if_any(settings: Settings) -> AbstractContextManager[Database | None]:
    """A database that is named must exist; the default one need not."""
    return open_database(settings.db) if settings.db or Path(DEFAULT_DB).exists() else nullcontext()
