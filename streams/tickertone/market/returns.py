"""The returns that a signal could have earned, as far as daily prices can tell."""

import polars as pl

from tickertone.calendars import trading_hours
from tickertone.market.inference import SERIES
from tickertone.market.recipe import Cutoff


def with_returns(signals: pl.DataFrame, prices: pl.DataFrame, at: Cutoff) -> pl.DataFrame:
    """Add `day_return` and `next_return` to signals that have their `exchange`.

    A signal is traded at the first open or close that is not before its cut-off. `next_return`
    runs from that price to the next signal's, and is null if either is missing.
    """
    trades = pl.concat(
        _trades(rows, exchange, at) for (exchange,), rows in signals.group_by("exchange")
    )
    close, adjusted = pl.col("close"), pl.col("adj_close")
    price = pl.when("at_open").then(pl.col("open") * adjusted / close).otherwise(adjusted)
    day_return = (pl.col("price") / pl.col("price").shift() - 1).over(SERIES)
    return (
        trades.join(prices.rename({"day": "traded_on"}), on=["ticker", "traded_on"], how="left")
        .with_columns(price=pl.when(price > 0, price.is_finite()).then(price))
        .sort(*SERIES, "day")
        .select(*signals.columns, day_return=day_return)
        .with_columns(next_return=pl.col("day_return").shift(-1).over(SERIES))
    )


def _trades(signals: pl.DataFrame, exchange: str, at: Cutoff) -> pl.DataFrame:
    hours = trading_hours(exchange)
    moments = pl.concat(
        hours.select(traded_on="day", time=f"{side}s_at", at_open=side == "open")
        for side in ("open", "close")
        # Round the clock, a close and the next open are one moment; the cut-off names which.
    ).sort("time", "at_open", descending=[False, at.anchor == "open"])
    position = moments["time"].search_sorted(signals["known_at"])
    return signals.hstack(moments[position].drop("time"))
