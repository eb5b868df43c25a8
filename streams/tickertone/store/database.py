"""Open a database, and run transactions on it under the right lock."""

import re
import sqlite3
import sys
import threading
import zlib
from collections.abc import Callable, Collection, Iterator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager
from functools import cache, cached_property
from importlib import import_module
from pathlib import Path
from types import TracebackType
from typing import Self

import polars as pl
from sqlalchemy import URL, Connection, Engine, make_url
from sqlalchemy.exc import ArgumentError, DBAPIError

from tickertone.errors import DatabaseUnavailable, RowsRefused, TickertoneError
from tickertone.store.state import get_state
from tickertone.store.transaction import Lock, Transaction

BACKENDS = {"postgresql": "postgres", "postgres": "postgres", "sqlite": "sqlite"}
# A Windows drive has one letter, so it is not taken for a scheme.
LIKE_A_URL = re.compile(r"(?is)\s*[a-z][a-z0-9+]+:/|.*password=|.*:.*@")


class Database(AbstractContextManager["Database"]):
    """A ticker's mentions and buckets are written under the lock of its shard, so writers work
    side by side and never decide on stale rows. SQLite has one shard."""

    def __init__(self, location: str, create: bool) -> None:
        url = _url(location)
        backend = BACKENDS[url.get_backend_name()]
        self._backend = import_module(f"tickertone.store.{backend}")
        self._turn = threading.Lock()
        self.engine: Engine = self._backend.make_engine(url, create)
        self.shards = range(self._backend.SHARDS)
        self.is_postgres = backend == "postgres"
        if self.is_postgres:
            _silence_driver(self.engine.dialect.loaded_dbapi.Error)
        self.name = str(url.set(query={})) if self.is_postgres else str(url.database)
        """Safe to show: it holds no password."""

    @cached_property
    def id(self) -> str:
        """The same in a backup or a copy of this database."""
        with self.read() as tx:
            return str(get_state(tx, "id"))

    def address(self) -> str:
        """Text that differs between this database and a copy of it."""
        with self.read() as tx:
            return str(self._backend.address(tx))

    def by_shard(self, rows: pl.DataFrame) -> dict[int, pl.DataFrame]:
        """Split rows by the shard of their `ticker`, keeping their order."""
        if len(self.shards) == 1:
            return {0: rows} if rows.height else {}
        tickers = rows["ticker"].unique()
        shards = [zlib.crc32(ticker.encode()) % len(self.shards) for ticker in tickers]
        shard = pl.col("ticker").replace_strict(tickers, shards, return_dtype=pl.Int8)
        parts = rows.with_columns(shard=shard).partition_by(
            "shard", as_dict=True, include_key=False
        )
        return {key[0]: part for key, part in parts.items()}

    def read(self) -> AbstractContextManager[Transaction]:
        """A read-only snapshot."""
        return self._transaction(None)

    def write(self) -> AbstractContextManager[Transaction]:
        """A transaction that may write anything but mentions and buckets."""
        return self._transaction(Lock())

    def write_shard(
        self,
        choices: Collection[int],
        connection: Connection | None = None,
        flush: bool = True,
        together: bool = False,
    ) -> AbstractContextManager[Transaction]:
        """A transaction that holds whichever of the shards is free first, as its `shard`.

        `together` holds them all. Without `flush`, its commit is durable only once a later one on
        that connection is.
        """
        lock = Lock(all_of=choices, flush=flush) if together else Lock(one_of=choices, flush=flush)
        return self._transaction(lock, connection)

    def is_only_writer(self, connection: Connection) -> bool:
        """Whether nobody would be kept waiting if several shards were taken together."""
        with self._explained():
            return not self.is_postgres or bool(self._backend.is_only_writer(connection))

    def write_all(self) -> AbstractContextManager[Transaction]:
        """A transaction that holds every lock, for as long as it needs."""
        return self._transaction(Lock(everything=True))

    @contextmanager
    def connect(self) -> Iterator[Connection]:
        """One connection for several transactions. A crash between two of them breaks it."""
        with self._explained(), closing(self.engine.connect()) as connection:
            yield connection

    def scrub(self) -> None:
        """Overwrite the copies of erased text that SQLite's log still holds."""
        if not self.is_postgres:
            with self.connect() as connection:
                self._backend.truncate_log(connection)

    @contextmanager
    def _transaction(
        self, lock: Lock | None, connection: Connection | None = None
    ) -> Iterator[Transaction]:
        with ExitStack() as stack:
            if lock and not self.is_postgres:
                stack.enter_context(self._turn)  # SQLite's own waiting is by sleeping.
            connection = connection or stack.enter_context(self.connect())
            stack.enter_context(self._explained())
            try:
                yield self._backend.begin(connection, lock)
                connection.commit()
            except BaseException:
                connection.invalidate()  # It may be stuck in a COPY; closing rolls it back.
                raise

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (DBAPIError, self.engine.dialect.loaded_dbapi.Error) as wrapped:
            error = getattr(wrapped, "orig", wrapped)
            cause = (str(error).strip() or "the connection was lost").splitlines()[0]
            raise _kind_of(error)(f"database {self.name}: {cause}") from wrapped
        except SystemError as wrapped:  # As psycopg2 may report a connection that ends during COPY.
            if not isinstance(wrapped.__cause__, self.engine.dialect.loaded_dbapi.Error):
                raise
            raise DatabaseUnavailable(f"database {self.name}: the connection was lost") from wrapped

    def close(self) -> None:
        self.engine.dispose()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


