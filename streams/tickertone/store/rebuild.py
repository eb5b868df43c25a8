"""Compute every bucket again from the stored mentions, perhaps under other settings."""

from collections.abc import Callable, Sequence
from datetime import UTC, datetime, time

import polars as pl

from tickertone.aggregates.buckets import CLOSE
from tickertone.calendars import trading_days
from tickertone.store.buckets import change_buckets, mark_every_series, ticker_groups
from tickertone.store.catalog import (
    new_generation,
    pruned_before,
    record_setting,
    recorded_settings,
)
from tickertone.store.database import Database
from tickertone.store.mentions import mentions_of
from tickertone.store.refresh import refresh
from tickertone.store.transaction import Transaction

DELETE_BUCKETS = f"DELETE FROM buckets WHERE resolution <> '{CLOSE}' AND bucket >= :start"
DELETE_CLOSES = f"""
DELETE FROM buckets WHERE resolution = '{CLOSE}' AND bucket_end > :start
  AND ticker IN (SELECT ticker FROM series WHERE exchange = :exchange)"""


def rebuild(
    db: Database, resolutions: Sequence[str], baseline_days: int, advance: Callable[[float], None]
) -> None:
    """Rebuild in one transaction, for which writers wait. Pruned days keep their buckets."""
    with db.write_all() as tx:
        record_setting(tx, "resolutions", resolutions)
        record_setting(tx, "baseline_days", baseline_days)
        new_generation(tx)
        first_day = pruned_before(recorded_settings(tx))
        start = datetime.combine(first_day, time(), UTC)
        groups = ticker_groups(tx)
        tx.execute(DELETE_BUCKETS, start=start)
        closes_from = _delete_closes(tx, start)
        for group in groups:
            mentions = mentions_of(tx, group).filter(pl.col("day") >= first_day)
            in_kept_close = pl.col("posted_at") < pl.col("ticker").replace_strict(
                closes_from, return_dtype=mentions["posted_at"].dtype
            )
            change_buckets(tx, mentions.with_columns(sign=1, skip_close=in_kept_close), resolutions)
            advance(1 / len(groups))
        mark_every_series(tx)
    refresh(db)


def _delete_closes(tx: Transaction, start: datetime) -> dict[str, datetime]:
    """Delete the close-to-close buckets that hold no pruned post. Gives each ticker's first."""
    columns = {"ticker": pl.String, "exchange": pl.String}
    tickers = tx.query("SELECT DISTINCT ticker, exchange FROM series", columns)
    starts = {}
    for exchange in tickers["exchange"].unique():
        closes = trading_days(exchange)["closes_at"]
        later = closes.filter(closes >= start)
        starts[exchange] = later[0] if len(later) < len(closes) else start
        tx.execute(DELETE_CLOSES, start=starts[exchange], exchange=exchange)
    return {ticker: starts[exchange] for ticker, exchange in tickers.iter_rows()}
