"""Which company a symbol stood for on a given day."""

from collections.abc import Collection, Mapping
from datetime import date

from tickertone.settings.companies import Company
from tickertone.tickers.symbols import canonical


class Renames:
    """Former symbols, and extra cashtags as symbols that are never given up."""

    def __init__(self, companies: Mapping[str, Company]) -> None:
        self._companies = companies
        self.holders: dict[str, list[tuple[date, str]]] = {}
        """Each such symbol's holders, earliest first, with the day on which they gave it up."""
        for ticker, company in companies.items():
            for old in company.former:
                self.holders.setdefault(canonical(old.symbol), []).append((old.until, ticker))
            for symbol in company.cashtags:
                self.holders.setdefault(canonical(symbol), []).append((date.max, ticker))
        for holders in self.holders.values():
            holders.sort()

    def latest(self, symbol: str) -> str:
        """The symbol's last holder, unless another company has taken it since."""
        until, ticker = self.holders.get(symbol, [(date.max, symbol)])[-1]
        holder = self._companies.get(symbol)
        if not holder or until == date.max:
            return ticker
        # What the user says of their own company comes before the SEC's list.
        return ticker if holder.cik and not self._companies[ticker].cik else symbol

    def symbols_of(self, tickers: Collection[str]) -> list[str]:
        """The other symbols that have stood for one of these tickers."""
        return [s for s, holders in self.holders.items() if any(t in tickers for _, t in holders)]

    def on_the_day(self, symbol: str, day: date | None) -> str:
        """The ticker of whoever held the symbol on that day. With no day, its first holder."""
        for until, ticker in self.holders.get(symbol, ()):
            if day is None or day < until:
                return ticker
        return symbol
