"""The table of signals: a row for each series and cut-off, made from the stored mentions."""

import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import UTC, date, datetime, time, timedelta

import polars as pl

from tickertone.aggregates.zscores import BASELINE_DAYS
from tickertone.market.coverage import coverage
from tickertone.market.decay import HALF_LIFE, HALF_LIVES
from tickertone.market.history import History
from tickertone.market.recipe import Recipe, cutoff_times
from tickertone.market.windows import window_values
from tickertone.pipeline.mentions import TIME
from tickertone.store import signals as store
from tickertone.store.authors import Authors
from tickertone.store.catalog import pruned_before, recorded_settings
from tickertone.store.transaction import Columns

SERIES = ["ticker", "scorer"]
COLUMNS: Columns = {
    **store.NAMES,
    "day": pl.Date,
    "known_at": TIME,
    **dict.fromkeys(["posts", "authors"], pl.Int64),
    **dict.fromkeys(["mean", "z", "volume_z", "net", "buzz"], pl.Float64),
    "covered": pl.Boolean,
}
MENTIONS_AT_ONCE = 200_000
THREADS = min(4, os.process_cpu_count() or 1)
ARCHIVE_AGE = timedelta(days=30)
"""A database with no newer post is an archive, whose rows end with its posts."""


def read_signals(history: History, recipe: Recipe) -> pl.DataFrame:
    """Return the signals of `history`'s series, in order of ticker, scorer and day."""
    now = min(filter(None, [recipe.as_of, datetime.now(UTC)]))
    with history.db.read() as tx:
        settings = recorded_settings(tx)
        activity = store.read_activity(tx, recipe.channel, recipe.as_of)
    newest: datetime = activity["hour"][-1] if activity.height else now
    is_archive = now - newest > ARCHIVE_AGE
    pruned = datetime.combine(pruned_before(settings), time(), UTC)
    parts = [pl.DataFrame(schema=COLUMNS)]
    for (exchange,), series in history.series.group_by("exchange"):
        days = cutoff_times(recipe.at, exchange, now)
        days = days.filter(pl.col("day") < (history.until or date.max))
        cutoffs, own = days["known_at"], replace(history, series=series)
        first = max(
            days["day"].search_sorted(history.since or date.min),
            cutoffs.search_sorted(pruned) + 1,  # The first window that has all of its posts.
            days.height - 1 if recipe.at.anchor == "now" else 0,
        )
        last = days.height
        if is_archive and not history.until and recipe.at.anchor != "now":
            last = cutoffs.search_sorted(newest, side="right")
        rows = pl.DataFrame(schema=COLUMNS)
        if first < days.height:
            baseline_days = settings.get("baseline_days", BASELINE_DAYS)
            rows = _compute(own, recipe, days, first, last, baseline_days)
            rows = _with_coverage(rows, cutoffs, activity, recipe.as_stored)
        if "pruned_before" in settings and recipe.matches_sentiment_prices:
            rows = _with_stored_days(rows, own, days)
        parts.append(rows)
    return pl.concat(parts).sort(*SERIES, "day")


def _compute(
    history: History, recipe: Recipe, days: pl.DataFrame, first: int, last: int, baseline_days: int
) -> pl.DataFrame:
    """Make the rows of `days` from position `first` on, a few series at a time.

    A series has them from its first post up to position `last`, or its newest post if later.
    """
    cutoffs = days["known_at"]
    baselines_start = cutoffs[max(first - 2 * baseline_days - 1, 0)]
    start = min(baselines_start, cutoffs[first] - HALF_LIVES * recipe.half_life)
    wanted = store.Selection(
        start.date(), cutoffs[-1].date(), recipe.channel, recipe.as_of, recipe.as_stored
    )
    series = history.series.with_columns(series=pl.row_index().cast(pl.Int32))
    with history.db.read() as tx:
        series = series.join(store.read_sizes(tx, series, wanted), on="series").sort("series")
        authors = Authors(tx, int(series["posts"].sum()))
    position = pl.lit(cutoffs).search_sorted(pl.col("posted_at"), side="right")
    oldest = pl.when("began_before").then(first).otherwise(pl.col("oldest").clip(first))
    end = pl.min_horizontal(pl.max_horizontal("newest", last) + 1, days.height)

    def rows_of(batch: pl.DataFrame) -> pl.DataFrame:
        with history.db.read() as tx:
            mentions = authors.add(tx, store.read_mentions(tx, batch, wanted))
        scorers = batch.select("series", "scorer")
        values = window_values(mentions, scorers, cutoffs, recipe.half_life, baseline_days)
        spans = (
            mentions.select("series", position.alias("position"))
            .group_by("series")
            .agg(oldest=pl.min("position"), newest=pl.max("position"))
        )
        return (
            batch.join(spans, on="series", how="left")
            .select("series", *SERIES, position=pl.int_ranges(oldest, end))
            .explode("position")
            .join(days.with_columns(position=pl.int_range(pl.len())), on="position")
            .join(values, on=["series", "known_at"], how="left")
        )

    # Each post is spread over more cut-offs by a long half-life, and over many more by as_stored.
    size = MENTIONS_AT_ONCE * min(
        1, 2 * HALF_LIFE / recipe.half_life, 1 / 8 if recipe.as_stored else 1
    )
    batches = series.with_columns(batch=pl.col("posts").cum_sum() // size).partition_by("batch")
    with ThreadPoolExecutor(THREADS) as pool:
        return pl.concat(pool.map(rows_of, batches))


def _with_coverage(
    rows: pl.DataFrame, cutoffs: pl.Series, activity: pl.DataFrame, as_stored: bool
) -> pl.DataFrame:
    positions = rows["position"].unique()
    rows = rows.join(coverage(activity, cutoffs, positions, as_stored=as_stored), on="position")
    return (
        rows.with_columns(pl.col("posts", "authors", "net", "buzz").fill_null(0))
        # A post from the hour of the cut-off is known before that hour's activity is.
        .with_columns(covered=(pl.col("active") | (pl.col("posts") > 0)) & ~pl.col("interrupted"))
        .select(*COLUMNS)
    )


def _with_stored_days(rows: pl.DataFrame, history: History, days: pl.DataFrame) -> pl.DataFrame:
    """Take `posts`, `mean` and `z` from `sentiment_prices`, which pruning leaves whole."""
    stored = history.days().filter(pl.col("posts").cum_sum().over(SERIES) > 0).join(days, on="day")
    key = [*SERIES, "day", "known_at"]
    return rows.update(stored.select(*key, "posts", "mean", "z"), on=key, how="full")
