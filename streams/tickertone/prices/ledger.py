"""Add bars to the prices that are stored."""

from dataclasses import dataclass, field
from datetime import UTC, date, datetime

import polars as pl

from tickertone.calendars import exchange_of
from tickertone.errors import TickertoneError
from tickertone.prices.adjusting import adjust, splice
from tickertone.prices.bars import Bars, daily_closes
from tickertone.prices.layouts import SYMBOL
from tickertone.settings import Settings
from tickertone.settings.companies import Company
from tickertone.store import Database
from tickertone.store.companies import load_watchlist
from tickertone.store.prices import ticker_prices, write_prices


@dataclass(frozen=True)
class Outcome:
    """What became of one ticker's prices from one source."""

    origin: str
    ticker: str | None = None
    days: int = 0
    first_day: date | None = None
    last_day: date | None = None
    notes: list[str] = field(default_factory=list)
    error: str | None = None


class Ledger:
    def __init__(self, db: Database, settings: Settings) -> None:
        self.db = db
        self.watchlist = load_watchlist(settings, db)
        self.latest = self.watchlist.latest

    def store(self, origin: str, symbol: str, bars: Bars) -> Outcome:
        """Store the finished days under the symbol's latest ticker, in one transaction."""
        ticker = self.latest(symbol)
        if not SYMBOL.fullmatch(ticker):
            return Outcome(origin, error=f"{symbol[:40]!r} is not a ticker")
        exchange = self.watchlist.companies.get(ticker, Company()).exchange or exchange_of(ticker)
        try:
            rows, unfinished = daily_closes(bars, exchange, datetime.now(UTC))
        except TickertoneError as error:
            return Outcome(origin, ticker, error=str(error))
        if rows.is_empty():
            return Outcome(origin, ticker, notes=unfinished)
        close_only = rows["adj_close"].is_null().all()
        rows, splits = adjust(rows, close_only=close_only)
        with self.db.write() as tx:
            stored = ticker_prices(tx, ticker)
            spliced, seams = splice(stored.drop("ticker"), rows, close_only=close_only)
            changed = spliced.with_columns(ticker=pl.lit(ticker)).join(
                stored, on=stored.columns, how="anti", nulls_equal=True
            )
            write_prices(tx, changed)
        days = rows["day"]
        return Outcome(origin, ticker, len(days), days[0], days[-1], unfinished + splits + seams)
