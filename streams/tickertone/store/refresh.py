"""Rewrite z for the series that writes have marked as dirty.

The arithmetic runs outside any lock. Its result is stored only if the very marks that asked for it
are still there, so a slow refresh can never overwrite a newer one.
"""

from datetime import timedelta

import polars as pl

from tickertone.aggregates.buckets import ALL_SUMS, CLOSE, DAY, KEY, minutes
from tickertone.aggregates.channels import ALL_Z, with_z
from tickertone.store.buckets import SERIES, SERIES_COLUMNS
from tickertone.store.catalog import (
    CatalogChanged,
    check_generation,
    read_catalog,
    recorded_settings,
)
from tickertone.store.database import Database
from tickertone.store.schema import columns_of
from tickertone.store.spans import fit_spans, outdated_spans
from tickertone.store.transaction import Transaction

BUCKETS_AT_ONCE = 100_000
BUCKET = columns_of("buckets", " ".join([*KEY, *ALL_SUMS, *ALL_Z]))

# A series' marks are all made under one lock, so their ids rise in the order of their commits.
DIRTY_SERIES = """
SELECT d.ticker, d.scorer, s.exchange, d.first_day, d.last_day, d.marks, d.last_mark
FROM (SELECT ticker, scorer, min(first_day) AS first_day, max(last_day) AS last_day,
             count(*) AS marks, max(id) AS last_mark
      FROM dirty GROUP BY ticker, scorer HAVING min(id) <= :last) d
JOIN series s ON s.ticker = d.ticker AND s.scorer = d.scorer"""
WINDOW_SIZES = """
SELECT b.ticker, b.scorer, sum(CASE WHEN posts < :most THEN posts ELSE :most END)
FROM :windows k CROSS JOIN buckets b
WHERE b.ticker = k.ticker AND b.scorer = k.scorer AND b.resolution = k.resolution
  AND b.bucket >= k.start AND b.bucket < k.stop
GROUP BY b.ticker, b.scorer"""
WINDOWS = f"""
SELECT {", ".join(f"b.{name}" for name in BUCKET)} FROM :windows k CROSS JOIN buckets b
WHERE b.ticker = k.ticker AND b.scorer = k.scorer AND b.resolution = k.resolution
  AND b.bucket >= k.start AND b.bucket < k.stop AND b.posts > 0"""
MARKS = "SELECT id, ticker, scorer FROM dirty WHERE id <= :last"


def refresh(db: Database) -> None:
    """Bring z up to date with every write that was committed before this call."""
    with db.read() as tx:
        last = tx.scalar("SELECT max(id) FROM dirty")
    while last is not None:
        with db.read() as tx:
            groups = _dirty_series(tx, last)
        if sum(_refresh(db, series) for series in groups) == len(groups):
            return


def _dirty_series(tx: Transaction, last: int) -> list[pl.DataFrame]:
    """The series with a mark up to `last`, in groups whose buckets fit in memory."""
    marks = {"first_day": pl.Date, "last_day": pl.Date, "marks": pl.Int64, "last_mark": pl.Int64}
    series = tx.query(DIRTY_SERIES, {**SERIES_COLUMNS, **marks}, last=last)
    if series.is_empty():
        return []
    settings = recorded_settings(tx)
    sizes = tx.query(
        WINDOW_SIZES,
        {"ticker": pl.String, "scorer": pl.String, "size": pl.Int64},
        windows=_windows(series, [DAY], settings["baseline_days"]),
        most=sum(1440 // minutes(resolution) for resolution in settings["resolutions"]),
    )
    return (
        series.join(sizes, on=SERIES, how="left")
        .sort(SERIES)
        .with_columns(group=pl.col("size").fill_null(0).cum_sum() // BUCKETS_AT_ONCE)
        .partition_by("group")
    )


def _refresh(db: Database, series: pl.DataFrame) -> bool:
    """Returns false if another refresh or a change of settings came between."""
    with db.read() as tx:
        catalog = read_catalog(tx)
        days = catalog.settings["baseline_days"]
        windows = _windows(series, [*catalog.settings["resolutions"], CLOSE], days)
        buckets = tx.query(WINDOWS, BUCKET, windows=windows)
        spans = outdated_spans(tx, series)
    if spans.height:
        with db.write() as tx:
            fit_spans(tx, spans)
    changed, done = _changed_z(buckets, series, days), True
    with db.connect() as connection:
        alone = db.is_only_writer(connection)
        parts = {0: changed} if alone else db.by_shard(changed)
        for shard, marked in ({0: series} if alone else db.by_shard(series)).items():
            shards = db.shards if alone else [shard]
            try:
                with db.write_shard(shards, connection, flush=False, together=alone) as tx:
                    check_generation(tx, catalog)
                    if consumed := _consume_marks(tx, marked):
                        tx.update("buckets", parts.get(shard, changed.clear()), KEY)
                    done &= consumed
            except CatalogChanged:
                return False
    return done


def _consume_marks(tx: Transaction, series: pl.DataFrame) -> bool:
    columns = columns_of("dirty", "id ticker scorer")
    marks = (
        tx.query(MARKS, columns, last=series["last_mark"].max())
        .join(series.select(*SERIES, "last_mark"), on=SERIES)
        .filter(pl.col("id") <= pl.col("last_mark"))
    )
    if intact := marks.height == series["marks"].sum():
        tx.delete("dirty", marks.select("id"))
    return intact


def _windows(series: pl.DataFrame, resolutions: list[str], baseline_days: int) -> pl.DataFrame:
    """The buckets that a change can reach, and their baselines: two baselines to either side."""
    time = BUCKET["bucket"]
    windows = []
    for resolution in resolutions:
        # Trading days are spread out by weekends, holidays and long closures.
        reach = timedelta(4 * baseline_days + 60 if resolution == CLOSE else 2 * baseline_days + 1)
        windows.append(
            series.select(
                *SERIES,
                resolution=pl.lit(resolution),
                start=pl.col("first_day").cast(time) - reach,
                stop=pl.col("last_day").cast(time) + reach,
            )
        )
    return pl.concat(windows)


def _changed_z(buckets: pl.DataFrame, series: pl.DataFrame, baseline_days: int) -> pl.DataFrame:
    exchanges = dict(series.select("ticker", "exchange").iter_rows())
    rows = buckets.join(series.select(*SERIES, since="first_day"), on=SERIES)
    return (
        with_z(rows.rename({name: f"old_{name}" for name in ALL_Z}), baseline_days, exchanges)
        .filter(
            pl.col("bucket").dt.date() >= pl.col("since"),
            pl.any_horizontal(pl.col(name).ne_missing(pl.col(f"old_{name}")) for name in ALL_Z),
        )
        .select(*KEY, *ALL_Z)
    )
