"""The relations that users query, and reading them in key order."""

from collections.abc import Iterator, Sequence
from datetime import UTC, date, datetime, time
from typing import Any, NamedTuple

import polars as pl

from tickertone.pipeline.mentions import TIME
from tickertone.store.database import Database
from tickertone.store.transaction import Columns


class Relation(NamedTuple):
    key: Columns
    values: Columns
    time: str
    """The column that `since` and `until` apply to."""

    @property
    def columns(self) -> Columns:
        return {**self.key, **self.values}


def _all(dtype: pl.DataType | type[pl.DataType], names: str) -> dict[str, Any]:
    return dict.fromkeys(names.split(), dtype)


RELATIONS = {
    "sentiment": Relation(
        {**_all(pl.String, "ticker scorer resolution"), "bucket": TIME},
        {
            "bucket_end": TIME,
            **_all(pl.Int64, "posts positive negative"),
            **_all(pl.Float64, "mean post_z z volume_z"),
        },
        "bucket",
    ),
    "mentions": Relation(
        {**_all(pl.String, "ticker scorer"), "posted_at": TIME, "fingerprint": pl.Int64},
        {
            **_all(pl.String, "source post_id author"),
            **_all(pl.Int64, "author_followers author_posts"),
            "text": pl.String,
            "score": pl.Float64,
            "stored_at": TIME,
        },
        "day",
    ),
    "alerts": Relation(
        {**_all(pl.String, "ticker scorer resolution"), "bucket": TIME},
        {
            "bucket_end": TIME,
            "rule": pl.String,
            **_all(pl.Int64, "posts authors"),
            **_all(pl.Float64, "z volume_z"),
            **_all(TIME, "raised_at delivered_at"),
        },
        "bucket",
    ),
    "prices": Relation(
        {"ticker": pl.String, "day": pl.Date},
        {**_all(pl.Float64, "open high low close adj_close"), "volume": pl.Int64},
        "day",
    ),
    "sentiment_prices": Relation(
        {**_all(pl.String, "ticker scorer"), "day": pl.Date},
        {"posts": pl.Int64, **_all(pl.Float64, "mean z close day_return next_return")},
        "day",
    ),
    "aspects": Relation(
        {
            "ticker": pl.String,
            "posted_at": TIME,
            "fingerprint": pl.Int64,
            **_all(pl.String, "aspect class"),
        },
        {
            "day": pl.Date,
            **_all(pl.String, "source post_id polarity"),
            "score": pl.Float64,
            "occurrences": pl.Int64,
            "words": pl.String,
        },
        "day",
    ),
    "calls": Relation(
        {**_all(pl.String, "ticker tones"), "day": pl.Date},
        {
            "held_at": TIME,
            "title": pl.String,
            **_all(pl.Int64, "questions answers"),
            **_all(pl.Float64, "global_tone majority_tone weighted_tone baseline_tone"),
            **_all(pl.String, "winning losing tones_version"),
        },
        "day",
    ),
}


def read_relation(db: Database, name: str, **filters: Any) -> pl.DataFrame:
    """A whole relation. The filters are `tickers`, `scorer`, `resolution`, `since` and `until`."""
    sql, parameters = _select(name, **filters)
    with db.read() as tx:
        return tx.query(sql, RELATIONS[name].columns, **parameters)


def stream_relation(db: Database, name: str, **filters: Any) -> Iterator[pl.DataFrame]:
    """The same rows, from one snapshot, a page at a time."""
    sql, parameters = _select(name, **filters)
    with db.read() as tx:
        yield from tx.stream(sql, RELATIONS[name].columns, **parameters)


def _select(
    name: str,
    tickers: Sequence[str] = (),
    scorer: str | None = None,
    resolution: str | None = None,
    since: date | None = None,
    until: date | None = None,
) -> tuple[str, dict[str, object]]:
    """`since` is the first day wanted, and `until` the first that is not."""
    relation = RELATIONS[name]
    parameters: dict[str, object] = {f"t{at}": ticker for at, ticker in enumerate(tickers)}
    conditions = [f"ticker IN (:{', :'.join(parameters)})" if tickers else "1 = 1"]
    for column, value in {"scorer": scorer, "resolution": resolution}.items():
        if value is not None and column in relation.columns:
            conditions.append(f"{column} = :{column}")
            parameters[column] = value
    for bound, comparison, day in [("since", ">=", since), ("until", "<", until)]:
        if day is not None:
            conditions.append(f"{relation.time} {comparison} :{bound}")
            is_time = relation.columns.get(relation.time) == TIME
            parameters[bound] = datetime.combine(day, time(), UTC) if is_time else day
    sql = f"""SELECT {", ".join(relation.columns)} FROM {name}
        WHERE {" AND ".join(conditions)} ORDER BY {", ".join(relation.key)}"""
    return sql, parameters
