"""Signals for a backtest, and the reports that test sentiment against prices."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, timedelta
from typing import Unpack

import polars as pl

from tickertone import market
from tickertone.api.arguments import (
    Day,
    Names,
    Rows,
    Source,
    as_day,
    as_names,
    as_settings,
    as_tickers,
)
from tickertone.errors import TickertoneError
from tickertone.market import Correlation, Forecast
from tickertone.market.decay import HALF_LIFE
from tickertone.market.events import SPIKE
from tickertone.market.history import History, select_history
from tickertone.market.inference import SERIES
from tickertone.market.recipe import correlation_recipe, make_recipe
from tickertone.market.returns import with_returns
from tickertone.market.signals import read_signals
from tickertone.store import open_database


def signals(
    db: Source = None,
    *,
    at: str = "close",
    half_life: timedelta | str = HALF_LIFE,
    channel: str | None = None,
    as_of: date | str | None = None,
    as_stored: bool = False,
    **rows: Unpack[Rows],
) -> pl.DataFrame:
    """Return a row per ticker, scorer and trading day, made only of posts before its `known_at`.

    `at` is `open`, `close`, either with an offset (`open-5m`), a time on the exchange's clock
    (`15:45`) or `now`. `as_of` reads the database as it stood at one moment, and `as_stored` as it
    stood at each row's own cut-off. The rows hold no returns.
    """
    recipe = make_recipe(at, half_life, channel, as_of, as_stored)
    recipe.check_days(rows.get("since"), rows.get("until"))
    with _history(db, **rows) as history:
        found = read_signals(history, recipe)
        return _some(found) if history.since or history.until else found


def sentiment_prices(db: Source = None, **rows: Unpack[Rows]) -> pl.DataFrame:
    """Return that relation. Its `next_return` is the future: a target, never a feature."""
    with _history(db, **rows) as history:
        return _some(history.days()).drop("exchange")


def correlate(
    db: Source = None,
    *,
    signal: str = "mean",
    spike: float = SPIKE,
    at: str = "close",
    half_life: timedelta | str | None = None,
    channel: str | None = None,
    as_stored: bool = False,
    **rows: Unpack[Rows],
) -> Correlation:
    """Test a `signal` (`mean`, `z` or `net`) against the returns from its cut-off on.

    The result has a verdict per scorer, correlations by lag, an event study of |z| > `spike`, and
    each day's ranking of tickers against the next day's returns.
    """
    _check_signal(signal, ("mean", "z", "net"))
    recipe = correlation_recipe(signal, at, half_life, channel, as_stored)
    with _history(db, **rows) as history:
        if recipe.matches_sentiment_prices and signal != "net":
            days = _some(history.days())
        else:
            days = _some(read_signals(history, recipe)).join(history.series, on=SERIES)
            days = days.with_columns(net=pl.when("covered").then("net"))
            days = with_returns(days, history.prices(), recipe.at)
    if days["day_return"].is_null().all():
        raise TickertoneError(
            "there are no prices for the days with sentiment (an open needs open prices): "
            "run `tickertone prices fetch` or `tickertone prices import`"
        )
    return market.correlate(days, signal=signal, spike=spike)


def forecast(db: Source = None, *, signal: str = "mean", **rows: Unpack[Rows]) -> Forecast:
    """Describe polarity and its trend, and score walk-forward calls against the baselines."""
    _check_signal(signal, ("mean", "z"))
    with _history(db, **rows) as history:
        return market.forecast(_some(history.days()), history.tally(), signal=signal)


@contextmanager
def _history(
    source: Source,
    tickers: Names = (),
    scorers: Names = (),
    scorer: Names = (),
    since: Day = None,
    until: Day = None,
) -> Iterator[History]:
    settings = as_settings(source)
    with open_database(settings.db) as db:
        tickers = as_tickers(tickers, settings, db)
        yield select_history(db, tickers, as_names(scorers, scorer), as_day(since), as_day(until))


def _some(days: pl.DataFrame) -> pl.DataFrame:
    if days.is_empty():
        raise TickertoneError("there is no sentiment between those dates")
    return days


def _check_signal(signal: str, allowed: tuple[str, ...]) -> None:
    """Any other column would be taken, `next_return` among them."""
    if signal not in allowed:
        raise TickertoneError(f"the signal is {' or '.join(allowed)}, not {signal!r}")
