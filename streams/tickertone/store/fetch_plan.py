"""Which tickers need prices, and from which day."""

from datetime import date

import polars as pl

from tickertone.store.transaction import Transaction

DAYS_WITH_POSTS = """
SELECT ticker, count(DISTINCT bucket) FROM sentiment WHERE resolution = '1d' GROUP BY ticker"""

FIRST_DAYS = """
SELECT (SELECT min(day) FROM prices WHERE ticker = :ticker),
       (SELECT min(day) FROM mentions WHERE ticker = :ticker)"""


def days_with_posts(tx: Transaction) -> dict[str, int]:
    return dict(tx.query(DAYS_WITH_POSTS, {"ticker": pl.String, "days": pl.Int64}).iter_rows())


def first_days(tx: Transaction, ticker: str) -> tuple[date | None, date | None]:
    """Return the days of a ticker's first price and of its first post."""
    days = tx.query(FIRST_DAYS, {"priced": pl.Date, "posted": pl.Date}, ticker=ticker)
    return days["priced"][0], days["posted"][0]
