"""The arithmetic of a signal: what mentions add up to at each cut-off. Nothing here looks ahead."""

from datetime import timedelta

import polars as pl

from tickertone.aggregates.buckets import CLIP, CLOSE, SCALE
from tickertone.aggregates.zscores import z_scores
from tickertone.market.decay import decayed_scores
from tickertone.pipeline.mentions import TIME


def window_values(
    mentions: pl.DataFrame,
    scorers: pl.DataFrame,
    cutoffs: pl.Series,
    half_life: timedelta,
    baseline_days: int,
) -> pl.DataFrame:
    """Return `posts`, `authors`, `mean`, `z`, `volume_z`, `net` and `buzz` by series and cut-off.

    `mentions` has `series`, `posted_at`, `author` and `score`, and `scorers` names each `series`'
    `scorer`. If mentions also have `stored_at` and `replaced_at`, they count only at the cut-offs
    between the two. Values are null where there is nothing to sum.
    """
    as_stored = "stored_at" in mentions.columns
    window, first, end = pl.col("window"), pl.col("first"), pl.col("end")
    position = pl.lit(cutoffs).search_sorted
    mentions = mentions.with_columns(window=position(pl.col("posted_at"), side="right"))
    mentions = mentions.filter(window < len(cutoffs))
    if as_stored:
        mentions = mentions.with_columns(
            first=pl.max_horizontal(window, position(pl.col("stored_at"))),
            end=pl.when(pl.col("replaced_at").is_null())
            .then(len(cutoffs))
            .otherwise(position(pl.col("replaced_at"))),
        )
        in_time = mentions.filter(first == window, end > window)
        buckets = _snapshots(mentions, baseline_days)
    else:
        in_time, buckets = mentions, _sums(mentions, "window")

    # As in alerts, a post with no known author counts as an author of its own.
    unknown = pl.col("author").null_count()
    authors = in_time.group_by("series", "window").agg(
        authors=(pl.col("author").n_unique() + (unknown.clip(1) - 1)).cast(pl.Int64)
    )
    scored = z_scores(
        buckets.join(scorers, on="series").with_columns(
            ticker="series", resolution=pl.lit(CLOSE), day=window, bucket=_as_midnight(window)
        ),
        baseline_days,
    )
    return (
        (scored.filter(snapshot=window) if as_stored else scored)
        .join(authors, on=["series", "window"])
        .select(
            "series",
            "posts",
            "authors",
            "z",
            "volume_z",
            mean=pl.col("total") / (pl.col("posts") * SCALE),
            known_at=pl.lit(cutoffs).gather(window),
        )
        .join(
            decayed_scores(mentions, cutoffs, half_life, by=["series"]),
            on=["series", "known_at"],
            how="full",
            coalesce=True,
        )
    )


def _sums(mentions: pl.DataFrame, *by: str) -> pl.DataFrame:
    units = (pl.col("score").clip(-CLIP, CLIP) * SCALE).round().cast(pl.Int64)
    return (
        mentions.with_columns(total=units, squares=units * units)
        .group_by("series", *by)
        .agg(pl.col("total", "squares").sum(), posts=pl.len().cast(pl.Int64))
    )


def _snapshots(mentions: pl.DataFrame, baseline_days: int) -> pl.DataFrame:
    """Sum each window as it stood at every later cut-off whose z depends on it."""
    end = pl.min_horizontal("end", pl.col("window") + 2 * baseline_days + 1)
    return (
        _sums(mentions.filter(pl.col("first") < end), "window", "first", "end")
        .with_columns(snapshot=pl.int_ranges("first", end))
        .explode("snapshot")
        .group_by("series", "snapshot", "window")
        .agg(pl.col("posts", "total", "squares").sum())
    )


def _as_midnight(window: pl.Expr) -> pl.Expr:
    """`volume_z` compares buckets of one time of day, which all windows must therefore share."""
    return window.cast(pl.Int32).cast(pl.Date).cast(TIME)
