"""The relations that users query, and reading them in key order."""

from collections.abc import Iterator, Sequence
from datetime import UTC, date, datetime, time
from typing import Any, NamedTuple

import polars as pl

from tickertone.errors import TickertoneError
from tickertone.pipeline.mentions import TIME
from tickertone.store.catalog import recorded_scorers, recorded_settings
from tickertone.store.database import Database
from tickertone.store.history import MENTIONS_AS_OF, sentiment_as_of
from tickertone.store.schema import columns_of
from tickertone.store.transaction import Columns


class Relation(NamedTuple):
    key: Columns
    values: Columns
    time: str | None
    """The column that `since` and `until` apply to."""

    @property
    def columns(self) -> Columns:
        return {**self.key, **self.values}


def _all(dtype: pl.DataType | type[pl.DataType], names: str) -> dict[str, Any]:
    return dict.fromkeys(names.split(), dtype)


SENTIMENT = {
    **columns_of("buckets", "bucket_end posts positive negative"),
    **_all(pl.Float64, "mean post_z z volume_z"),
}
RELATIONS = {
    "sentiment": Relation(
        columns_of("buckets", "ticker scorer resolution bucket"), SENTIMENT, "bucket"
    ),
    "sentiment_by_channel": Relation(
        {**_all(pl.String, "ticker scorer channel resolution"), "bucket": TIME}, SENTIMENT, "bucket"
    ),
    "mentions": Relation(
        columns_of("current_mentions", "ticker scorer posted_at fingerprint"),
        {
            **columns_of("posts", "source post_id author author_followers author_posts text"),
            **columns_of("current_mentions", "score stored_at channel date_only"),
            **columns_of("posts", "forum"),
        },
        "day",
    ),
    "alerts": Relation(
        columns_of("alerts", "ticker scorer resolution bucket"),
        columns_of(
            "alerts",
            "bucket_end rule posts authors z volume_z raised_at delivered_at "
            "direction expired_at error",
        ),
        "bucket",
    ),
    "prices": Relation(
        columns_of("prices", "ticker day"),
        columns_of("prices", "open high low close adj_close volume"),
        "day",
    ),
    "sentiment_prices": Relation(
        {**_all(pl.String, "ticker scorer"), "day": pl.Date},
        {"posts": pl.Int64, **_all(pl.Float64, "mean z close day_return next_return")},
        "day",
    ),
    "companies": Relation(
        columns_of("companies", "ticker"), columns_of("companies", "cik name exchange"), None
    ),
    "aspects": Relation(
        {
            **columns_of("current_mentions", "ticker posted_at fingerprint"),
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
        columns_of("calls", "ticker tones day"),
        dict(list(columns_of("calls").items())[3:]),
        "day",
    ),
}
WITH_HISTORY = ["sentiment", "sentiment_by_channel", "mentions"]


class Selection(NamedTuple):
    """Which rows to read. A filter on a column that the relation lacks is passed over."""

    tickers: Sequence[str] = ()
    scorer: str | None = None
    scorers: Sequence[str] = ()
    resolution: str | None = None
    channel: str | None = None
    since: date | None = None
    """The first day wanted."""
    until: date | None = None
    """The first day that is not."""
    as_of: datetime | None = None
    """The moment whose rows are wanted, if that is not now."""


def check_selection(db: Database, name: str, **filters: Any) -> None:
    """Refuse what a user asked for if it cannot apply, or would only look like an empty result."""
    if name not in RELATIONS:
        raise TickertoneError(f"there is no relation {name!r}: choose from {', '.join(RELATIONS)}")
    relation, selection = RELATIONS[name], Selection(**filters)
    scorers = _scorers(selection)
    for what, given, applies in [
        (
            "a scorer",
            scorers,
            "scorer" in relation.key or [name, *scorers] == ["aspects", "aspect"],
        ),
        ("a resolution", selection.resolution, "resolution" in relation.key),
        ("a channel", selection.channel, "channel" in relation.columns),
        ("days", selection.since or selection.until, relation.time),
        ("an earlier moment", selection.as_of, name in WITH_HISTORY),
    ]:
        if given and not applies:
            raise TickertoneError(f"{name} cannot be narrowed to {what}")
    with db.read() as tx:
        stored, sizes = recorded_scorers(tx), recorded_settings(tx).get("resolutions", [])
    for wanted, kept in [
        *((scorer, stored) for scorer in scorers),
        (selection.resolution, sizes),
        (selection.channel, ["social", "news"]),
    ]:
        if wanted and kept and wanted not in kept:
            raise TickertoneError(f"{db.name} has no {wanted}: it keeps {', '.join(kept)}")


def read_relation(db: Database, name: str, **filters: Any) -> pl.DataFrame:
    """A whole relation. The keywords are the fields of `Selection`."""
    columns, selection = RELATIONS[name].columns, Selection(**filters)
    if selection.as_of:
        pages = stream_relation(db, name, **filters)
        return pl.concat([pl.DataFrame(schema=dict(columns)), *pages])
    sql, parameters = _select(name, selection)
    with db.read() as tx:
        return tx.query(sql, columns, **parameters)


def stream_relation(db: Database, name: str, **filters: Any) -> Iterator[pl.DataFrame]:
    """The same rows, from one snapshot, a page at a time."""
    relation, selection = RELATIONS[name], Selection(**filters)
    with db.read() as tx:
        if selection.as_of and name != "mentions":
            wanted = [
                getattr(pl.col(column), comparison)(value)
                for column, comparison, value in _conditions(relation, selection)
            ]
            by_channel = "channel" in relation.key
            for page in sentiment_as_of(tx, selection.as_of, by_channel, selection.tickers):
                yield page.filter(True, *wanted).select(*relation.columns).sort(*relation.key)
        else:
            sql, parameters = _select(name, selection)
            yield from tx.stream(sql, relation.columns, **parameters)


def _scorers(selection: Selection) -> list[str]:
    return [selection.scorer] if selection.scorer else list(selection.scorers)


def _conditions(relation: Relation, selection: Selection) -> list[tuple[str, str, Any]]:
    """Each as a column, a comparison (`is_in`, `ge` or `lt`) and a value."""
    names = {
        "ticker": list(selection.tickers),
        "scorer": _scorers(selection),
        "resolution": [selection.resolution] if selection.resolution else [],
        "channel": [selection.channel] if selection.channel else [],
    }
    conditions: list[tuple[str, str, Any]] = [
        (column, "is_in", wanted)
        for column, wanted in names.items()
        if wanted and column in relation.columns
    ]
    for comparison, day in [("ge", selection.since), ("lt", selection.until)]:
        if day is not None and relation.time:
            is_time = relation.columns.get(relation.time) == TIME
            start = datetime.combine(day, time(), UTC) if is_time else day
            conditions.append((relation.time, comparison, start))
    return conditions


def _select(name: str, selection: Selection) -> tuple[str, dict[str, object]]:
    relation = RELATIONS[name]
    parameters: dict[str, object] = {"as_of": selection.as_of} if selection.as_of else {}
    conditions = ["1 = 1"]
    for column, comparison, value in _conditions(relation, selection):
        if comparison == "is_in":
            values = {f"{column}{at}": each for at, each in enumerate(value)}
            conditions.append(f"{column} IN (:{', :'.join(values)})")
        else:
            values = {comparison: value}
            conditions.append(f"{column} {'>=' if comparison == 'ge' else '<'} :{comparison}")
        parameters |= values
    order = [*relation.key, *(["direction"] if name == "alerts" else [])]
    sql = f"""SELECT {", ".join(relation.columns)}
        FROM {MENTIONS_AS_OF if selection.as_of else name}
        WHERE {" AND ".join(conditions)} ORDER BY {", ".join(order)}"""
    return sql, parameters
