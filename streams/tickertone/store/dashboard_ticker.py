"""The dashboard's queries about one ticker. An empty `channel` means all channels together."""

from datetime import date, datetime, timedelta

import polars as pl

from tickertone.pipeline.mentions import TIME
from tickertone.store.dashboard import BUCKET, bucket_parameters
from tickertone.store.transaction import Columns, Transaction

POST: Columns = {
    **dict.fromkeys(["bucket", "posted_at"], TIME),
    "date_only": pl.Boolean,
    **dict.fromkeys(["source", "channel", "forum", "tickers", "writer", "text"], pl.String),
    "followers": pl.Int64,
    "score": pl.Float64,
}

# Whether the ticker is stored at all, the start of its first day with posts, the end of the last,
# and the first and last day with a price. Each subquery is one index probe.
SPANS = """
SELECT EXISTS (SELECT 1 FROM series WHERE ticker = :ticker)
           OR EXISTS (SELECT 1 FROM calls WHERE ticker = :ticker),
       (SELECT bucket FROM sentiment
        WHERE ticker = :ticker AND scorer = :scorer AND resolution = '1d' AND bucket < :until
        ORDER BY bucket LIMIT 1),
       (SELECT bucket_end FROM sentiment
        WHERE ticker = :ticker AND scorer = :scorer AND resolution = '1d' AND bucket < :until
        ORDER BY bucket DESC LIMIT 1),
       (SELECT min(day) FROM prices WHERE ticker = :ticker),
       (SELECT max(day) FROM prices WHERE ticker = :ticker)"""

# The newest buckets that start within a period.
BUCKETS = """
SELECT bucket, posts, positive, negative, mean, z, volume_z FROM sentiment
WHERE :channel = '' AND ticker = :ticker AND scorer = :scorer AND resolution = :resolution
  AND bucket >= :since AND bucket < :until
UNION ALL
SELECT bucket, posts, positive, negative, mean, z, volume_z FROM sentiment_by_channel
WHERE :channel <> '' AND channel = :channel
  AND ticker = :ticker AND scorer = :scorer AND resolution = :resolution
  AND bucket >= :since AND bucket < :until
ORDER BY bucket DESC LIMIT :most"""

# A row for each trading day, with or without a price. They are the same under every scorer.
PRICES = """
SELECT d.closes_at, q.adj_close, p.close, p.day_return FROM sentiment_prices p
JOIN series s ON s.ticker = p.ticker AND s.scorer = p.scorer
JOIN trading_days d ON d.exchange = s.exchange AND d.day = p.day
LEFT JOIN prices q ON q.ticker = p.ticker AND q.day = p.day
WHERE p.ticker = :ticker AND p.scorer = (SELECT min(scorer) FROM series WHERE ticker = :ticker)
  AND p.day >= :first_day AND d.closes_at <= :until
ORDER BY p.day"""

# The first posts of each of some buckets, by the size of their score.
STRONGEST_POSTS = """
SELECT bucket, posted_at, date_only, source, channel, forum, source_tickers,
       COALESCE(handle, author), text, author_followers, score
FROM (SELECT k.bucket, m.posted_at, m.date_only, m.source, m.channel, m.forum, m.source_tickers,
             m.handle, m.author, m.text, m.author_followers, m.score,
             row_number() OVER (PARTITION BY k.bucket ORDER BY abs(m.score) DESC,
                 COALESCE(m.author_followers, 0) DESC, m.posted_at, m.fingerprint) AS position
      FROM :buckets k CROSS JOIN mentions m
      WHERE m.ticker = k.ticker AND m.day = k.day AND m.scorer = :scorer
        AND :channel IN (m.channel, '') AND m.posted_at >= k.bucket AND m.posted_at < k.bucket_end
        AND m.score IS NOT NULL AND (:whole_days OR NOT m.date_only)) ranked
WHERE position <= :most
ORDER BY bucket, position"""

ASPECTS = """
SELECT aspect, class, count(*) AS total,
       count(*) FILTER (WHERE polarity = 'positive'), count(*) FILTER (WHERE polarity = 'negative')
FROM aspects
WHERE ticker = :ticker AND day BETWEEN :first_day AND :last_day AND posted_at < :until
GROUP BY aspect, class
ORDER BY total DESC, aspect, class LIMIT :most"""


def spans(tx: Transaction, ticker: str, scorer: str, until: datetime) -> pl.DataFrame:
    columns: Columns = {
        "stored": pl.Boolean,
        **dict.fromkeys(["first", "last"], TIME),
        **dict.fromkeys(["first_price", "last_price"], pl.Date),
    }
    return tx.query(SPANS, columns, ticker=ticker, scorer=scorer, until=until)


def newest_buckets(
    tx: Transaction, series: dict[str, str], since: datetime, until: datetime, most: int
) -> pl.DataFrame:
    """Read in order of time. `series` holds the ticker, scorer, channel and resolution."""
    return tx.query(BUCKETS, BUCKET, **series, since=since, until=until, most=most).reverse()


def daily_prices(tx: Transaction, ticker: str, first_day: date, until: datetime) -> pl.DataFrame:
    columns: Columns = {
        "at": TIME,
        **dict.fromkeys(["adj_close", "close", "day_return"], pl.Float64),
    }
    return tx.query(PRICES, columns, ticker=ticker, first_day=first_day, until=until)


def strongest_posts(
    tx: Transaction, buckets: pl.DataFrame, step: timedelta, scorer: str, channel: str, most: int
) -> pl.DataFrame:
    wanted = bucket_parameters(buckets, step)
    return tx.query(STRONGEST_POSTS, POST, **wanted, scorer=scorer, channel=channel, most=most)


def commonest_aspects(
    tx: Transaction, ticker: str, first_day: date, until: datetime, most: int
) -> pl.DataFrame:
    columns = {
        **dict.fromkeys(["aspect", "class"], pl.String),
        **dict.fromkeys(["total", "positive", "negative"], pl.Int64),
    }
    days = {"first_day": first_day, "last_day": until.date()}
    return tx.query(ASPECTS, columns, ticker=ticker, **days, until=until, most=most)
