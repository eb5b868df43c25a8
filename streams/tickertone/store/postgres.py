"""Postgres: COPY in both directions, and one advisory lock for all writers."""

import io
from collections.abc import Sequence
from functools import cache
from typing import Any

import polars as pl
from psycopg2.errors import LockNotAvailable
from sqlalchemy import URL, Connection, Engine, create_engine
from sqlalchemy.exc import OperationalError

from tickertone.store.transaction import Columns, Transaction, matching, parse_times, stored_as_text

WRITE_LOCK = 0x7469636B
STALLED_SECONDS = 10

# A peer that vanishes is noticed in half a minute. A URL's own parameters win over these.
CONNECTION = {
    "application_name": "tickertone",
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
# A frozen client keeps its connection alive, and no server timeout interrupts a half-sent COPY.
EVICT_STALLED_WRITER = f"""
SELECT pg_terminate_backend(a.pid) FROM pg_locks l JOIN pg_stat_activity a USING (pid)
WHERE l.locktype = 'advisory' AND l.objid = {WRITE_LOCK} AND l.granted
  AND a.datname = current_database() AND a.usename = current_user AND a.wait_event_type = 'Client'
  AND a.state_change < now() - make_interval(secs => %s)"""

TYPES: dict[type[pl.DataType], str] = {
    pl.Binary: "bytea",
    pl.Boolean: "boolean",
    pl.Date: "date",
    pl.Datetime: "timestamptz",
    pl.Float64: "float8",
    pl.String: "text",
}


def make_engine(url: URL, create: bool) -> Engine:
    url = url.set(drivername="postgresql+psycopg2", query={**CONNECTION, **url.query})
    return create_engine(url, pool_pre_ping=True, hide_parameters=True, use_native_hstore=False)


def begin(connection: Connection, write: bool) -> Transaction:
    run = connection.exec_driver_sql
    if not write:
        run(f"SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY; {SESSION}")
        return PostgresTransaction(connection)
    while True:
        try:
            run(
                f"""SET TRANSACTION ISOLATION LEVEL READ COMMITTED; {SESSION};
                SET LOCAL idle_in_transaction_session_timeout = '60s';
                SET LOCAL lock_timeout = '3s'; SELECT pg_advisory_xact_lock({WRITE_LOCK});
                SET LOCAL lock_timeout = DEFAULT"""
            )
            return PostgresTransaction(connection)
        except OperationalError as error:
            if not isinstance(error.orig, LockNotAvailable):
                raise
            connection.rollback()
            run(EVICT_STALLED_WRITER, (STALLED_SECONDS,))
            connection.rollback()


class PostgresTransaction(Transaction):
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
        if on_conflict:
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
        self.connection.exec_driver_sql(PROBE_BY_KEY)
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
