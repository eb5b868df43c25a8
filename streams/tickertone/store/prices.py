"""Store and look up daily prices."""

from datetime import date

import polars as pl

from tickertone.store.database import Database
from tickertone.store.relations import RELATIONS
from tickertone.store.spans import fit_spans
from tickertone.store.transaction import Transaction

# Every stored day of one ticker.
TICKER_PRICES = """SELECT ticker, day, open, high, low, close, adj_close, volume
FROM prices WHERE ticker = :ticker"""

# The tickers with posts on at least :days days.
MUCH_DISCUSSED = """SELECT ticker FROM sentiment WHERE resolution = '1d'
GROUP BY ticker HAVING count(DISTINCT bucket) >= :days"""

# The days of one ticker's first price and first post.
FIRST_DAYS = """SELECT (SELECT min(day) FROM prices WHERE ticker = :ticker),
(SELECT min(day) FROM mentions WHERE ticker = :ticker)"""


def store_prices(db: Database, prices: pl.DataFrame) -> None:
    with db.write() as tx:
        write_prices(tx, prices)


def write_prices(tx: Transaction, prices: pl.DataFrame) -> None:
    """Insert or overwrite rows, which are unique on `ticker` and `day`."""
    tx.upsert("prices", prices.fill_nan(None), key=["ticker", "day"])
    fit_spans(tx, prices)


def ticker_prices(tx: Transaction, ticker: str) -> pl.DataFrame:
    return tx.query(TICKER_PRICES, RELATIONS["prices"].columns, ticker=ticker)


def much_discussed(tx: Transaction, days: int) -> list[str]:
    """Return the tickers that have posts on at least so many days."""
    return tx.query(MUCH_DISCUSSED, {"ticker": pl.String}, days=days)["ticker"].to_list()


def first_days(tx: Transaction, ticker: str) -> tuple[date | None, date | None]:
    """Return the days of a ticker's first price and of its first post."""
    return tx.query(FIRST_DAYS, {"priced": pl.Date, "posted": pl.Date}, ticker=ticker).row(0)
