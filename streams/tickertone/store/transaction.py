"""A transaction that takes and gives DataFrames. Each database supplies its own bulk paths."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import datetime
from typing import Any, NamedTuple

import polars as pl
from sqlalchemy import Connection, TextClause, text

Columns = Mapping[str, pl.DataType | type[pl.DataType]]
TIME_FORMAT = "%Y-%m-%d %H:%M:%S%.f"
PAGE_ROWS = 50_000


class Lock(NamedTuple):
    """What a writing transaction holds. By default it is the lock of all that is not in a shard."""

    one_of: Collection[int] = ()
    all_of: Collection[int] = ()
    everything: bool = False
    flush: bool = True


class Transaction(ABC):
    """SQL takes `:name` parameters. A DataFrame parameter stands for a subquery of its rows.

    Table and column names are written into statements, so they never come from users.
    """

    def __init__(self, connection: Connection, shard: int = 0) -> None:
        self.connection = connection
        self.shard = shard
        self._now: datetime | None = None

    def now(self) -> datetime:
        """The stamp of all that this transaction writes. It is taken once the lock is held."""
        self._now = self._now or self._clock()
        return self._now

    @abstractmethod
    def generation(self) -> str:
        """Changes whenever the catalog does, and when a backup is restored over the tables."""

    @abstractmethod
    def reserve_post_ids(self, count: int) -> int:
        """Return the first of `count` consecutive ids that no post has ever had."""

    @abstractmethod
    def _clock(self) -> datetime: ...

    def execute(self, sql: str, **parameters: Any) -> int:
        """Run a statement and return how many rows it changed."""
        return self.connection.execute(self._statement(sql, parameters)).rowcount

    def scalar(self, sql: str, **parameters: Any) -> Any:
        return self.connection.scalar(self._statement(sql, parameters))

    def query(self, sql: str, columns: Columns, **parameters: Any) -> pl.DataFrame:
        """`columns` names and types the selected columns, in order."""
        rows = self.connection.execute(self._statement(sql, parameters)).all()
        return self._frame(rows, columns)

    def stream(self, sql: str, columns: Columns, **parameters: Any) -> Iterator[pl.DataFrame]:
        """Like `query`, a page at a time."""
        statement = self._statement(sql, parameters).execution_options(stream_results=True)
        for rows in self.connection.execute(statement).partitions(PAGE_ROWS):
            yield self._frame(rows, columns)

    def lookup(self, table: str, keys: pl.DataFrame, columns: Columns) -> pl.DataFrame:
        """The `columns` of the rows that match a row of `keys`."""
        if keys.is_empty():
            return pl.DataFrame(schema=dict(columns))
        selected = ", ".join(f"t.{name}" for name in columns)
        # SQLite keeps the order of a CROSS JOIN, so this is one index probe per key.
        sql = f"SELECT {selected} FROM :keys k CROSS JOIN {table} t WHERE {matching(keys.columns)}"
        return self.query(sql, columns, keys=keys)

    def insert(self, table: str, rows: pl.DataFrame) -> None:
        self._insert(table, rows, "")

    def upsert(
        self, table: str, rows: pl.DataFrame, key: Sequence[str], add: Sequence[str] = ()
    ) -> None:
        """Insert rows. Where the key exists, add the columns in `add` and overwrite the others."""
        changes = ", ".join(
            f"{name} = {f'{table}.{name} + ' if name in add else ''}excluded.{name}"
            for name in rows.columns
            if name not in key
        )
        action = f"UPDATE SET {changes}" if changes else "NOTHING"
        self._insert(table, rows, f"ON CONFLICT ({', '.join(key)}) DO {action}")

    @abstractmethod
    def delete(self, table: str, keys: pl.DataFrame) -> None:
        """Delete the rows that match a row of `keys`."""

    @abstractmethod
    def update(self, table: str, rows: pl.DataFrame, key: Sequence[str]) -> None:
        """Overwrite the other columns of the stored rows that match on `key`."""

    @abstractmethod
    def _insert(self, table: str, rows: pl.DataFrame, on_conflict: str) -> None: ...

    @abstractmethod
    def _subquery(self, name: str, rows: pl.DataFrame) -> tuple[str, dict[str, str]]:
        """SQL that selects `rows`, and its parameters."""

    @abstractmethod
    def _frame(self, rows: Sequence[Sequence[Any]], columns: Columns) -> pl.DataFrame: ...

    def _parameter(self, value: object) -> object:
        return value

    def _statement(self, sql: str, parameters: Mapping[str, Any]) -> TextClause:
        bound: dict[str, object] = {}
        for name, value in parameters.items():
            if isinstance(value, pl.DataFrame):
                subquery, values = self._subquery(name, value)
                sql = sql.replace(f":{name}", f"({subquery})")
                bound |= values
            else:
                bound[name] = self._parameter(value)
        return text(sql).bindparams(**bound)


def matching(key: Sequence[str]) -> str:
    return " AND ".join(f"t.{name} = k.{name}" for name in key)


def stored_as_text(columns: Columns) -> Columns:
    """The types to read in before `parse_times`."""
    return {name: pl.String if dtype.is_temporal() else dtype for name, dtype in columns.items()}


def parse_times(rows: pl.DataFrame, columns: Columns) -> pl.DataFrame:
    """Both databases write times as UTC text; Postgres adds the offset."""
    return rows.with_columns(
        pl.col(name).str.to_date("%Y-%m-%d")
        if dtype == pl.Date
        else pl.col(name)
        .str.strip_suffix("+00")
        .str.to_datetime(TIME_FORMAT, time_unit="us", time_zone="UTC")
        for name, dtype in columns.items()
        if dtype.is_temporal()
    )
