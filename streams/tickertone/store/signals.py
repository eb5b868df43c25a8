"""What signals and the market analyses read."""

from datetime import UTC, date, datetime
from typing import NamedTuple

import polars as pl

from tickertone.pipeline.mentions import TIME
from tickertone.store.transaction import Columns, Transaction

NAMES = dict.fromkeys(["ticker", "scorer"], pl.String)
MENTION: Columns = {"posted_at": TIME, "author": pl.String, "score": pl.Float64}
END_OF_TIME = datetime(9999, 1, 1, tzinfo=UTC)

SERIES = "SELECT ticker, scorer, exchange FROM series ORDER BY ticker, scorer"

# How many posts had each score on each UTC day.
TALLY = """
SELECT ticker, scorer, day, score, count(*) FROM mentions
WHERE ticker IN :wanted AND day >= :since AND day < :until AND score IS NOT NULL
GROUP BY ticker, scorer, day, score"""

# A series' mentions as they stood at a moment. An author's id is unique only within its source.
MENTIONS = """
SELECT posted_at, source || ':' || author, score FROM mention_history
WHERE ticker = :ticker AND scorer = :scorer AND day BETWEEN :first_day AND :last_day
  AND channel = COALESCE(:channel, channel)
  AND stored_at <= :as_of AND (replaced_at IS NULL OR replaced_at > :as_of)"""

# The same with every version of each mention, and when it was visible.
VERSIONS = """
SELECT posted_at, source || ':' || author, score, stored_at, replaced_at FROM mention_history
WHERE ticker = :ticker AND scorer = :scorer AND day BETWEEN :first_day AND :last_day
  AND channel = COALESCE(:channel, channel)"""

# Whether a series had any mention before a day.
BEGAN_BEFORE = """
SELECT 1 FROM mention_history
WHERE ticker = :ticker AND scorer = :scorer AND day < :first_day
  AND channel = COALESCE(:channel, channel)
  AND stored_at <= :as_of AND (replaced_at IS NULL OR replaced_at > :as_of)
LIMIT 1"""

# The hours in which any source of a channel gave a post, and when each was first stored.
ACTIVITY = """
SELECT hour, min(stored_at) FROM activity
WHERE stored_at <= :as_of
  AND (CAST(:channel AS TEXT) IS NULL
       OR source IN (SELECT source FROM sources WHERE channel = :channel))
GROUP BY hour ORDER BY hour"""


class Selection(NamedTuple):
    """The mentions of one series that were written from `first_day` to `last_day`."""

    ticker: str
    scorer: str
    channel: str | None
    first_day: date
    last_day: date


def read_mentions(tx: Transaction, wanted: Selection, as_of: datetime | None) -> pl.DataFrame:
    return tx.query(MENTIONS, MENTION, **wanted._asdict(), as_of=as_of or END_OF_TIME)


def read_versions(tx: Transaction, wanted: Selection) -> pl.DataFrame:
    columns = {**MENTION, "stored_at": TIME, "replaced_at": TIME}
    return tx.query(VERSIONS, columns, **wanted._asdict())


def began_before(tx: Transaction, wanted: Selection, as_of: datetime | None) -> bool:
    parameters = wanted._asdict() | {"as_of": as_of or END_OF_TIME}
    del parameters["last_day"]
    return bool(tx.scalar(BEGAN_BEFORE, **parameters))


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
