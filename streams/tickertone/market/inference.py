"""Intervals that allow for runs of similar days and for tickers that move together.

An estimate's error is a sum of small errors. Adding those up within each day lets tickers be as
alike as they please, and the variance of the daily series is read from its slowest cosine waves,
which lets days be alike too. This equal-weighted cosine estimator is a chi-square over its number
of waves, so the interval is Student's even in a short sample.
"""

from collections.abc import Sequence

import numpy as np
import polars as pl

ALPHA = 0.05  # The chance that a report on unrelated data calls anything significant.
SERIES = ["scorer", "ticker"]


def ratio(daily: pl.DataFrame, by: Sequence[str], *, slope: bool = False) -> pl.DataFrame:
    """Estimate sum(`total`) / sum(`weight`) for each group, from its rows, one a day and in order.

    Returns `by`, `estimate`, its standard `error` and that error's `degrees` of freedom. A mood's
    `slope` needs slower waves, since moods last for weeks, and fitting the line uses up two.
    """
    from scipy.fft import dct  # SciPy is slow to import, and `signals` has no use for it.

    slower, spent = (4, 2) if slope else (1, 0)
    total, weight = pl.col("total"), pl.col("weight").cast(pl.Float64)
    estimate = total.sum() / weight.sum()
    days = weight.sum() ** 2 / (weight**2).sum()  # Fewer than it seems when a few days dominate.
    groups = daily.group_by(by).agg(
        estimate=estimate,
        error=(total - estimate * weight) / weight.sum(),
        degrees=(days ** (2 / 3) / slower).clip(3).cast(pl.Int64),
    )
    errors = []
    for daily_errors, degrees in zip(groups["error"], groups["degrees"], strict=True):
        waves = dct(daily_errors.to_numpy(), norm="ortho")[1 : 1 + degrees + spent]
        errors.append(np.sqrt(len(daily_errors) * np.sum(waves**2) / degrees))
    return groups.with_columns(error=pl.Series(errors, dtype=pl.Float64))


def daily_totals(rows: pl.DataFrame, by: Sequence[str], value: pl.Expr) -> pl.DataFrame:
    """What `ratio` needs to estimate the mean of `value` over rows that may share a `day`."""
    return rows.group_by(*by, "day").agg(total=value.sum(), weight=pl.len()).sort("day")


def with_intervals(estimates: pl.DataFrame, alpha: float) -> pl.DataFrame:
    """Turn `error` and `degrees` into `low`, `high`, `p_value` and `significant`.

    All are corrected for the number of rows (Bonferroni): with chance 1 - `alpha`, every
    interval holds its true value. `p_value` is scaled so that below 0.05 is significant.
    """
    from scipy.special import stdtr, stdtrit

    share = alpha / max(estimates.height, 1)
    estimate, error, degrees = estimates["estimate"], estimates["error"], estimates["degrees"]
    margin = error * pl.Series(-stdtrit(degrees.to_numpy(), share / 2))
    t = (estimate / error).abs().fill_nan(0)
    p_value = pl.Series(2 * stdtr(degrees.to_numpy(), -t.to_numpy()) * ALPHA / share)
    return estimates.drop("error", "degrees").with_columns(
        low=estimate - margin,
        high=estimate + margin,
        p_value=p_value.clip(upper_bound=1),
        significant=p_value < ALPHA,
    )
