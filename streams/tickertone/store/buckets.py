"""The one function that changes buckets, and the marks that make z follow."""

from collections.abc import Mapping, Sequence

import polars as pl

from tickertone.aggregates.buckets import ALL_SUMS, KEY, bucket_sums
from tickertone.calendars import exchange_of
from tickertone.settings.companies import Company
from tickertone.store.schema import columns_of
from tickertone.store.transaction import Transaction

SERIES = ["ticker", "scorer"]
SERIES_COLUMNS = columns_of("series", "ticker scorer exchange")
COUNTED = ["ticker", "scorer", "channel", "posted_at", "date_only", "score", "label"]
MENTIONS_AT_ONCE = 500_000

TICKER_SIZES = """
SELECT ticker, sum((SELECT COALESCE(sum(posts), 0) FROM buckets b
                    WHERE b.ticker = s.ticker AND b.scorer = s.scorer AND b.resolution = '1d'))
FROM series s GROUP BY ticker ORDER BY ticker"""
DELETE_EMPTY = """
DELETE FROM buckets WHERE posts = 0 AND (ticker, scorer, resolution, bucket) IN (
    SELECT ticker, scorer, resolution, bucket FROM :shrunk k)"""
MARK_EVERY_SERIES = """
INSERT INTO dirty (ticker, scorer, first_day, last_day)
SELECT ticker, scorer, '1900-01-01', '2200-01-01' FROM series"""
DELETE_EMPTY_SERIES = """
DELETE FROM series
WHERE NOT EXISTS (SELECT 1 FROM buckets b
                  WHERE b.ticker = series.ticker AND b.scorer = series.scorer)
  AND NOT EXISTS (SELECT 1 FROM current_mentions m
                  WHERE m.ticker = series.ticker AND m.scorer = series.scorer)"""
DELETE_ORPHANED_MARKS = """
DELETE FROM dirty WHERE (ticker, scorer) NOT IN (SELECT ticker, scorer FROM series)"""


def change_buckets(
    tx: Transaction,
    mentions: pl.DataFrame,
    resolutions: Sequence[str],
    companies: Mapping[str, Company] = {},
) -> None:
    """Add the mentions whose `sign` is 1 to their buckets, and take back those whose `sign` is -1.

    Inserting, swapping, late scoring, rescoring, rebuilding and forgetting all come through here,
    under the lock of the mentions' shard. `companies` gives the exchanges of new tickers.
    """
    if mentions.is_empty():
        return
    exchanges = _open_series(tx, mentions.select(SERIES).unique(), companies)
    sums = bucket_sums(mentions, resolutions, exchanges)
    tx.upsert("buckets", sums.with_columns(changed_at=tx.now()), KEY, add=ALL_SUMS)
    if sums.height and sums["posts"].lt(0).any():
        tx.execute(DELETE_EMPTY, shrunk=sums.filter(pl.col("posts") < 0).select(KEY))
    day = pl.col("bucket").dt.date()
    tx.insert("dirty", sums.group_by(SERIES).agg(first_day=day.min(), last_day=day.max()))


def ticker_groups(tx: Transaction) -> list[list[str]]:
    """Every ticker, in order, in groups whose mentions fit in memory."""
    sizes = tx.query(TICKER_SIZES, {"ticker": pl.String, "posts": pl.Int64})
    group = (pl.col("posts").cum_sum() // MENTIONS_AT_ONCE).alias("group")
    return list(sizes.group_by(group, maintain_order=True).agg("ticker")["ticker"].to_list())


def mark_every_series(tx: Transaction) -> None:
    tx.execute(MARK_EVERY_SERIES)


def delete_empty_series(tx: Transaction) -> None:
    tx.execute(DELETE_EMPTY_SERIES)
    tx.execute(DELETE_ORPHANED_MARKS)


def _open_series(
    tx: Transaction, series: pl.DataFrame, companies: Mapping[str, Company]
) -> dict[str, str]:
    """Record those that are new, and return each ticker's exchange: the one it was first given."""
    known = tx.lookup("series", series.select("ticker").unique(), SERIES_COLUMNS).rows()
    exchanges = {ticker: exchange for ticker, _, exchange in known}
    if new := sorted({*series.rows()} - {row[:2] for row in known}):
        for ticker, _ in new:
            company = companies.get(ticker, Company())
            exchanges.setdefault(ticker, company.exchange or exchange_of(ticker))
        rows = [(ticker, scorer, exchanges[ticker]) for ticker, scorer in new]
        tx.insert("series", pl.DataFrame(rows, dict(SERIES_COLUMNS), orient="row"))
    return exchanges
