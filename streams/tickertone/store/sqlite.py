"""SQLite: the embedded default. Times are stored as UTC text, as its own functions write them."""

import socket
from collections.abc import Sequence
from datetime import UTC, date, datetime
from pathlib import Path
from typing import Any

import polars as pl
from sqlalchemy import URL, Connection, Engine, create_engine
from tenacity import Retrying, retry_if_exception_message, stop_after_delay, wait_fixed

from tickertone.errors import TickertoneError
from tickertone.store.transaction import (
    TIME_FORMAT,
    Columns,
    Lock,
    Transaction,
    parse_times,
    stored_as_text,
)

SHARDS = 1
BUSY_SECONDS = 300
WHILE_BUSY = Retrying(
    retry=retry_if_exception_message(match=".*database is locked"),
    wait=wait_fixed(0.05),
    stop=stop_after_delay(BUSY_SECONDS),
    reraise=True,
)
RESERVE_POST_IDS = """
INSERT INTO state VALUES ('last post id', :count + (SELECT COALESCE(max(id), 0) FROM posts))
ON CONFLICT (key) DO UPDATE SET value = value + :count RETURNING value"""


def make_engine(url: URL, create: bool) -> Engine:
    if not url.database or url.database == ":memory:":
        raise TickertoneError("a SQLite database must be a file; to store nothing, use --dry-run")
    if not create and not Path(url.database).exists():
        raise TickertoneError(f"there is no database at {url.database}: replay some posts first")
    return create_engine(
        url,
        isolation_level="AUTOCOMMIT",  # Transactions are begun by hand, to choose their lock.
        connect_args={"timeout": BUSY_SECONDS},
        hide_parameters=True,
    )


def address(tx: Transaction) -> str:
    return f"{socket.gethostname()} {Path(str(tx.connection.engine.url.database)).resolve()}"


def truncate_log(connection: Connection) -> None:
    """A reader that holds an older snapshot is waited for only briefly; a later call finishes."""
    connection.exec_driver_sql("PRAGMA busy_timeout = 1000").all()
    connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").all()
    connection.exec_driver_sql(f"PRAGMA busy_timeout = {BUSY_SECONDS * 1000}").all()


def begin(connection: Connection, lock: Lock | None) -> Transaction:
    run, write = connection.exec_driver_sql, lock is not None
    if write and not connection.info.get("prepared"):
        WHILE_BUSY(run, "PRAGMA journal_mode = WAL").all()  # This one does not wait by itself.
        run("PRAGMA cache_size = -65536")
        run("PRAGMA secure_delete = ON").all()  # A result left unread would block the commit.
        connection.info["prepared"] = True
    run(f"PRAGMA query_only = {not write}")
    run("BEGIN IMMEDIATE" if write else "BEGIN")
    return SqliteTransaction(connection)


class SqliteTransaction(Transaction):
    def generation(self) -> str:
        return str(self.scalar("SELECT value FROM state WHERE key = 'generation'"))

    def reserve_post_ids(self, count: int) -> int:
        return int(self.scalar(RESERVE_POST_IDS, count=count)) - count + 1

    def _clock(self) -> datetime:
        return datetime.now(UTC)

    def delete(self, table: str, keys: pl.DataFrame) -> None:
        where = " AND ".join(f"{name} = ?" for name in keys.columns)
        self._many(f"DELETE FROM {table} WHERE {where}", keys)

    def update(self, table: str, rows: pl.DataFrame, key: Sequence[str]) -> None:
        others = [name for name in rows.columns if name not in key]
        changes = ", ".join(f"{name} = ?" for name in others)
        where = " AND ".join(f"{name} = ?" for name in key)
        self._many(f"UPDATE {table} SET {changes} WHERE {where}", rows.select(*others, *key))

    def _insert(self, table: str, rows: pl.DataFrame, on_conflict: str) -> None:
        names, marks = ", ".join(rows.columns), ", ".join("?" * rows.width)
        self._many(f"INSERT INTO {table} ({names}) VALUES ({marks}) {on_conflict}", rows)

    def _many(self, sql: str, rows: pl.DataFrame) -> None:
        if rows.height:
            self.connection.exec_driver_sql(sql, _times_as_text(rows).rows())

    def _subquery(self, name: str, rows: pl.DataFrame) -> tuple[str, dict[str, str]]:
        fields = ", ".join(f"json_extract(value, '$.{each}') AS {each}" for each in rows.columns)
        return f"SELECT {fields} FROM json_each(:{name})", {name: _times_as_text(rows).write_json()}

    def _frame(self, rows: Sequence[Sequence[Any]], columns: Columns) -> pl.DataFrame:
        values = list(zip(*rows, strict=True)) or [()] * len(columns)
        frame = pl.DataFrame(
            pl.Series(name, column, dtype, strict=False)
            for (name, dtype), column in zip(stored_as_text(columns).items(), values, strict=True)
        )
        return parse_times(frame, columns)

    def _parameter(self, value: object) -> object:
        if isinstance(value, datetime):
            return _times_as_text(pl.DataFrame([[value.astimezone(UTC)]])).item()
        return value.isoformat() if isinstance(value, date) else value


def _times_as_text(rows: pl.DataFrame) -> pl.DataFrame:
    return rows.with_columns(
        pl.selectors.datetime().dt.replace_time_zone(None).dt.strftime(TIME_FORMAT),
        pl.selectors.date().cast(pl.String),
    )
