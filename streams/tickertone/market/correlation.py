"""Sentiment against the returns of the days around it."""

import polars as pl

from tickertone.market.inference import ALPHA, SERIES, daily_totals, ratio, with_intervals

LAGS = range(-5, 6)
MIN_PAIRS = 30


def lead_lag(
    days: pl.DataFrame, *, by_ticker: bool = False, signal: str = "mean", alpha: float = ALPHA
) -> pl.DataFrame:
    """Correlate each day's `signal` with the return `lag` trading days later.

    `days` is `sentiment_prices`, for one ticker or many. The result has a row per `scorer`,
    (`ticker`,) `method` and `lag`, with `pairs`, `r`, `low`, `high`, `p_value` and `significant`.
    A positive lag means that sentiment came first. The pooled r is the tickers' own, weighted by
    their pairs; a ticker needs 30 pairs, in which both sides vary.
    """
    by = SERIES if by_ticker else ["scorer"]
    days = days.select(*SERIES, "day", "day_return", x=signal).sort(*SERIES, "day")
    days = days.with_columns(series=pl.struct(SERIES).rle_id())
    estimates = []
    for lag in LAGS:
        pairs = _pairs(days, lag)
        counts = pairs.group_by(by).len("pairs")
        for method, x, y in [
            ("pearson", pl.col("x"), pl.col("y")),
            ("spearman", pl.col("x").rank(), pl.col("y").rank()),
        ]:
            products = pairs.with_columns(x.over("series"), y.over("series")).with_columns(
                total=_standard("x") * _standard("y"), weight=1
            )
            daily = products if by_ticker else daily_totals(products, by, pl.col("total"))
            estimate = ratio(daily, by).join(counts, on=by)
            estimates.append(estimate.with_columns(method=pl.lit(method), lag=lag))
    return (
        with_intervals(pl.concat(estimates), alpha)
        .select(
            *by,
            "method",
            "lag",
            "pairs",
            pl.col("estimate").alias("r"),
            pl.col("low", "high").clip(-1, 1),
            "p_value",
            "significant",
        )
        .sort(*by, "method", "lag")
    )


def _pairs(days: pl.DataFrame, lag: int) -> pl.DataFrame:
    """Silent days are dropped only after the shift, so that a lag counts trading days."""
    x, y = pl.col("x"), pl.col("y")
    usable = (pl.len() >= MIN_PAIRS) & (x.max() - x.min() > 1e-9) & (y.max() - y.min() > 1e-9)
    return (
        days.with_columns(y=pl.col("day_return").shift(-lag).over("series"))
        .drop_nulls(["x", "y"])
        .filter(usable.over("series"))
    )


def _standard(name: str) -> pl.Expr:
    column = pl.col(name)
    return (column - column.mean().over("series")) / column.std(ddof=0).over("series")
