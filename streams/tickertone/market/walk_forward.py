"""Call the next day's direction from what was known at each close, and keep the score."""

import polars as pl

from tickertone.market.inference import ALPHA, SERIES, daily_totals, ratio, with_intervals

MIN_TRAINING_DAYS = 30
MIN_SCORED_DAYS = 30
BASELINES = ["always_up", "last_return", "majority"]


def walk_forward(days: pl.DataFrame, *, signal: str = "mean") -> pl.DataFrame:
    """A call for each day with posts, made at its close, beside the baselines' calls.

    `chance_up` comes from a straight line of "the next day rose" on `signal`, fitted to that
    ticker's earlier days alone. `majority` is the same model without sentiment: beating only
    `always_up` would take no more than a falling market. `rose` is what then happened, and is
    null where that is unknown or the price did not move.
    """
    x, y = pl.col("x"), pl.col("rose").cast(pl.Float64)

    def earlier(value: pl.Expr) -> pl.Expr:
        return pl.when(y.is_not_null()).then(value).otherwise(0).cum_sum().shift().over(SERIES)

    n, mean_x, mean_y = pl.col("n"), pl.col("sx") / pl.col("n"), pl.col("sy") / pl.col("n")
    variance = pl.col("sxx") / n - mean_x**2
    slope = pl.when(variance > 1e-9).then((pl.col("sxy") / n - mean_x * mean_y) / variance)
    chance_up = (mean_y + slope.fill_null(0) * (x - mean_x)).clip(0, 1)
    return (
        days.with_columns(
            x=signal, rose=pl.when(pl.col("next_return") != 0).then(pl.col("next_return") > 0)
        )
        .drop_nulls("x")
        .sort(*SERIES, "day")
        .with_columns(
            n=earlier(pl.lit(1)),
            sx=earlier(x),
            sy=earlier(y),
            sxx=earlier(x * x),
            sxy=earlier(x * y),
        )
        .filter(n >= MIN_TRAINING_DAYS)
        .select(
            *SERIES,
            "day",
            chance_up=chance_up,
            sentiment=chance_up >= 0.5,
            always_up=True,
            last_return=pl.col("day_return") >= 0,
            majority=mean_y >= 0.5,
            rose="rose",
        )
    )


def score_calls(
    calls: pl.DataFrame, *, by_ticker: bool = False, alpha: float = ALPHA
) -> pl.DataFrame:
    """Compare `walk_forward`'s hit rate with each baseline's, on the same days.

    A row per `scorer`, (`ticker`) and `baseline`, with `calls`, `accuracy`, `baseline_accuracy`,
    their difference `edge`, and its `low`, `high`, `p_value` and `significant`. A win has to be
    over every baseline, so the correction is for the scorers and tickers alone.
    """
    by = SERIES if by_ticker else ["scorer"]
    hits = (
        calls.drop_nulls()
        .filter(pl.col("day").n_unique().over(by) >= MIN_SCORED_DAYS)
        .with_columns((pl.col("sentiment", *BASELINES) == pl.col("rose")).cast(pl.Float64))
    )
    edges = []
    for baseline in BASELINES:
        rates = hits.group_by(by).agg(
            baseline=pl.lit(baseline),
            calls=pl.len(),
            accuracy=pl.col("sentiment").mean(),
            baseline_accuracy=pl.col(baseline).mean(),
        )
        daily = daily_totals(hits, by, pl.col("sentiment") - pl.col(baseline))
        edges.append(with_intervals(rates.join(ratio(daily, by), on=by), alpha))
    return pl.concat(edges).rename({"estimate": "edge"}).sort(*by, "baseline")
