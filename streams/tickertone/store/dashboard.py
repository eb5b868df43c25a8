"""The dashboard's queries about all tickers. They read only what the role from `grant` can.

An empty `channel` means all channels together. Of the two halves of a UNION ALL on the sentiment
views, the database runs only the one that `channel` selects.
"""

from datetime import datetime, timedelta

import polars as pl

from tickertone.pipeline.mentions import TIME
from tickertone.store.transaction import Columns, Transaction

BUCKET: Columns = {
    "bucket": TIME,
    **dict.fromkeys(["posts", "positive", "negative"], pl.Int64),
    **dict.fromkeys(["mean", "z", "volume_z"], pl.Float64),
}
TICKER_BUCKET: Columns = {"ticker": pl.String, **BUCKET}

# Every ticker that has a page.
TICKERS = "SELECT ticker FROM series UNION SELECT ticker FROM calls ORDER BY ticker"

CHANNELS = "SELECT DISTINCT channel FROM sources ORDER BY channel DESC"

COMPANY_COUNT = "SELECT count(*) FROM companies"

# The last day with posts that starts before a time. An empty scorer means any.
LAST_DAY = """
SELECT bucket FROM sentiment
WHERE resolution = '1d' AND bucket < :until AND :scorer IN (scorer, '')
ORDER BY bucket DESC LIMIT 1"""

# The same in one channel. It reads every earlier day, and is asked only for an empty overview.
LAST_DAY_OF_CHANNEL = """
SELECT max(bucket) FROM sentiment_by_channel
WHERE channel = :channel AND resolution = '1d' AND bucket < :until AND :scorer IN (scorer, '')"""

# Every ticker's buckets that start within a period.
ALL_BUCKETS = """
SELECT ticker, bucket, posts, positive, negative, mean, z, volume_z FROM sentiment
WHERE :channel = ''
  AND scorer = :scorer AND resolution = :resolution AND bucket >= :since AND bucket < :until
UNION ALL
SELECT ticker, bucket, posts, positive, negative, mean, z, volume_z FROM sentiment_by_channel
WHERE :channel <> '' AND channel = :channel
  AND scorer = :scorer AND resolution = :resolution AND bucket >= :since AND bucket < :until"""

# The same for some tickers.
SOME_BUCKETS = """
SELECT ticker, bucket, posts, positive, negative, mean, z, volume_z FROM sentiment
WHERE :channel = '' AND ticker IN :tickers
  AND scorer = :scorer AND resolution = :resolution AND bucket >= :since AND bucket < :until
UNION ALL
SELECT ticker, bucket, posts, positive, negative, mean, z, volume_z FROM sentiment_by_channel
WHERE :channel <> '' AND channel = :channel AND ticker IN :tickers
  AND scorer = :scorer AND resolution = :resolution AND bucket >= :since AND bucket < :until"""

# The closes struck within a period, with their returns as in `sentiment_prices`. Through that
# view, Postgres would read every price of each ticker.
CLOSES = """
SELECT p.ticker, p.close,
       p.adj_close / (SELECT NULLIF(adj_close, 0) FROM prices
                      WHERE ticker = p.ticker AND day = d.previous_day) - 1
FROM :tickers k CROSS JOIN prices p CROSS JOIN trading_days d
WHERE p.ticker = k.ticker AND p.day BETWEEN :first_day AND :last_day AND p.close IS NOT NULL
  AND d.exchange = (SELECT min(exchange) FROM series WHERE ticker = k.ticker) AND d.day = p.day
  AND d.closes_at > :since AND d.closes_at <= :until
ORDER BY p.day"""

