"""The days that `sentiment_prices` shows: from a series' first post or price to its last."""

import polars as pl

from tickertone.calendars import trading_days
from tickertone.pipeline.mentions import TIME
from tickertone.store.buckets import SERIES, SERIES_COLUMNS
from tickertone.store.transaction import Transaction

SPANS = """
SELECT s.ticker, s.scorer, s.exchange, s.first_day, s.last_day,
       (SELECT min(day) FROM prices p WHERE p.ticker = s.ticker),
       (SELECT max(day) FROM prices p WHERE p.ticker = s.ticker)
FROM :series k CROSS JOIN series s WHERE s.ticker = k.ticker AND s.scorer = k.scorer"""


def widen_spans(tx: Transaction, series: pl.DataFrame, sessions: pl.DataFrame) -> None:
    """Stretch each of `series` over its prices and over the `day`s that `sessions` has for it."""
    ends = ["first_day", "last_day", "first_price", "last_price"]
    columns = {**SERIES_COLUMNS, **dict.fromkeys(ends, pl.Date)}
    posted = sessions.group_by(SERIES).agg(first_post=pl.min("day"), last_post=pl.max("day"))
    first = pl.min_horizontal("first_day", "first_price", "first_post")
    last = pl.max_horizontal("last_day", "last_price", "last_post")
    wider = (
        tx.query(SPANS, columns, series=series.select(SERIES))
        .join(posted, on=SERIES, how="left")
        .filter(first.ne_missing(pl.col("first_day")) | last.ne_missing(pl.col("last_day")))
        .select(*SERIES, "exchange", first_day=first, last_day=last)
    )
    tx.update("series", wider.drop("exchange"), SERIES)
    needed = wider.group_by("exchange").agg(pl.min("first_day"), pl.max("last_day"))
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
