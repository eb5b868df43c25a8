"""The views that rank tickers by what was unusual in a period."""

from datetime import UTC, datetime

import polars as pl

from tickertone.aggregates.buckets import DAY
from tickertone.dashboard.about import present
from tickertone.dashboard.measures import ceil_to, date_only_posts, decayed_at
from tickertone.dashboard.source import (
    LAST_MOMENT,
    ONE_DAY,
    Answer,
    Order,
    Query,
    Source,
    compact,
    shown_name,
)
from tickertone.store import Transaction
from tickertone.store.dashboard import count_authors, last_closes, last_day, read_buckets

FEWEST_SLOTS = 30
"""A sparkline has at least this many buckets, and covers the whole period."""

z, volume_z = pl.col("z"), pl.col("volume_z")
ORDERS: dict[Order, pl.Expr] = {
    "z": z.abs(),
    "volume": volume_z,
    "posts": pl.col("posts"),
    "total": pl.col("total"),
    "change": pl.col("day_return").abs(),
}
LEADERS = {"highest": z, "lowest": -z, "volume": volume_z, "total": pl.col("total")}


def overview(source: Source, query: Query) -> Answer:
    """Rank the buckets that start from `since` to `until`, or else within the last 24 hours.

    A ticker's row is its strongest bucket by the measure in `sort`.
    """
    step, series = query.step, (query.scorer, query.channel, query.resolution)
    with source.read() as tx:
        until = query.until
        if until == LAST_MOMENT:
            until = ceil_to(present(tx, datetime.now(UTC)), step)
        since = max(query.since, until - ONE_DAY)
        slots = max(FEWEST_SLOTS, (until - since) // step)

        buckets = read_buckets(tx, source.wanted, *series, since, until)
        buckets = buckets.with_columns(total=pl.sum("posts").over("ticker"))
        daily = read_buckets(tx, source.wanted, query.scorer, query.channel, DAY, since, until)
        answer: Answer = {
            "since": since.timestamp(),
            "until": until.timestamp(),
            "slots": slots,
            "tickers": buckets["ticker"].n_unique(),
            "posts": buckets["posts"].sum(),
            "date_only": date_only_posts(daily, buckets, since, until),
        }
        if buckets.is_empty():
            before = last_day(tx, since, query.scorer, query.channel)
            return answer | {"rows": [], "day_before": before and before.timestamp()}
        rows = _top_rows(tx, query, buckets, since, until)
        rows = _with_details(tx, query, rows, until, slots)
    return answer | {"rows": _named(source, rows), "leaders": _leaders(source, buckets)}


def decayed_rows(source: Source, query: Query) -> Answer:
    """Return the decayed score of each of `tickers` at `until`.

    It takes a week of mentions, so the page asks for it apart from the rows, 20 tickers at a time.
    """
    with source.read() as tx:
        scores = decayed_at(tx, query.tickers.split(","), query, pl.Series([query.until]))
    return dict(compact(scores).select("ticker", "net").iter_rows())


def _ranked(buckets: pl.DataFrame, measure: pl.Expr) -> pl.DataFrame:
    order = [measure, z.abs(), pl.col("posts"), pl.col("bucket"), pl.col("ticker")]
    return buckets.sort(order, descending=[True] * 4 + [False], nulls_last=True)


def _top_rows(
    tx: Transaction, query: Query, buckets: pl.DataFrame, since: datetime, until: datetime
) -> pl.DataFrame:
    """Only an order by price change needs the closes of the tickers that are not shown."""

    def priced(rows: pl.DataFrame) -> pl.DataFrame:
        closes = last_closes(tx, rows["ticker"].unique().to_list(), since, until)
        return rows.join(closes, "ticker", "left", maintain_order="left")

    def top(rows: pl.DataFrame) -> pl.DataFrame:
        ranked = _ranked(rows, ORDERS[query.sort])
        return ranked.unique("ticker", keep="first", maintain_order=True).head(query.rows)

    return top(priced(buckets)) if query.sort == "change" else priced(top(buckets))


def _with_details(
    tx: Transaction, query: Query, rows: pl.DataFrame, until: datetime, slots: int
) -> pl.DataFrame:
    """Add each row's sparklines and authors."""
    tickers, first = rows["ticker"].to_list(), until - slots * query.step
    slot = (pl.col("bucket") - first).dt.total_seconds() // int(query.step.total_seconds())
    earlier = read_buckets(tx, tickers, query.scorer, query.channel, query.resolution, first, until)
    history = (
        earlier.sort("bucket")
        .group_by("ticker")
        .agg(slots=slot, z_history=z.round(2), posts_history="posts")
    )
    authors = count_authors(tx, rows, query.step, query.scorer, query.channel)
    return (
        rows.join(history, "ticker", "left", maintain_order="left")
        .join(authors, ["ticker", "bucket"], "left", maintain_order="left")
        .with_columns(slot=slot)
        .drop("positive", "negative")
    )


def _leaders(source: Source, buckets: pl.DataFrame) -> Answer:
    """Find the top bucket of all under each measure, where that is above 0."""
    tops = [
        _ranked(buckets.filter(measure > 0), measure).head(1).with_columns(leader=pl.lit(name))
        for name, measure in LEADERS.items()
    ]
    return {row.pop("leader"): row for row in _named(source, pl.concat(tops))}


def _named(source: Source, rows: pl.DataFrame) -> list[Answer]:
    names = map(shown_name, source.companies(rows["ticker"].to_list()))
    return compact(rows).with_columns(name=pl.Series(names, dtype=pl.String)).to_dicts()
