"""Find the date, and each ticker's prices, among a table's columns."""

import re
from dataclasses import dataclass

from tickertone.reading.formats.layout import simple

# The names that each column goes by, best first.
NAMES = {
    "day": [
        *("date", "tradedate", "tradingdate", "opentime", "timeopen", "timestamp", "datetime"),
        *("snappedat", "day", "time", "unix", "dates"),
    ],
    "symbol": ["ticker", "symbol"],
    "open": ["open", "openprice"],
    "high": ["high", "highprice"],
    "low": ["low", "lowprice"],
    "close": [
        *("close", "closelast", "closeprice", "closingprice", "price", "last", "lastprice"),
        "pxlast",
    ],
    "adj_close": ["adjclose", "adjustedclose", "closeadj", "adjusted"],
    "volume": ["volume", "vol", "totalvolume", "volumefrom", "pxvolume"],
    "split": ["stocksplits", "splitcoefficient", "splitfactor"],
}
MONTH_FIRST = {"closelast", "vol"}  # Headings peculiar to Nasdaq.com and Investing.com.
KLINES = ("open_time", "open", "high", "low", "close", "volume")  # Binance writes no header.
SYMBOL = re.compile(r"[$^]?[A-Z0-9][A-Z0-9&]{0,11}([-._/=:][A-Z0-9]{1,5}){0,2}")


@dataclass(frozen=True)
class Layout:
    """Positions in a row. `fields` is keyed by the symbol that heads those columns, if any does."""

    day: int
    symbol: int | None
    fields: dict[str | None, dict[str, int]]
    clock: int | None = None
    snapshots: bool = False
    """Each price is that of a moment, as CoinGecko's are, so midnight's closes the day before."""


def find_layout(header: tuple[str, ...], top: list[list[str]]) -> Layout:
    """`top` is the first rows under the header. Raises ValueError, naming what is missing."""
    if not any(header) and len(header) == 12:
        header = KLINES
    # A coin's volume is named after the coin, and comes before the volume in money.
    names = [simple(re.sub(r"^Volume [A-Z0-9]+$", "volume", name)) for name in header]
    if top and _is_ticker_row(top):
        groups: dict[str | None, list[int]] = {}
        for position, heading in enumerate(top[0][1:], 1):
            groups.setdefault(heading, []).append(position)
        fields = {symbol: _find(names, own) for symbol, own in groups.items() if symbol}
        if fields and all(map(_has_close, fields.values())):
            return Layout(0, None, dict(fields.items()))
    found = _find(names, list(range(len(names))))
    day, symbol = found.pop("day", 0 if names[:1] == [""] else None), found.pop("symbol", None)
    columns = ", ".join(header if any(header) or not top else top[0])[:150]
    if day is None:
        kind = "no date column" + (", as in a directory of symbols" if symbol is not None else "")
        raise ValueError(f"{kind}; it begins: {columns}" if columns else "the file is empty")
    if _has_close(found):
        clock = names.index("time") if "time" in names and names[day] != "time" else None
        return Layout(day, symbol, {None: found}, clock, names[day] == "snappedat")
    others = {name: position for position, name in enumerate(header) if name and position != day}
    # LOW is a ticker; OPEN, HIGH and LOW together are not.
    if others and all(map(SYMBOL.fullmatch, others)) and len(found) < 2 and symbol is None:
        return Layout(day, None, {name: {"close": position} for name, position in others.items()})
    raise ValueError(f"no column named Close or Adj Close among {columns}")


def _is_ticker_row(top: list[list[str]]) -> bool:
    """yfinance writes `Ticker,AAPL,AAPL` and `Date,,` under the header, or left `Ticker` out."""
    return simple(top[0][0]) == "ticker" or (top[1:] != [] and simple("".join(top[1])) == "date")


def _find(names: list[str], positions: list[int]) -> dict[str, int]:
    found = {}
    for field, choices in NAMES.items():
        matches = [[at for at in positions if names[at] == choice] for choice in choices]
        if best := next(filter(None, matches), None):
            if len(best) > 1 and field in ("close", "adj_close"):
                raise ValueError(f"{len(best)} columns are named {names[best[0]]}: keep one")
            found[field] = best[0]
    return found


def _has_close(fields: dict[str, int]) -> bool:
    return "close" in fields or "adj_close" in fields
