"""Sentiment against the returns of the days around it."""

from collections.abc import Sequence
from itertools import batched

import polars as pl

from tickertone.market.inference import ALPHA, SERIES, daily_totals, ratio, with_intervals

LAGS = range(-5, 6)
MIN_PAIRS = 30
ROWS_AT_ONCE = 200_000
POOLED, BY_TICKER = ["scorer", "method", "lag"], [*SERIES, "method", "lag"]


def lead_lag(
    days: pl.DataFrame, *, by_ticker: bool = False, signal: str = "mean", alpha: float = ALPHA
) -> pl.DataFrame:
    """Correlate each day's `signal` with the return `lag` trading days later.

    `days` is `sentiment_prices`, for one ticker or many. The result has a row per `scorer`,
    (`ticker`,) `method` and `lag`, with `pairs`, `r`, `low`, `high`, `p_value` and `significant`.
    A positive lag means that sentiment came first. The pooled r is the tickers' own, weighted by
    their pairs; a ticker needs 30 pairs, in which both sides vary.
    """
    return lead_lag_tables(days, signal, alpha)[by_ticker]


def lead_lag_tables(
    days: pl.DataFrame, signal: str, alpha: float
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Return the pooled table and the one by ticker, which share most of their work."""
    days = days.select(*SERIES, "day", "day_return", x=signal).sort(*SERIES, "day")
    days = days.with_columns(series=pl.struct(SERIES).rle_id())
    pooled, by_ticker = [], []
    # A small input is done in one step, since each step has a fixed cost.
    for lags in batched(LAGS, max(1, ROWS_AT_ONCE // max(days.height, 1)), strict=False):
        products = _products(days, lags)
        pooled.append(_estimates(daily_totals(products, POOLED, pl.col("total")), POOLED))
        by_ticker.append(_estimates(products.with_columns(weight=1), BY_TICKER))
    return _table(pooled, POOLED, alpha), _table(by_ticker, BY_TICKER, alpha)


def _products(days: pl.DataFrame, lags: Sequence[int]) -> pl.DataFrame:
    """Multiply each pair's standard scores, whose mean is the correlation, by both methods."""
    x, y, group = pl.col("x"), pl.col("y"), pl.col("group")
    usable = (pl.len() >= MIN_PAIRS) & (x.max() - x.min() > 1e-9) & (y.max() - y.min() > 1e-9)
    # Silent days are dropped only after the shift, so that a lag counts trading days.
    pairs = (
        pl.concat(
            days.with_columns(y=pl.col("day_return").shift(-lag).over("series"), lag=lag)
            for lag in lags
        )
        .drop_nulls(["x", "y"])
        .with_columns(group=pl.struct("lag", "series").rle_id())
        .filter(usable.over(group))
    )
    ranks = pairs.with_columns(x.rank().over(group), y.rank().over(group))
    return pl.concat(
        values.select(
            *SERIES, "day", "lag", method=pl.lit(method), total=_standard(x) * _standard(y)
        )
        for method, values in {"pearson": pairs, "spearman": ranks}.items()
    )


def _standard(column: pl.Expr) -> pl.Expr:
    return (column - column.mean().over("group")) / column.std(ddof=0).over("group")


def _estimates(daily: pl.DataFrame, by: list[str]) -> pl.DataFrame:
    pairs = daily.group_by(by).agg(pairs=pl.col("weight").sum().cast(pl.UInt32))
    return ratio(daily, by).join(pairs, on=by)


def _table(estimates: list[pl.DataFrame], by: list[str], alpha: float) -> pl.DataFrame:
    r, bounds = pl.col("estimate").alias("r"), pl.col("low", "high").clip(-1, 1)
    return (
        with_intervals(pl.concat(estimates), alpha)
        .select(*by, "pairs", r, bounds, "p_value", "significant")
        .sort(by)
    )
