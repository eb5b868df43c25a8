"""Posts' scores on their own: how they are spread, and their straight-line trend.

Both functions take a tally: `scorer`, `ticker`, UTC `day`, `score` and how many `posts` had it.
"""

import polars as pl

from tickertone.market.inference import ALPHA, SERIES, ratio, with_intervals

MIN_TREND_DAYS = 20
TREND_DAYS = 30  # The slope is the change over this many days.


def describe(tally: pl.DataFrame) -> pl.DataFrame:
    """A row of descriptive statistics for each `scorer` and `ticker`."""
    score, posts = pl.col("score"), pl.col("posts")
    variance = pl.when(posts.sum() > 1).then(
        (posts * (score - _per_post(score)) ** 2).sum() / (posts.sum() - 1)
    )
    below, half = posts.cum_sum(), posts.sum() / 2
    return (
        tally.sort("score")
        .group_by(SERIES)
        .agg(
            posts=posts.sum(),
            first_day=pl.col("day").min(),
            last_day=pl.col("day").max(),
            mean=_per_post(score),
            median=(score.filter(below >= half).first() + score.filter(below > half).first()) / 2,
            variance=variance,
            sd=variance.sqrt(),
            min=score.min(),
            max=score.max(),
        )
        .sort(SERIES)
    )


def trend(tally: pl.DataFrame) -> pl.DataFrame:
    """The least-squares line through every post's score, for tickers with posts on 20 days.

    `slope` is the change in 30 days, with `low`, `high`, `p_value` and `significant`. `level` is
    the line's height on the last day with posts, so `level + slope` carries it 30 days on.
    """
    posts, mean, time = pl.col("posts"), pl.col("mean"), pl.col("time")
    daily = (
        tally.group_by(*SERIES, "day")
        .agg(posts.sum(), mean=_per_post(pl.col("score")))
        .filter(pl.len().over(SERIES) >= MIN_TREND_DAYS)
        .sort("day")
        .with_columns(time=pl.col("day").to_physical() / TREND_DAYS)
        .with_columns(time - _per_post(time).over(SERIES), centre=_per_post(mean).over(SERIES))
        .with_columns(
            total=posts * time * (mean - pl.col("centre")).round(12), weight=posts * time**2
        )
    )
    ends = daily.group_by(SERIES).agg(time.last(), pl.col("centre").last())
    return (
        with_intervals(ratio(daily, SERIES, slope=True), ALPHA)
        .rename({"estimate": "slope"})
        .join(ends, on=SERIES)
        .with_columns(level=pl.col("centre") + pl.col("slope") * time)
        .drop("time", "centre")
        .sort(SERIES)
    )


def _per_post(value: pl.Expr) -> pl.Expr:
    return (value * pl.col("posts")).sum() / pl.col("posts").sum()
