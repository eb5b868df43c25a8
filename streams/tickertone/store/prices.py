"""Store daily prices."""

import polars as pl

from tickertone.store.database import Database
from tickertone.store.spans import fit_spans
from tickertone.store.transaction import Transaction


def store_prices(db: Database, prices: pl.DataFrame) -> None:
    with db.write() as tx:
        write_prices(tx, prices)


def write_prices(tx: Transaction, prices: pl.DataFrame) -> None:
    """Insert or overwrite rows, which are unique on `ticker` and `day`."""
    tx.upsert("prices", prices.fill_nan(None), key=["ticker", "day"])
    fit_spans(tx, prices)
