"""An event study: what prices did around the days when z spiked."""

import polars as pl

from tickertone.market.inference import ALPHA, SERIES, daily_totals, ratio, with_intervals

SPIKE = 2.0
MIN_SPIKE_DAYS = 10
WINDOWS = [(-5, -1), (0, 0), (1, 1), (1, 5)]  # First and last trading day, counted from the spike.


def event_study(days: pl.DataFrame, *, spike: float = SPIKE, alpha: float = ALPHA) -> pl.DataFrame:
    """The mean return, beyond the ticker's usual, in each window around |z| > `spike`.

    A row per `scorer`, `direction` of the spike and window (`first` to `last`), with `spikes`,
    `abnormal_return`, `low`, `high`, `p_value` and `significant`. Each return is filed under its
    own day, so that overlapping windows are not taken for fresh evidence.
    """
    by = ["scorer", "direction"]
    day, has_z = pl.col("day"), pl.col("z").is_not_null()
    # Prices may go back decades before the first post, when the usual return was another.
    followed = day.is_between(day.filter(has_z).min(), day.filter(has_z).max())
    days = days.sort(*SERIES, "day").with_columns(
        position=pl.int_range(pl.len()),
        abnormal=pl.col("day_return") - pl.col("day_return").filter(followed).mean().over(SERIES),
    )
    spikes = (
        days.filter(pl.col("z").abs() > spike, pl.col("abnormal").is_not_null())
        .with_columns(
            direction=pl.when(pl.col("z") > 0).then(pl.lit("up")).otherwise(pl.lit("down"))
        )
        .filter(day.n_unique().over(by) >= MIN_SPIKE_DAYS)
        .select(*SERIES, "direction", "position")
    )
    returns = days.select(*SERIES, "position", "day", "abnormal").drop_nulls()
    estimates = []
    for first, last in WINDOWS:
        offsets = range(first, last + 1)
        window = pl.concat(spikes.with_columns(pl.col("position") + each) for each in offsets)
        window = window.join(returns, on=[*SERIES, "position"])
        daily = daily_totals(window, by, pl.col("abnormal") * len(offsets))
        estimates.append(ratio(daily, by).with_columns(first=first, last=last))
    return (
        with_intervals(pl.concat(estimates), alpha)
        .join(spikes.group_by(by).len("spikes"), on=by)
        .rename({"estimate": "abnormal_return"})
        .select(
            *by,
            "first",
            "last",
            "spikes",
            "abnormal_return",
            "low",
            "high",
            "p_value",
            "significant",
        )
        .sort(*by, "first", "last")
    )
