"""Postgres: frames go in and come out by COPY."""

import io
import os
import socket
from collections.abc import Sequence
from datetime import UTC, datetime
from functools import cache
from itertools import count
from typing import Any

import polars as pl
from sqlalchemy import URL, Connection, Engine, create_engine

from tickertone.store import locks
from tickertone.store.transaction import (
    Columns,
    Lock,
    Transaction,
    matching,
    parse_times,
    stored_as_text,
)

SHARDS, is_only_writer = locks.SHARDS, locks.is_only_writer
ENGINES = count(1)

# A peer that vanishes is noticed in half a minute. A URL's own parameters win over these.
CONNECTION = {
    "client_encoding": "utf8",
    "connect_timeout": "5",
    "keepalives_idle": "10",
    "keepalives_interval": "5",
    "tcp_user_timeout": "30000",
}
# What is read back as text must not depend on the server's defaults.
SESSION = """SET LOCAL TimeZone = 'UTC'; SET LOCAL DateStyle = 'ISO';
SET LOCAL extra_float_digits = 3; SET LOCAL jit = off"""
# Given thousands of keys, the planner would rather scan a table than probe its index, and each
# batch would then cost as much as all that is stored.
PROBE_BY_KEY = """SET LOCAL enable_hashjoin = off; SET LOCAL enable_mergejoin = off;
SET LOCAL enable_seqscan = off; SET LOCAL enable_bitmapscan = off; SET LOCAL enable_memoize = off"""
# A restore gives the tables new object ids. Unlike now(), this clock moves within a transaction.
GENERATION_AND_TIME = """
SELECT concat(CAST(CAST('posts' AS regclass) AS oid),
              (SELECT value FROM state WHERE key = 'generation')),
       clock_timestamp()"""

TYPES: dict[type[pl.DataType], str] = {
    pl.Binary: "bytea",
    pl.Boolean: "boolean",
    pl.Date: "date",
    pl.Datetime: "timestamptz",
    pl.Float64: "float8",
    pl.String: "text",
}


def make_engine(url: URL, create: bool) -> Engine:
    writer = f"{socket.gethostname()[:30]} #{next(ENGINES)} pid {os.getpid()}"
    name = {"application_name": f"tickertone {writer}"}
    url = url.set(drivername="postgresql+psycopg2", query={**CONNECTION, **name, **url.query})
    return create_engine(url, pool_pre_ping=True, hide_parameters=True, use_native_hstore=False)


def address(tx: Transaction) -> str:
    url = tx.connection.engine.url
    cluster = tx.scalar("SELECT system_identifier FROM pg_control_system()")
    return f"{cluster} {url.host} {url.port or 5432} {tx.scalar('SELECT current_database()')}"


def begin(connection: Connection, lock: Lock | None) -> Transaction:
    if lock is None:
        start = f"SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY; {SESSION}"
        connection.exec_driver_sql(start)
        return PostgresTransaction(connection)
    start = f"SET TRANSACTION ISOLATION LEVEL READ COMMITTED; {SESSION}"
    return PostgresTransaction(connection, locks.begin_holding(connection, lock, start))


class PostgresTransaction(Transaction):
    _probing = False

    def generation(self) -> str:
        generation, now = self.connection.exec_driver_sql(GENERATION_AND_TIME).one()
        self._now = self._now or now.astimezone(UTC)
        return str(generation)

    def reserve_post_ids(self, count: int) -> int:
        return int(self.scalar("SELECT nextval('post_ids')"))  # It steps further than any batch.

    def _clock(self) -> datetime:
        now: datetime = self.scalar("SELECT clock_timestamp()")
        return now.astimezone(UTC)

    def delete(self, table: str, keys: pl.DataFrame) -> None:
        if keys.height:
            sql = f"DELETE FROM {table} t USING :keys k WHERE {matching(keys.columns)}"
            self.execute(sql, keys=keys)

    def query(self, sql: str, columns: Columns, **parameters: Any) -> pl.DataFrame:
        statement = self._statement(sql, parameters).compile(self.connection)
        cursor: Any = self.connection.connection.cursor()
        select, csv = cursor.mogrify(str(statement), statement.params), io.BytesIO()
        cursor.copy_expert(b"COPY (%b\n) TO STDOUT (FORMAT csv, HEADER, NULL '')" % select, csv)
        encoded = {name for name, dtype in columns.items() if dtype in (pl.Boolean, pl.Binary)}
        schema = {n: pl.String if n in encoded else t for n, t in stored_as_text(columns).items()}
        rows = pl.read_csv(
            csv.getvalue(), has_header=False, skip_rows=1, schema=schema, raise_if_empty=False
        )
        decoded = (
            pl.col(name) == "t"
            if columns[name] == pl.Boolean
            else pl.col(name).str.slice(2).str.decode("hex")
            for name in encoded
        )
        return parse_times(rows.with_columns(decoded) if encoded else rows, columns)

    def update(self, table: str, rows: pl.DataFrame, key: Sequence[str]) -> None:
        changes = ", ".join(f"{name} = k.{name}" for name in rows.columns if name not in key)
        if rows.height:
            sql = f"UPDATE {table} t SET {changes} FROM :rows k WHERE {matching(key)}"
            self.execute(sql, rows=rows)

    def _insert(self, table: str, rows: pl.DataFrame, on_conflict: str) -> None:
        target = f"{table} ({', '.join(rows.columns)})"
        if rows.is_empty():
            return
        if on_conflict or not locks.may_copy(self.connection):
            self.execute(f"INSERT INTO {target} :rows {on_conflict}", rows=rows)
            return
        csv = io.BytesIO()
        rows.select(_encoded(*each) for each in rows.schema.items()).write_csv(
            csv, include_header=False
        )
        csv.seek(0)
        cursor: Any = self.connection.connection.cursor()
        cursor.copy_expert(f"COPY {target} FROM STDIN (FORMAT csv)", csv, size=1 << 20)

    def _subquery(self, name: str, rows: pl.DataFrame) -> tuple[str, dict[str, str]]:
        if not self._probing:
            self.connection.exec_driver_sql(PROBE_BY_KEY)
            self._probing = True
        arrays = rows.select(_array(*each) for each in rows.schema.items()).row(0, named=True)
        unnested = ", ".join(
            f"unnest(CAST(:{name}_{each} AS {TYPES.get(dtype.base_type(), 'bigint')}[])) AS {each}"
            for each, dtype in rows.schema.items()
        )
        return f"SELECT {unnested}", {f"{name}_{c}": f"{{{a}}}" for c, a in arrays.items()}

    def _frame(self, rows: Sequence[Sequence[Any]], columns: Columns) -> pl.DataFrame:
        return pl.DataFrame(list(map(tuple, rows)), dict(columns), orient="row")


def _encoded(name: str, dtype: pl.DataType) -> pl.Expr:
    """Bytes as hex, and times without the zone that the session supplies."""
    column = pl.col(name)
    if dtype == pl.Binary:
        return pl.concat_str(pl.lit("\\x"), column.bin.encode("hex")).alias(name)
    return column.dt.replace_time_zone(None) if dtype == pl.Datetime else column


@cache
def _array(name: str, dtype: pl.DataType) -> pl.Expr:
    """A column as the inside of an array literal."""
    item = _encoded(name, dtype).cast(pl.String)
    if dtype in (pl.String, pl.Binary):
        for special in "\\", '"':
            item = item.str.replace_all(special, "\\" + special, literal=True)
        item = pl.concat_str(pl.lit('"'), item, pl.lit('"'))
    return item.fill_null("NULL").str.join(",").alias(name)
