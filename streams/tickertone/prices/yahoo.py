"""Fetch daily prices from Yahoo, through yfinance."""

import logging
import re
from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from typing import Any

import polars as pl

from tickertone.calendars import ROUND_THE_CLOCK, exchange_of
from tickertone.errors import TickertoneError
from tickertone.prices.bars import Bars
from tickertone.prices.layouts import NAMES
from tickertone.prices.ledger import Ledger, Outcome
from tickertone.reading.formats.layout import simple

ORIGIN = "Yahoo"
DEFAULT_HISTORY = timedelta(days=5 * 365)
LEAD_IN = timedelta(days=14)  # So that the first post has the returns of the week before it.
FOLLOWED = """SELECT ticker FROM sentiment WHERE resolution = '1d'
GROUP BY ticker HAVING count(DISTINCT bucket) >= 30"""
FIRST_DAYS = """SELECT (SELECT min(day) FROM prices WHERE ticker = :ticker),
(SELECT min(day) FROM mentions WHERE ticker = :ticker)"""


def fetch_prices(ledger: Ledger, tickers: Sequence[str], since: date | None) -> Iterator[Outcome]:
    """Ask for one ticker at a time. A failure costs only that ticker; a rate limit, the round."""
    yfinance = _yfinance()
    wanted = list(dict.fromkeys(map(ledger.latest, tickers))) or _followed(ledger)
    for done, ticker in enumerate(wanted):
        start = since or _start(ledger, ticker)
        try:
            history = yfinance.Ticker(yahoo_symbol(ticker)).history(start=start, auto_adjust=False)
        except yfinance.exceptions.YFRateLimitError:
            left = len(wanted) - done
            yield Outcome(ORIGIN, ticker, error=f"too many requests; {left} left to try later")
            return
        except Exception as error:  # Its parsing of a strange reply can raise anything.
            cause = str(error).partition("\n")[0] or type(error).__name__
            yield Outcome(ORIGIN, ticker, error=cause)
        else:
            yield ledger.store(ORIGIN, ticker, _bars(history))


def yahoo_symbol(ticker: str) -> str:
    """Yahoo keeps the dot for exchanges, and knows coins only in pairs.

    >>> [yahoo_symbol(ticker) for ticker in ("BRK.B", "BT.A.L", "SHOP.TO", "BTC", "BTC-USD")]
    ['BRK-B', 'BT-A.L', 'SHOP.TO', 'BTC-USD', 'BTC-USD']
    """
    if exchange_of(ticker) == ROUND_THE_CLOCK and "-" not in ticker:
        return f"{ticker}-USD"
    return re.sub(r"\.(?=[ABC]$|\w+\.)", "-", ticker)


def _yfinance() -> Any:
    try:
        import yfinance
    except ImportError:
        raise TickertoneError(
            'fetching prices needs yfinance: run pip install ".[yahoo]" in the tickertone folder'
        ) from None
    yfinance.config.debug.hide_exceptions = False
    logging.getLogger("yfinance").setLevel(logging.CRITICAL)  # Each failure is reported once.
    return yfinance


def _followed(ledger: Ledger) -> list[str]:
    """The watchlist, and any other cashtag with enough days of posts to analyse."""
    with ledger.db.read() as tx:
        posted = tx.query(FOLLOWED, {"ticker": pl.String})["ticker"]
    return sorted({*ledger.watchlist.companies, *posted})


def _start(ledger: Ledger, ticker: str) -> date:
    """All of the history is one request, and asking again keeps old closes in step with splits."""
    with ledger.db.read() as tx:
        priced, posted = tx.query(FIRST_DAYS, {"a": pl.Date, "b": pl.Date}, ticker=ticker).row(0)
    known = [day for day in (priced, posted and posted - LEAD_IN) if day]
    return min(known, default=date.today() - DEFAULT_HISTORY)


def _bars(history: Any) -> Bars:
    """From pandas, whose index is in the exchange's own zone."""
    fields = {name: field for field, names in NAMES.items() for name in names}
    columns = {
        fields[simple(name)]: history[name].to_numpy(float)
        for name in history.columns
        if simple(name) in fields
    }
    days = pl.Series([moment.date() for moment in history.index], dtype=pl.Date)
    return Bars(None, pl.DataFrame({"day": days, **columns}))