@cache
def _silence_driver(driver_error: type[Exception]) -> None:
    """When a connection ends during COPY, psycopg2 hands a second error straight to the
    interpreter's hook. That would print a traceback, and a post with it."""
    previous = sys.excepthook

    def hook(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        if not (kind is SystemError and isinstance(error.__cause__, driver_error)):
            previous(kind, error, trace)

    sys.excepthook = hook


def _url(location: str) -> URL:
    """No message repeats the location, which may hold a password."""
    if not LIKE_A_URL.match(location):
        return URL.create("sqlite", database=str(Path(location).expanduser()))
    try:
        url = make_url(location)
    except ArgumentError, ValueError:
        raise TickertoneError(
            "the database is not a valid URL, such as postgresql://user:password@host/name"
        ) from None
    if url.get_backend_name() not in BACKENDS:
        raise TickertoneError(f"the database must be Postgres or SQLite, not {url.drivername}")
    if url.get_backend_name() != "sqlite" and "@" in f"{url.host}{url.database}":
        raise TickertoneError(
            "write the database as postgresql://user:password@host/name, "
            "with an @ in the password as %40 and a / as %2F"
        )
    return url


def _kind_of(error: BaseException) -> Callable[[str], TickertoneError]:
    """Whether waiting could cure the error, the rows are to blame, or neither."""
    if isinstance(error, sqlite3.Error):
        code = getattr(error, "sqlite_errorname", "")
        if code.startswith(("SQLITE_BUSY", "SQLITE_LOCKED", "SQLITE_FULL", "SQLITE_IOERR")):
            return DatabaseUnavailable
        refused = code.startswith(("SQLITE_TOOBIG", "SQLITE_CONSTRAINT"))
        return RowsRefused if refused else TickertoneError
    # No SQLSTATE is a lost connection; 25 covers a standby and a timed-out transaction.
    # Tables and keys (42P01, 42P10) are missing for a while when a backup is being restored.
    state = getattr(error, "pgcode", None) or "08"
    if state.startswith(("08", "25", "40", "42P01", "42P10", "53", "55", "57", "58")):
        return DatabaseUnavailable
    return RowsRefused if state[:2] in {"22", "23", "54"} else TickertoneError
