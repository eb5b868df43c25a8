"""Open a database, and run transactions on it."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import Self

from sqlalchemy import URL, Engine, make_url
from sqlalchemy.exc import ArgumentError, DBAPIError

from tickertone.errors import DatabaseUnavailable, TickertoneError
from tickertone.settings import DEFAULT_DB
from tickertone.store import migrations
from tickertone.store.state import get_state
from tickertone.store.transaction import Transaction

BACKENDS = {"postgresql": "postgres", "postgres": "postgres", "sqlite": "sqlite"}


class Database(AbstractContextManager["Database"]):
    """Writers take turns under one lock, so they cannot deadlock or decide on stale rows."""

    def __init__(self, url: URL, create: bool) -> None:
        backend = BACKENDS[url.get_backend_name()]
        self._backend = import_module(f"tickertone.store.{backend}")
        self._turn = threading.Lock()
        self.engine: Engine = self._backend.make_engine(url, create)
        self.is_postgres = backend == "postgres"
        self.name = str(url.set(query={})) if self.is_postgres else str(url.database)
        """Safe to show: it holds no password."""

    @cached_property
    def id(self) -> str:
        with self.read() as tx:
            return str(get_state(tx, "id"))

    def read(self) -> AbstractContextManager[Transaction]:
        """A read-only snapshot."""
        return self._transaction(write=False)

    @contextmanager
    def write(self) -> Iterator[Transaction]:
        """A transaction that holds the write lock."""
        with self._turn, self._transaction(write=True) as tx:
            yield tx

    @contextmanager
    def _transaction(self, write: bool) -> Iterator[Transaction]:
        driver = self.engine.dialect.loaded_dbapi
        try:
            with closing(self.engine.connect()) as connection:
                try:
                    yield self._backend.begin(connection, write)
                    connection.commit()
                except BaseException:
                    connection.invalidate()  # It may be stuck in a COPY; closing rolls it back.
                    raise
        except (DBAPIError, driver.Error) as wrapped:
            error = getattr(wrapped, "orig", wrapped)
            cause = f"database {self.name}: {str(error).strip().splitlines()[0]}"
            raise (DatabaseUnavailable if _may_pass(error) else TickertoneError)(cause) from wrapped

    def close(self) -> None:
        self.engine.dispose()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def open_database(location: str | None, *, write: bool = False, create: bool = True) -> Database:
    """Open a URL or a SQLite path. Opening to write migrates the schema, or may `create` it."""
    database = Database(_url(location or DEFAULT_DB), write and create)
    with database.read() as tx:
        found = migrations.revision(tx)
    if found == migrations.latest():
        return database
    if found is None and not (write and create):
        raise TickertoneError(f"{database.name} has no tickertone tables: replay some posts first")
    if not write:
        raise TickertoneError(f"{database.name} has an older schema: run `tickertone migrate`")
    with database.write() as tx:
        migrations.upgrade(tx)
    return database


def _url(location: str) -> URL:
    if "://" not in location:
        if "password=" in location:
            raise TickertoneError(
                "give the database as a URL: postgresql://user:password@host/name"
            )
        return URL.create("sqlite", database=str(Path(location).expanduser()))
    try:
        url = make_url(location)
    except ArgumentError, ValueError:
        raise TickertoneError("the database URL is not valid") from None
    if url.get_backend_name() not in BACKENDS:
        raise TickertoneError(f"the database must be Postgres or SQLite, not {url.drivername}")
    if "@" in (url.host or ""):
        raise TickertoneError("write an @ in the database password as %40")
    return url


def _may_pass(error: BaseException) -> bool:
    """Whether the same transaction could succeed later."""
    if isinstance(error, sqlite3.Error):
        code = getattr(error, "sqlite_errorname", "")
        return code.startswith(("SQLITE_BUSY", "SQLITE_LOCKED", "SQLITE_FULL", "SQLITE_IOERR"))
    # No SQLSTATE is a lost connection; 25 covers a standby and a timed-out transaction.
    state = getattr(error, "pgcode", None) or "08"
    return state[:2] in {"08", "25", "40", "53", "55", "57", "58"}
