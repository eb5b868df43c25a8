"""The views of the whole database: what it holds, how fresh it is, and which tickers stand out."""

from datetime import UTC, datetime, timedelta

import polars as pl

from tickertone.dashboard.source import Answer, Query, Source, compact
from tickertone.pipeline.buckets import DAY
from tickertone.pipeline.mentions import TIME
from tickertone.store import Transaction
from tickertone.store.activity import source_activity
from tickertone.store.catalog import is_demo, recorded_scorers, recorded_settings
from tickertone.store.status import feed_state

ARCHIVED_AFTER = timedelta(days=1)
SLOTS = 30
MOST_ROWS = 500

NEWEST = """
SELECT bucket, bucket_end FROM sentiment
WHERE resolution = :resolution AND bucket < :until AND :scorer IN (scorer, '')
ORDER BY bucket DESC LIMIT 1"""
RECENT = """
SELECT ticker, bucket, posts, mean, z, volume_z FROM sentiment
WHERE scorer = :scorer AND resolution = :resolution AND bucket BETWEEN :first AND :last"""
CLOSES = """
SELECT ticker, day, close, day_return FROM sentiment_prices
WHERE ticker IN :wanted AND scorer = :scorer AND day BETWEEN :first AND :last
  AND close IS NOT NULL"""


def about(source: Source, query: Query) -> Answer:
    """`now` is the clock, unless the posts ended long ago: then it is the end of their last day."""
    clock = datetime.now(UTC)
    with source.db.read() as tx:
        newest = _newest(tx, Query(resolution=DAY))
        archive = newest is not None and newest[1] + ARCHIVED_AFTER < clock
        return {
            "generated": is_demo(tx),
            "scorers": list(recorded_scorers(tx)) if newest else [],
            "resolutions": recorded_settings(tx).get("resolutions", []),
            "archive": archive,
            "clock": clock.timestamp(),
            "now": (newest[1] if newest and archive else clock).timestamp(),
            "feeds": [
                {
                    "name": name,
                    "state": feed_state(activity, clock),
                    **{event: at.timestamp() for event, at in activity.items()},
                }
                for name, activity in sorted(source_activity(tx).items())
            ],
        }


def tickers(source: Source, query: Query) -> Answer:
    """Every ticker and its name, for the search box."""
    with source.db.read() as tx:
        found = tx.query("SELECT DISTINCT ticker FROM series", {"ticker": pl.String})
    symbols = source.narrow(found)["ticker"].sort().to_list()
    return {"tickers": list(zip(symbols, source.names(symbols), strict=True))}


def overview(source: Source, query: Query, most: int = MOST_ROWS) -> Answer:
    """The tickers of the last `SLOTS` buckets, counted back from the newest that has a post."""
    measures = dict.fromkeys(["mean", "z", "volume_z"], pl.Float64)
    with source.db.read() as tx:
        if (newest := _newest(tx, query)) is None:
            return {"rows": []}
        last, step = newest[0], newest[1] - newest[0]
        first = last - (SLOTS - 1) * step
        recent = tx.query(
            RECENT,
            {"ticker": pl.String, "bucket": TIME, "posts": pl.Int64, **measures},
            scorer=query.scorer,
            resolution=query.resolution,
            first=first,
            last=last,
        )
    rows = _ranked(source.narrow(recent), first, step)
    shown = rows.head(most)
    shown = shown.hstack([pl.Series("name", source.names(shown["ticker"].to_list()), pl.String)])
    closes = _closes(source, shown.select("ticker"), query.scorer, last)
    return {
        "bucket": last.timestamp(),
        "step": step.total_seconds(),
        "slots": SLOTS,
        "tickers": rows.height,
        "posts": rows["total"].sum(),
        "rows": compact(shown.join(closes, "ticker", "left", maintain_order="left")).to_dicts(),
    }


def _newest(tx: Transaction, query: Query) -> tuple[datetime, datetime] | None:
    until = datetime.fromtimestamp(query.until, UTC)
    found = tx.query(
        NEWEST,
        {"bucket": TIME, "bucket_end": TIME},
        resolution=query.resolution,
        scorer=query.scorer,
        until=until,
    )
    return next(found.iter_rows(), None)


def _ranked(recent: pl.DataFrame, first: datetime, step: timedelta) -> pl.DataFrame:
    """A row per ticker, taking in turn from the top of z, of volume z and of posts.

    A z is `current` in the newest bucket or the one before, since the newest may have just opened.
    """
    slot = (pl.col("bucket") - first).dt.total_seconds() // int(step.total_seconds())
    rows = (
        recent.sort("bucket")
        .with_columns(slot=slot)
        .group_by("ticker")
        .agg(
            pl.col("bucket", "posts", "mean", "z", "volume_z").last(),
            current=pl.col("slot").last() >= SLOTS - 2,
            total=pl.sum("posts"),
            slots="slot",
            z_history=pl.col("z").round(1),
            posts_history="posts",
        )
    )
    unusual = (pl.when("current").then(each) for each in (pl.col("z").abs(), pl.col("volume_z")))
    place = pl.min_horizontal(
        each.rank("max", descending=True) for each in (*unusual, pl.col("total"))
    )
    return rows.sort(place, -pl.col("total"), "ticker")


def _closes(source: Source, wanted: pl.DataFrame, scorer: str, last: datetime) -> pl.DataFrame:
    """Each ticker's last close, if it had one within a week."""
    columns = {"ticker": pl.String, "day": pl.Date, "close": pl.Float64, "day_return": pl.Float64}
    days = {"first": last.date() - timedelta(days=7), "last": last.date()}
    with source.db.read() as tx:
        closes = tx.query(CLOSES, columns, wanted=wanted, scorer=scorer, **days)
    return closes.sort("day").unique("ticker", keep="last")
