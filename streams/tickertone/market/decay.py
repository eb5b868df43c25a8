"""The decayed score: a sum of scores in which a post's weight halves every half-life."""

from collections.abc import Sequence
from datetime import timedelta

import polars as pl

from tickertone.aggregates.buckets import CLIP

HALF_LIFE = timedelta(hours=16)
HALF_LIVES = 10
"""A post counts until it is this many half-lives old."""
SCALE = 2.0**50
"""Weights are summed as whole multiples of 1 / SCALE, so that their order cannot change a bit."""


def decayed_scores(
    mentions: pl.DataFrame,
    cutoffs: pl.Series,
    half_life: timedelta = HALF_LIFE,
    by: Sequence[str] = ("ticker",),
) -> pl.DataFrame:
    """Return `by`, `known_at`, `net` and `buzz` for each of the sorted `cutoffs`.

    `mentions` has `posted_at` and `score`. A cut-off at which no post counts has no row. If
    `mentions` also has `first` and `end`, a post counts only from the cut-off at position `first`
    up to the one at `end`.

    >>> from datetime import datetime
    >>> post = pl.DataFrame({"ticker": "BA", "posted_at": [datetime(2024, 1, 1)], "score": -5.0})
    >>> decayed_scores(post, pl.Series([datetime(2024, 1, 1, 16)])).select("net", "buzz").row(0)
    (-1.5, 0.5)
    """
    posted_at, first, end = pl.col("posted_at"), pl.col("first"), pl.col("end")

    def weight(age: pl.Expr) -> pl.Expr:
        return 2.0 ** (age.dt.total_microseconds() * (-timedelta(microseconds=1) / half_life))

    def cutoff(position: pl.Expr) -> pl.Expr:
        return pl.lit(cutoffs).gather(position)

    def units(value: pl.Expr) -> pl.Expr:
        return value.round().cast(pl.Int128)

    written = cutoffs.search_sorted(mentions["posted_at"], side="right")
    expired = cutoffs.search_sorted(mentions["posted_at"] + HALF_LIVES * half_life)
    if "first" not in mentions.columns:
        mentions = mentions.with_columns(first=written, end=expired)
    sums = pl.col("net", "buzz")
    # Posts are weighed at their first cut-off and summed there, and those sums decay from then on.
    return (
        mentions.with_columns(end=end.clip(upper_bound=expired))
        .filter(first < end)
        .with_columns(buzz=weight(cutoff(first) - posted_at) * SCALE)
        .with_columns(net=pl.col("buzz") * pl.col("score").clip(-CLIP, CLIP))
        .with_columns(units(sums))
        .group_by(*by, "first", "end")
        .agg(sums.sum())
        .with_columns(position=pl.int_ranges(first, end))
        .explode("position")
        .group_by(*by, "first", "position")
        .agg(sums.sum())
        .with_columns(known_at=cutoff(pl.col("position")))
        .with_columns(units(sums.cast(pl.Float64) * weight(pl.col("known_at") - cutoff(first))))
        .group_by(*by, "known_at")
        .agg(sums.sum())
        .with_columns(sums.cast(pl.Float64) * (1 / SCALE))
        .sort(*by, "known_at")
    )
