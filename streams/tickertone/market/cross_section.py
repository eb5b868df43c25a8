"""Each day's tickers ranked by sentiment, against the returns of the next day."""

import polars as pl

from tickertone.market.inference import ALPHA, SERIES, daily_totals, ratio, with_intervals

MIN_TICKERS = 10
MIN_DAYS = 30
QUANTILES = 5
MEASURES = {
    "rank_ic": ("rank IC", "+.3f"),
    "top_minus_bottom": ("top minus bottom quintile", "+.3%"),
    "top": ("top quintile less the market", "+.3%"),
    "bottom": ("bottom quintile less the market", "+.3%"),
    "turnover": ("turnover", ".0%"),
}
"""How each measure is named and formatted for people."""

# Exchanges' cut-offs are hours apart, so ranking them together would look ahead.
DAY = ["scorer", "exchange", "day"]


def cross_section(
    days: pl.DataFrame, *, signal: str = "mean", alpha: float = ALPHA
) -> pl.DataFrame:
    """Return a row per `scorer` and `measure`, with its daily mean as `estimate` and an interval.

    A day counts if ten tickers of one exchange have both a signal and a next return. The market
    is the mean return of all tickers, silent ones included. Turnover is not a test, so it has a
    plain 95% interval and no `p_value`.
    """
    if "exchange" not in days.columns:
        days = days.with_columns(exchange=pl.lit(""))
    x, y, top, bottom = pl.col("x"), pl.col("y"), pl.col("top"), pl.col("bottom")
    ranked = (
        days.sort(*SERIES, "day")
        .select(*DAY, "ticker", x=signal, y=pl.col("day_return").shift(-1).over(SERIES))
        .with_columns(y - y.mean().over(DAY), number=pl.col("day").rank("dense").over(DAY[:2]))
        .drop_nulls()
        .filter(((pl.len() >= MIN_TICKERS) & (x.n_unique() > 1) & (y.n_unique() > 1)).over(DAY))
        .with_columns(top=_quintile_weight(-x), bottom=_quintile_weight(x))
    )
    daily = ranked.group_by(*DAY, "number").agg(
        rank_ic=pl.corr(x, y, method="spearman"),
        top_minus_bottom=((top - bottom) * y).sum(),
        top=(top * y).sum(),
        bottom=(bottom * y).sum(),
    )
    tests = _means(daily.drop("number"), alpha)
    turnover = _means(_turnover(ranked, daily), ALPHA * days["scorer"].n_unique()).with_columns(
        pl.col("low", "high").clip(0, 1), p_value=None, significant=False
    )
    order = pl.col("measure").cast(pl.Enum(list(MEASURES)))
    return pl.concat([tests, turnover], how="vertical_relaxed").sort("scorer", order)


def _quintile_weight(value: pl.Expr) -> pl.Expr:
    """Weigh the lowest fifth of a day's values equally. Ties share the places that are left."""
    places = pl.len().over(DAY) / QUANTILES
    below, up_to = value.rank("min").over(DAY) - 1, value.rank("max").over(DAY)
    return ((places - below) / (up_to - below)).clip(0, 1) / places


def _turnover(ranked: pl.DataFrame, daily: pl.DataFrame) -> pl.DataFrame:
    """The share of the two quintiles that was not held on the previous trading day."""
    key, before = ["scorer", "exchange", "number"], pl.col("number") + 1
    kept = sum(pl.min_horizontal(side, f"{side}_before") for side in ("top", "bottom"))
    return (
        ranked.join(daily.select(key).with_columns(before), on=key, how="semi")
        .join(ranked.with_columns(before), on=[*key, "ticker"], how="left", suffix="_before")
        .with_columns(kept=pl.when(pl.col("top_before").is_not_null()).then(kept))
        .group_by(DAY)
        .agg(turnover=1 - pl.col("kept").sum() / 2)
    )


def _means(daily: pl.DataFrame, alpha: float) -> pl.DataFrame:
    by = ["scorer", "measure"]
    values = daily.unpivot(index=DAY, variable_name="measure")
    totals = daily_totals(values, by, pl.col("value")).filter(pl.len().over(by) >= MIN_DAYS)
    estimates = totals.group_by(by).len("days").join(ratio(totals, by), on=by)
    return with_intervals(estimates, alpha)
