"""tickertone from Python. Everything comes back as Polars DataFrames.

`db` is a URL, a SQLite file or a `Settings`. Left out, it comes from `TICKERTONE_DB` or
`tickertone.toml`, as it does for the commands. Expected failures raise `TickertoneError`.
"""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, date, datetime
from typing import Literal, TypedDict, Unpack, get_args

import polars as pl

from tickertone import market
from tickertone.errors import TickertoneError
from tickertone.market import Correlation, Forecast
from tickertone.market.events import SPIKE
from tickertone.market.history import History, select_history
from tickertone.settings import Settings, load_settings
from tickertone.store import open_database
from tickertone.store.companies import load_watchlist

__all__ = [
    "Correlation",
    "Forecast",
    "TickertoneError",
    "correlate",
    "forecast",
    "sentiment_prices",
    "signals",
]

type Source = str | os.PathLike[str] | Settings | None
type Names = str | Sequence[str]
type Day = date | str | None
type Signal = Literal["mean", "z"]


class Rows(TypedDict, total=False):
    """The keywords that narrow what a function reads."""

    tickers: Names
    scorers: Names
    since: Day
    until: Day


def signals(db: Source = None, **rows: Unpack[Rows]) -> pl.DataFrame:
    """Daily sentiment for a backtest: `ticker, scorer, day, known_at, posts, mean, z`.

    A row is made only of posts from before `known_at`, that day's close. It holds no return, and
    a day that has not closed yet has no row.
    """
    with _history(db, **rows) as history:
        return history.signals(datetime.now(UTC))


def sentiment_prices(db: Source = None, **rows: Unpack[Rows]) -> pl.DataFrame:
    """The relation of that name. Its `next_return` is the future: a target, never a feature."""
    with _history(db, **rows) as history:
        return history.days()


def correlate(
    db: Source = None, *, signal: Signal = "mean", spike: float = SPIKE, **rows: Unpack[Rows]
) -> Correlation:
    """Lead and lag against returns, an event study of |z| > `spike`, and a verdict per scorer."""
    _check_signal(signal)
    days = sentiment_prices(db, **rows)
    if days["day_return"].is_null().all():
        raise TickertoneError(
            "there are no prices for the days with sentiment: "
            "run `tickertone prices fetch` or `tickertone prices import`"
        )
    return market.correlate(days, signal=signal, spike=spike)


def forecast(db: Source = None, *, signal: Signal = "mean", **rows: Unpack[Rows]) -> Forecast:
    """Polarity's statistics and trend, and walk-forward calls scored against the baselines."""
    _check_signal(signal)
    with _history(db, **rows) as history:
        return market.forecast(history.days(), history.tally(), signal=signal)


@contextmanager
def _history(
    source: Source, tickers: Names = (), scorers: Names = (), since: Day = None, until: Day = None
) -> Iterator[History]:
    if not isinstance(source, Settings):
        source = load_settings({"db": os.fspath(source)} if source else None)
    with open_database(source.db) as db:
        latest = load_watchlist(source, db).latest
        tickers = [latest(ticker) for ticker in _names(tickers) or source.tickers]
        yield select_history(db, tickers, _names(scorers), _day(since), _day(until))


def _check_signal(signal: str) -> None:
    """Any other column would be taken, `next_return` among them."""
    if signal not in get_args(Signal):
        raise TickertoneError(f"the signal is mean or z, not {signal!r}")


def _names(names: Names) -> list[str]:
    joined = names if isinstance(names, str) else ",".join(names)
    return [name.strip() for name in joined.split(",") if name.strip()]


def _day(day: Day) -> date | None:
    if isinstance(day, datetime):
        return day.date()
    try:
        return date.fromisoformat(day) if isinstance(day, str) else day
    except ValueError:
        raise TickertoneError(f"{day!r} is not a date such as 2024-01-31") from None
