"""The table of signals: a row for each series and cut-off, made from the stored mentions."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, date, datetime, time, timedelta

import polars as pl

from tickertone.market.coverage import coverage
from tickertone.market.decay import HALF_LIFE, HALF_LIVES
from tickertone.market.history import History
from tickertone.market.recipe import Recipe, cutoff_times
from tickertone.market.windows import SERIES, window_values
from tickertone.pipeline.mentions import TIME
from tickertone.pipeline.zscores import BASELINE_DAYS
from tickertone.store import signals as store
from tickertone.store.catalog import pruned_before, recorded_settings
from tickertone.store.database import Database

COLUMNS = pl.Schema(
    {
        **store.NAMES,
        "day": pl.Date,
        "known_at": TIME,
        **dict.fromkeys(["posts", "authors"], pl.Int64),
        **dict.fromkeys(["mean", "z", "volume_z", "net", "buzz"], pl.Float64),
        "covered": pl.Boolean,
    }
)
SPANS = {**store.NAMES, "oldest": TIME, "newest": TIME}
MENTIONS_AT_ONCE = 100_000
ARCHIVE_AGE = timedelta(days=30)
"""A database with no newer post is an archive, whose rows end with its posts."""


def read_signals(history: History, recipe: Recipe) -> pl.DataFrame:
    """Return the signals of `history`'s series, in order of ticker, scorer and day."""
    now = min(filter(None, [recipe.as_of, datetime.now(UTC)]))
    with history.db.read() as tx:
        settings = recorded_settings(tx)
        activity = store.read_activity(tx, recipe.channel, recipe.as_of)
    newest = activity["hour"].last()
    is_archive = isinstance(newest, datetime) and now - newest > ARCHIVE_AGE
    baseline_days = settings.get("baseline_days", BASELINE_DAYS)
    pruned = datetime.combine(pruned_before(settings), time(), UTC)
    parts = [COLUMNS.to_frame()]
    for (exchange,), series in history.series.group_by("exchange"):
        days = cutoff_times(recipe.at, exchange, now)
        days = days.filter(pl.col("day") < (history.until or date.max))
        cutoffs = days["known_at"]
        first = max(
            days["day"].search_sorted(history.since or date.min),
            cutoffs.search_sorted(pruned) + 1,  # The first window that has all of its posts.
            days.height - 1 if recipe.at.anchor == "now" else 0,
        )
        last = days.height
        if is_archive and not history.until and recipe.at.anchor != "now":
            last = cutoffs.search_sorted(newest, side="right")
        rows = COLUMNS.to_frame()
        if first < days.height:
            batches = _mentions(history.db, series, recipe, cutoffs, first, baseline_days)
            rows = pl.concat(
                _rows(spans, days, first, last).join(
                    window_values(mentions, cutoffs, recipe.half_life, baseline_days),
                    on=[*SERIES, "known_at"],
                    how="left",
                )
                for spans, mentions in batches
            )
            rows = _with_coverage(rows, cutoffs, activity, recipe.as_stored)
        if "pruned_before" in settings and recipe.matches_sentiment_prices:
            rows = _with_stored_days(rows, replace(history, series=series), days)
        parts.append(rows)
    return pl.concat(parts).sort(*SERIES, "day")


def _mentions(
    db: Database,
    series: pl.DataFrame,
    recipe: Recipe,
    cutoffs: pl.Series,
    first: int,
    baseline_days: int,
) -> Iterator[tuple[pl.DataFrame, pl.DataFrame]]:
    """Read all that bears on the cut-offs from position `first` on, a few series at a time.

    Each batch comes with a row for each of its series that has begun: its `oldest` post's time,
    or an earlier one if it began before all that was read, and its `newest`.
    """
    baselines_start = cutoffs[max(first - 2 * baseline_days - 1, 0)]
    start = min(baselines_start, cutoffs[first] - HALF_LIVES * recipe.half_life)
    # A longer half-life spreads each post over more cut-offs.
    batch_size = MENTIONS_AT_ONCE * min(1, 2 * HALF_LIFE / recipe.half_life)
    spans, frames, size = [], [], 0
    for position, (ticker, scorer) in enumerate(series[SERIES].iter_rows(), 1):
        wanted = store.Selection(ticker, scorer, recipe.channel, start.date(), cutoffs[-1].date())
        with db.read() as tx:
            if recipe.as_stored:
                mentions = store.read_versions(tx, wanted)
            else:
                mentions = store.read_mentions(tx, wanted, recipe.as_of)
            began_before = store.began_before(tx, wanted, recipe.as_of)
        times = mentions["posted_at"]
        if oldest := start if began_before else times.min():
            spans.append((ticker, scorer, oldest, times.max() or oldest))
        frames.append(mentions.with_columns(ticker=pl.lit(ticker), scorer=pl.lit(scorer)))
        size += mentions.height
        if size >= batch_size or position == series.height:
            yield pl.DataFrame(spans, SPANS, orient="row"), pl.concat(frames, rechunk=True)
            spans, frames, size = [], [], 0


def _rows(spans: pl.DataFrame, days: pl.DataFrame, first: int, last: int) -> pl.DataFrame:
    """List each series' days, from its oldest post's to `last` or its newest post's."""
    oldest, newest = (
        days["known_at"].search_sorted(spans[name], side="right") for name in ("oldest", "newest")
    )
    end = (newest.clip(last) + 1).clip(upper_bound=days.height)
    return (
        spans.select(*SERIES, position=pl.int_ranges(oldest.clip(first), end))
        .explode("position")
        .join(days.with_columns(position=pl.int_range(pl.len())), on="position")
    )


def _with_coverage(
    rows: pl.DataFrame, cutoffs: pl.Series, activity: pl.DataFrame, as_stored: bool
) -> pl.DataFrame:
    positions = rows["position"].unique()
    rows = rows.join(coverage(activity, cutoffs, positions, as_stored=as_stored), on="position")
    return (
        rows.with_columns(pl.col("posts", "authors", "net", "buzz").fill_null(0))
        # A post from the hour of the cut-off is known before that hour's activity is.
        .with_columns(covered=(pl.col("active") | (pl.col("posts") > 0)) & ~pl.col("interrupted"))
        .select(COLUMNS.names())
    )


def _with_stored_days(rows: pl.DataFrame, history: History, days: pl.DataFrame) -> pl.DataFrame:
    """Take `posts`, `mean` and `z` from `sentiment_prices`, which pruning leaves whole."""
    stored = history.days().filter(pl.col("posts").cum_sum().over(SERIES) > 0).join(days, on="day")
    key = [*SERIES, "day", "known_at"]
    return rows.update(stored.select(*key, "posts", "mean", "z"), on=key, how="full")
