"""Which company a symbol stood for on a given day."""

from collections.abc import Collection, Mapping
from datetime import date

import polars as pl

from tickertone.settings.companies import Company
from tickertone.tickers.symbols import canonical


class Renames:
    """Former symbols, and extra cashtags as symbols that are never given up."""

    def __init__(self, companies: Mapping[str, Company]) -> None:
        self._current = companies.keys()
        self._holders: dict[str, list[tuple[date, str]]] = {}
        for ticker, company in companies.items():
            former = [(each.symbol, each.until) for each in company.former]
            for symbol, until in former + [(each, date.max) for each in company.cashtags]:
                self._holders.setdefault(canonical(symbol), []).append((until, ticker))

    def latest(self, symbol: str) -> str:
        """The symbol's last holder, unless another company has taken it since."""
        until, ticker = max(self._holders.get(symbol, [(date.max, symbol)]))
        return symbol if symbol in self._current and until < date.max else ticker

    def symbols_of(self, tickers: Collection[str]) -> list[str]:
        """The other symbols that have stood for one of these tickers."""
        return [s for s, holders in self._holders.items() if any(t in tickers for _, t in holders)]

    def on_the_day(self, found: pl.DataFrame, times: pl.Series) -> pl.DataFrame:
        """Replace each `symbol` by the ticker of whoever held it at `times[row]`.

        A row with nothing `written` came from a name, and has its company's ticker already.
        """
        old = self._holders.keys() & found["symbol"].unique().to_list()
        if not old:
            return found
        symbol, day = pl.col("symbol"), pl.lit(times).dt.date().fill_null(date.min).gather("row")
        holders = [
            pl.when(symbol == each, day < until, pl.col("written") != "").then(pl.lit(ticker))
            for each in old
            for until, ticker in sorted(self._holders[each])
        ]
        return found.with_columns(symbol=pl.coalesce(*holders, symbol))