# How many authors wrote the mentions of each of some buckets. As in alerts and signals, a post
# with no known author counts as an author of its own.
AUTHORS = """
SELECT k.ticker, k.bucket,
       count(DISTINCT m.source || ':' || m.author) + count(*) - count(m.author)
FROM :buckets k CROSS JOIN mentions m
WHERE m.ticker = k.ticker AND m.day = k.day AND m.scorer = :scorer AND :channel IN (m.channel, '')
  AND m.posted_at >= k.bucket AND m.posted_at < k.bucket_end AND m.score IS NOT NULL
  AND (:whole_days OR NOT m.date_only)
GROUP BY k.ticker, k.bucket"""

# The scores of the mentions of some tickers on some days.
SCORES = """
SELECT m.ticker, m.posted_at, m.score FROM :days k CROSS JOIN mentions m
WHERE m.ticker = k.ticker AND m.day = k.day
  AND m.scorer = :scorer AND :channel IN (m.channel, '') AND m.score IS NOT NULL"""


def stored_tickers(tx: Transaction) -> pl.DataFrame:
    return tx.query(TICKERS, {"ticker": pl.String})


def stored_channels(tx: Transaction) -> list[str]:
    return tx.query(CHANNELS, {"channel": pl.String})["channel"].to_list()


def company_count(tx: Transaction) -> int:
    return int(tx.scalar(COMPANY_COUNT))


def last_day(
    tx: Transaction, until: datetime, scorer: str = "", channel: str = ""
) -> datetime | None:
    sql, narrowed = (LAST_DAY_OF_CHANNEL, {"channel": channel}) if channel else (LAST_DAY, {})
    found = tx.query(sql, {"bucket": TIME}, until=until, scorer=scorer, **narrowed)
    return next(iter(found["bucket"]), None)


def read_buckets(
    tx: Transaction,
    tickers: list[str],
    scorer: str,
    channel: str,
    resolution: str,
    since: datetime,
    until: datetime,
) -> pl.DataFrame:
    """Read the buckets that start in a period, of all tickers if none are given."""
    series = {"scorer": scorer, "channel": channel, "resolution": resolution}
    if not tickers:
        return tx.query(ALL_BUCKETS, TICKER_BUCKET, **series, since=since, until=until)
    wanted = _subquery(tickers)
    return tx.query(SOME_BUCKETS, TICKER_BUCKET, **series, tickers=wanted, since=since, until=until)


def last_closes(
    tx: Transaction, tickers: list[str], since: datetime, until: datetime
) -> pl.DataFrame:
    """Read each ticker's last close within a period."""
    closes = tx.query(
        CLOSES,
        {"ticker": pl.String, "close": pl.Float64, "day_return": pl.Float64},
        tickers=_subquery(tickers),
        since=since,
        until=until,
        first_day=since.date(),
        last_day=until.date() + timedelta(days=1),
    )
    return closes.unique("ticker", keep="last")


def count_authors(
    tx: Transaction, buckets: pl.DataFrame, step: timedelta, scorer: str, channel: str
) -> pl.DataFrame:
    """Count the `authors` of each `ticker` and `bucket` that has mentions."""
    columns: Columns = {"ticker": pl.String, "bucket": TIME, "authors": pl.Int64}
    wanted = bucket_parameters(buckets, step)
    return tx.query(AUTHORS, columns, **wanted, scorer=scorer, channel=channel)


def bucket_parameters(buckets: pl.DataFrame, step: timedelta) -> dict[str, object]:
    """Describe each `ticker` and `bucket` to a query that looks for their mentions."""
    start = pl.col("bucket")
    return {
        "buckets": buckets.select("ticker", start, day=start.dt.date(), bucket_end=start + step),
        "whole_days": step == timedelta(days=1),
    }


def mention_scores(tx: Transaction, days: pl.DataFrame, scorer: str, channel: str) -> pl.DataFrame:
    """Read the scores of each `ticker` and `day`."""
    columns: Columns = {"ticker": pl.String, "posted_at": TIME, "score": pl.Float64}
    return tx.query(SCORES, columns, days=days, scorer=scorer, channel=channel)


def _subquery(tickers: list[str]) -> pl.DataFrame:
    return pl.Series("ticker", tickers, pl.String).to_frame()
