"""Made-up `sentiment_prices` rows, in which the truth is known."""

from datetime import date, timedelta

import numpy as np
import polars as pl


def series(rng, tickers, days, memory=0.0, shared=0.0):
    """Heavy-tailed AR(1) rows of unit variance, `shared` of which is common to all of them."""
    shocks = rng.standard_t(4, (tickers + 1, days + 50)) / np.sqrt(2)
    values = np.sqrt(shared) * shocks[0] + np.sqrt(1 - shared) * shocks[1:]
    for day in range(1, values.shape[1]):
        values[:, day] += memory * values[:, day - 1]
    return values[:, 50:] * np.sqrt(1 - memory**2)


def market(seed, tickers=6, days=250, lag=0, effect=0.0, persistent=False, silent=0.2):
    """Returns take `effect` of the mood `lag` days earlier, and are otherwise unrelated to it.

    In a `persistent` market moods last for weeks, returns run on, and all tickers move together.
    """
    rng = np.random.default_rng(seed)
    mood = series(rng, tickers, days, *((0.8, 0.6) if persistent else ()))
    noise = series(rng, tickers, days, *((0.3, 0.6) if persistent else ()))
    returns = 0.01 * (effect * np.roll(mood, lag, axis=1) + noise)
    mood[rng.random(mood.shape) < silent] = np.nan
    return pl.DataFrame(
        {
            "ticker": np.repeat([f"T{number:03}" for number in range(tickers)], days),
            "scorer": "bing",
            "day": [date(2020, 1, 1) + timedelta(day) for day in range(days)] * tickers,
            "mean": mood.ravel() / 4,
            "z": mood.ravel() * 1.3,
            "day_return": returns.ravel(),
        },
        nan_to_null=True,
    ).with_columns(next_return=pl.col("day_return").shift(-1).over("ticker"))


def tally_of(days):
    """One post for each day that had any, scored at the day's mean."""
    return days.select("scorer", "ticker", "day", score="mean", posts=1).drop_nulls()


def assert_rare(alarms):
    """No more than the stated 5%, plus the two standard errors by which a sample may exceed it."""
    assert np.mean(alarms) <= 0.05 + 2 * np.sqrt(0.05 * 0.95 / len(alarms))
