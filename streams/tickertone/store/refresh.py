"""Rewrite z for the series that writes have marked as dirty.

The arithmetic runs outside the write lock. Its result is stored only if the marks that asked for
it are still there, so a slow refresh can never overwrite a newer one.
"""

from datetime import timedelta

import polars as pl

from tickertone.calendars import trading_days
from tickertone.pipeline.buckets import CLOSE, DAY, KEY, by_exchange, minutes
from tickertone.pipeline.mentions import TIME
from tickertone.pipeline.zscores import BASELINE_DAYS, Z, z_scores
from tickertone.store.buckets import SERIES, SERIES_COLUMNS
from tickertone.store.database import Database
from tickertone.store.sessions import widen_spans
from tickertone.store.state import get_state
from tickertone.store.transaction import Columns, Transaction

BUCKETS_AT_ONCE = 100_000
LOOK_BACK_FOR_SESSIONS = timedelta(days=120)  # Holds 40 trading days even across a long closure.

DIRTY = f"""
SELECT d.ticker, d.scorer, s.exchange, d.since, d.marks, d.last_mark,
       (SELECT min(bucket) FROM buckets b
        WHERE b.ticker = d.ticker AND b.scorer = d.scorer AND b.resolution = '{DAY}')
FROM (SELECT ticker, scorer, min(since) AS since, count(*) AS marks, max(id) AS last_mark
      FROM dirty GROUP BY ticker, scorer) d
JOIN series s ON s.ticker = d.ticker AND s.scorer = d.scorer"""
WINDOW = """
FROM :windows k CROSS JOIN buckets b
WHERE b.ticker = k.ticker AND b.scorer = k.scorer AND b.resolution = k.resolution
  AND b.bucket >= k.start AND b.posts > 0"""
MARKS = """
FROM dirty WHERE id <= :last AND (ticker, scorer) BETWEEN (:t0, :s0) AND (:t1, :s1)"""


def refresh(db: Database) -> None:
    """Bring z up to date with every write that was committed before this call."""
    with db.read() as tx:
        last = tx.scalar("SELECT max(id) FROM dirty")
    while last is not None:
        with db.read() as tx:
            if not tx.scalar("SELECT count(*) FROM dirty WHERE id <= :last", last=last):
                return
            resolutions = get_state(tx, "settings")["resolutions"]
            groups = _dirty_series(tx, resolutions)
        for series in groups:
            _refresh(db, series, resolutions)


def _dirty_series(tx: Transaction, resolutions: list[str]) -> list[pl.DataFrame]:
    """The marked series, in sorted runs whose buckets fit in memory."""
    marks: Columns = {"since": pl.Date, "marks": pl.Int64, "last_mark": pl.Int64, "first": TIME}
    series = tx.query(DIRTY, {**SERIES_COLUMNS, **marks})
    sizes = tx.query(
        f"""SELECT b.ticker, b.scorer, sum(CASE WHEN posts < :most THEN posts ELSE :most END)
        {WINDOW} GROUP BY b.ticker, b.scorer""",
        {"ticker": pl.String, "scorer": pl.String, "size": pl.Int64},
        windows=_windows(series, [DAY]),
        most=sum(1440 // minutes(resolution) for resolution in resolutions),
    )
    return (
        series.join(sizes, on=SERIES, how="left")
        .sort(SERIES)
        .with_columns(group=pl.col("size").fill_null(0).cum_sum() // BUCKETS_AT_ONCE)
        .partition_by("group")
    )


def _refresh(db: Database, series: pl.DataFrame, resolutions: list[str]) -> None:
    columns: Columns = {
        **dict.fromkeys(KEY, pl.String),
        "bucket": TIME,
        **dict.fromkeys(["posts", "total", "squares"], pl.Int64),
        **dict.fromkeys(Z, pl.Float64),
    }
    with db.read() as tx:
        select = f"SELECT {', '.join(f'b.{name}' for name in columns)} {WINDOW}"
        buckets = tx.query(select, columns, windows=_windows(series, [*resolutions, CLOSE]))
    changed = _changed_z(buckets, series) if buckets.height else buckets
    sessions = buckets.filter(resolution=CLOSE).select(*SERIES, day=pl.col("bucket").dt.date())
    (t0, s0), (t1, s1) = series.select(SERIES)[[0, -1]].rows()
    marks = {"last": series["last_mark"].max(), "t0": t0, "s0": s0, "t1": t1, "s1": s1}
    with db.write() as tx:
        if tx.scalar(f"SELECT count(*) {MARKS}", **marks) == series["marks"].sum():
            tx.execute(f"DELETE {MARKS}", **marks)
            tx.update("buckets", changed.select(*KEY, *Z).sort(KEY), KEY)
            widen_spans(tx, series, sessions)


def _windows(series: pl.DataFrame, resolutions: list[str]) -> pl.DataFrame:
    """For each series and resolution, where the baselines of its changed buckets start."""
    return pl.concat(
        series.select(
            *SERIES,
            resolution=pl.lit(resolution),
            start=pl.col("since").cast(TIME)
            - (LOOK_BACK_FOR_SESSIONS if resolution == CLOSE else timedelta(2 * BASELINE_DAYS)),
        )
        for resolution in resolutions
    )


def _changed_z(buckets: pl.DataFrame, series: pl.DataFrame) -> pl.DataFrame:
    rows = buckets.join(series.select(*SERIES, "since", "first"), on=SERIES).with_columns(
        pl.col(Z).name.prefix("old_")
    )
    is_session = pl.col("resolution") == CLOSE
    date = pl.col("bucket").dt.date()
    numbered = [
        part.with_columns(
            day=pl.when(is_session)
            .then(pl.lit(trading_days(exchange)["day"]).search_sorted(date).cast(pl.Int32))
            .otherwise(date.cast(pl.Int32))
        )
        for exchange, part in by_exchange(
            rows, dict(series.select("ticker", "exchange").iter_rows())
        ).items()
    ]
    return (
        z_scores(pl.concat(numbered))
        .with_columns(volume_z=pl.when(~is_session).then("volume_z"))
        .filter(
            date >= pl.col("since"),
            pl.any_horizontal(pl.col(name).ne_missing(pl.col(f"old_{name}")) for name in Z),
        )
    )
