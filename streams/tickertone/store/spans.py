"""The days that `sentiment_prices` shows: from a series' first post or price to its last."""

import polars as pl

from tickertone.calendars import trading_days
from tickertone.pipeline.mentions import TIME
from tickertone.store.buckets import SERIES
from tickertone.store.schema import columns_of
from tickertone.store.transaction import Transaction

ENDS = """
SELECT s.ticker, s.scorer, s.exchange, s.first_day, s.last_day,
       (SELECT min(day) FROM prices p WHERE p.ticker = s.ticker),
       (SELECT max(day) FROM prices p WHERE p.ticker = s.ticker),
       (SELECT min(bucket) FROM buckets b
        WHERE b.ticker = s.ticker AND b.scorer = s.scorer AND b.resolution = 'close'),
       (SELECT max(bucket) FROM buckets b
        WHERE b.ticker = s.ticker AND b.scorer = s.scorer AND b.resolution = 'close')
FROM :tickers k CROSS JOIN series s WHERE s.ticker = k.ticker"""


def outdated_spans(tx: Transaction, tickers: pl.DataFrame) -> pl.DataFrame:
    """The series of each `ticker` whose span must change, with the span that it should have."""
    day = pl.Date()
    ends = {"first_price": day, "last_price": day, "first_post": TIME, "last_post": TIME}
    first = pl.min_horizontal("first_price", pl.col("first_post").dt.date())
    last = pl.max_horizontal("last_price", pl.col("last_post").dt.date())
    return (
        tx.query(ENDS, {**columns_of("series"), **ends}, tickers=tickers.select("ticker").unique())
        .filter(first.ne_missing(pl.col("first_day")) | last.ne_missing(pl.col("last_day")))
        .select(*SERIES, "exchange", first_day=first, last_day=last)
    )


def fit_spans(tx: Transaction, tickers: pl.DataFrame) -> None:
    """Fit the series of each `ticker` to its posts and prices, and store their trading days."""
    spans = outdated_spans(tx, tickers)
    tx.update("series", spans.drop("exchange"), SERIES)
    needed = spans.drop_nulls().group_by("exchange").agg(pl.min("first_day"), pl.max("last_day"))
    for exchange, first_day, last_day in needed.iter_rows():
        day = pl.col("day")
        days = trading_days(exchange).select(
            "day",
            "closes_at",
            exchange=pl.lit(exchange),
            bucket=day.cast(TIME),
            previous_day=day.shift(1),
            next_day=day.shift(-1),
        )
        stored = tx.lookup("trading_days", days.select("exchange")[0], {"day": pl.Date})
        missing = days.filter(day.is_between(first_day, last_day)).join(stored, "day", "anti")
        tx.insert("trading_days", missing)
