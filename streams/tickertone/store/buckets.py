"""Change bucket sums, and mark the series whose z must follow."""

from collections.abc import Mapping

import polars as pl

from tickertone.calendars import exchange_of
from tickertone.pipeline.buckets import KEY, SUMS, bucket_sums
from tickertone.settings.companies import Company
from tickertone.store.state import get_state
from tickertone.store.transaction import Transaction

SERIES = ["ticker", "scorer"]


def open_series(tx: Transaction, mentions: pl.DataFrame, companies: Mapping[str, Company]) -> None:
    """Record new (ticker, scorer) pairs. A ticker keeps the exchange that it was first given."""
    known = _series(tx, mentions)
    new = mentions.select(SERIES).unique().join(known, on=SERIES, how="anti")
    recorded = dict(known.select("ticker", "exchange").iter_rows())
    exchanges = [
        recorded.get(ticker) or companies.get(ticker, Company()).exchange or exchange_of(ticker)
        for ticker in new["ticker"]
    ]
    tx.insert("series", new.with_columns(exchange=pl.Series(exchanges, dtype=pl.String)))


def change_buckets(tx: Transaction, mentions: pl.DataFrame) -> None:
    """Add the mentions whose `sign` is 1, and take back those whose `sign` is -1."""
    mentions = mentions.drop_nulls("score")
    if mentions.is_empty():
        return
    exchanges = dict(_series(tx, mentions).select("ticker", "exchange").iter_rows())
    sums = bucket_sums(mentions, get_state(tx, "settings")["resolutions"], exchanges)
    tx.upsert("buckets", sums, KEY, add=SUMS)
    tx.insert("dirty", sums.group_by(SERIES).agg(since=pl.col("bucket").min().dt.date()))


def _series(tx: Transaction, mentions: pl.DataFrame) -> pl.DataFrame:
    columns = dict.fromkeys([*SERIES, "exchange"], pl.String)
    return tx.lookup("series", mentions.select("ticker").unique(), columns)
