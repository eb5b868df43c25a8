"""Change bucket sums, and mark the series whose z must follow."""

from collections.abc import Mapping

import polars as pl

from tickertone.calendars import exchange_of
from tickertone.pipeline.buckets import KEY, SUMS, bucket_sums
from tickertone.settings.companies import Company
from tickertone.store.state import get_state
from tickertone.store.transaction import Transaction

SERIES = ["ticker", "scorer"]
SERIES_COLUMNS = dict.fromkeys([*SERIES, "exchange"], pl.String)


def change_buckets(
    tx: Transaction, mentions: pl.DataFrame, companies: Mapping[str, Company]
) -> None:
    """Add the mentions whose `sign` is 1, and take back those whose `sign` is -1."""
    exchanges = _open_series(tx, mentions.select(SERIES).unique(), companies)
    sums = bucket_sums(mentions, get_state(tx, "settings")["resolutions"], exchanges)
    tx.upsert("buckets", sums, KEY, add=SUMS)
    tx.insert("dirty", sums.group_by(SERIES).agg(since=pl.col("bucket").min().dt.date()))


def _open_series(
    tx: Transaction, series: pl.DataFrame, companies: Mapping[str, Company]
) -> dict[str, str]:
    """Record those that are new, and return each ticker's exchange: the one it was first given."""
    known = tx.lookup("series", series.select("ticker").unique(), SERIES_COLUMNS).rows()
    exchanges = {ticker: exchange for ticker, _, exchange in known}
    new = {*series.rows()} - {row[:2] for row in known}
    for ticker, _ in new:
        exchanges.setdefault(
            ticker, companies.get(ticker, Company()).exchange or exchange_of(ticker)
        )
    rows = [(ticker, scorer, exchanges[ticker]) for ticker, scorer in sorted(new)]
    tx.insert("series", pl.DataFrame(rows, SERIES_COLUMNS, orient="row"))
    return exchanges
