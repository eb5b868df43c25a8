"""What signals and the market analyses read."""

from datetime import UTC, date, datetime, time
from typing import NamedTuple

import polars as pl

from tickertone.pipeline.mentions import TIME
from tickertone.store.authors import query_many
from tickertone.store.transaction import Columns, Transaction

NAMES = dict.fromkeys(["ticker", "scorer"], pl.String)
MENTION: Columns = {"series": pl.Int32, "posted_at": TIME, "post": pl.Int64, "score": pl.Float64}
END_OF_TIME = datetime(9999, 1, 1, tzinfo=UTC)

SERIES = "SELECT ticker, scorer, exchange FROM series ORDER BY ticker, scorer"

# How many posts had each score on each UTC day.
TALLY = """
SELECT ticker, scorer, day, score, count(*) FROM mentions
WHERE ticker IN :wanted AND day >= :since AND day < :until AND score IS NOT NULL
GROUP BY ticker, scorer, day, score"""

# The queries below take a table of series, each with a number that stands for it in the result.

# How many posts each series had between two times, and whether it had any before.
SIZES = """
SELECT k.series,
       (SELECT COALESCE(sum(posts), 0) FROM buckets b
        WHERE b.ticker = k.ticker AND b.scorer = k.scorer AND b.resolution = '1d'
          AND b.bucket BETWEEN :start AND :end),
       EXISTS (SELECT 1 FROM mention_history m
               WHERE m.ticker = k.ticker AND m.scorer = k.scorer AND m.day < :first_day
                 AND m.channel = COALESCE(:channel, m.channel)
                 AND m.stored_at <= :as_of AND (m.replaced_at IS NULL OR m.replaced_at > :as_of))
FROM :wanted k"""

# Scored mentions as they stand.
MENTIONS = """
WITH k AS MATERIALIZED :wanted
SELECT k.series, m.posted_at, m.post, m.score
FROM k CROSS JOIN current_mentions m
WHERE m.ticker = k.ticker AND m.scorer = k.scorer AND m.day BETWEEN :first_day AND :last_day
  AND m.channel = COALESCE(:channel, m.channel) AND m.score IS NOT NULL"""

# The same with those that were replaced, and the times between which each was visible.
VERSIONS = """
WITH k AS MATERIALIZED :wanted
SELECT k.series, m.posted_at, m.post, m.score, COALESCE(m.scored_at, m.stored_at), NULL
FROM k CROSS JOIN current_mentions m
WHERE m.ticker = k.ticker AND m.scorer = k.scorer AND m.day BETWEEN :first_day AND :last_day
  AND m.channel = COALESCE(:channel, m.channel) AND m.score IS NOT NULL
UNION ALL
SELECT k.series, m.posted_at, m.post, m.score, COALESCE(m.scored_at, m.stored_at), m.replaced_at
FROM k CROSS JOIN replaced_mentions m
WHERE m.ticker = k.ticker AND m.scorer = k.scorer AND m.day BETWEEN :first_day AND :last_day
  AND m.channel = COALESCE(:channel, m.channel) AND m.score IS NOT NULL"""

# The hours in which any source of a channel gave a post, and when each was first stored.
ACTIVITY = """
SELECT hour, min(stored_at) FROM activity
WHERE stored_at <= :as_of
  AND (CAST(:channel AS TEXT) IS NULL
       OR source IN (SELECT source FROM sources WHERE channel = :channel))
GROUP BY hour ORDER BY hour"""


class Selection(NamedTuple):
    """Which mentions to read, of those written from `first_day` to `last_day`."""

    first_day: date
    last_day: date
    channel: str | None
    as_of: datetime | None
    as_stored: bool


def read_sizes(tx: Transaction, series: pl.DataFrame, wanted: Selection) -> pl.DataFrame:
    """Return each `series` with about how many `posts` are wanted, and if it `began_before`."""
    return tx.query(
        SIZES,
        {"series": pl.Int32, "posts": pl.Int64, "began_before": pl.Boolean},
        wanted=series.select("series", *NAMES),
        start=datetime.combine(wanted.first_day, time(), UTC),
        end=datetime.combine(wanted.last_day, time(), UTC),
        first_day=wanted.first_day,
        channel=wanted.channel,
        as_of=wanted.as_of or END_OF_TIME,
    )


def read_mentions(tx: Transaction, series: pl.DataFrame, wanted: Selection) -> pl.DataFrame:
    """Return `series`, `posted_at`, `post` and `score`.

    Under `as_stored` every version comes, with its `stored_at` and `replaced_at`.
    """
    parameters = {
        "wanted": series.select("series", *NAMES),
        "first_day": wanted.first_day,
        "last_day": wanted.last_day,
        "channel": wanted.channel,
    }
    if not (wanted.as_of or wanted.as_stored):
        return query_many(tx, MENTIONS, MENTION, **parameters)
    columns = {**MENTION, "stored_at": TIME, "replaced_at": TIME}
    versions = query_many(tx, VERSIONS, columns, **parameters)
    if wanted.as_stored:
        return versions
    not_yet_replaced = (pl.col("replaced_at") > wanted.as_of).fill_null(True)
    return versions.filter(pl.col("stored_at") <= wanted.as_of, not_yet_replaced).select(*MENTION)


def read_series(tx: Transaction) -> pl.DataFrame:
    return tx.query(SERIES, {**NAMES, "exchange": pl.String})


def read_tally(tx: Transaction, tickers: pl.DataFrame, since: date, until: date) -> pl.DataFrame:
    columns: Columns = {**NAMES, "day": pl.Date, "score": pl.Float64, "posts": pl.Int64}
    return tx.query(TALLY, columns, wanted=tickers, since=since, until=until)


def read_activity(
    tx: Transaction, channel: str | None = None, as_of: datetime | None = None
) -> pl.DataFrame:
    """Return each `hour` that had posts, in order, and when the first of them was `stored_at`."""
    columns = dict.fromkeys(["hour", "stored_at"], TIME)
    return tx.query(ACTIVITY, columns, channel=channel, as_of=as_of or END_OF_TIME)
