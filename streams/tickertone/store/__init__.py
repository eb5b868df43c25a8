"""The database, which is the only state. Postgres and SQLite hold the same schema."""

from tickertone.store.database import Database
from tickertone.store.opening import open_database
from tickertone.store.transaction import Transaction

__all__ = ["Database", "Transaction", "open_database"]
