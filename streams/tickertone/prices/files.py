"""Import files or frames of prices."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import PurePath

import msgspec
import polars as pl

from tickertone.errors import TickertoneError
from tickertone.prices.bars import Bars
from tickertone.prices.chart import read_chart
from tickertone.prices.layouts import NAMES, SYMBOL
from tickertone.prices.ledger import Ledger, Outcome
from tickertone.prices.tables import Faults, read_price_table
from tickertone.reading import Chunk, Input, Problem, read_files
from tickertone.reading.small_tables import whole_table
from tickertone.reading.streams import Part
from tickertone.reading.tables import Table, unique_names
from tickertone.settings.reading import ReadingSettings

COLUMNS = list(chain(*NAMES.values()))
EXTENSIONS = re.compile(r"(?i)(\.(csv|tsv|txt|jsonl?|parquet|xlsx?|ods|gz|bz2|xz|zst|zip))+$")
# As Stooq, CoinGecko and Binance name their files.
SITE_NAME = re.compile(
    r"(?:^|_)([a-z-]+)_us_d$|^([a-z0-9]+-[a-z]{3})-max\b|^([A-Z0-9]{5,})-\d+[mhdw]\b"
)
# In lower case a longer name, such as "prices", is more likely a word.
SHORT_NAME = re.compile(
    r"(?i)(?!data$|stock$|price$|daily$|stdin$|part\W)[a-z0-9]{1,5}([-._][a-z]{1,3})?"
)


class MarketChart(msgspec.Struct):
    """A reply of CoinGecko's API: pairs of a time and a value."""

    prices: list[tuple[int, float | None]]
    total_volumes: list[tuple[int, float | None]] = []


class DailySeries(msgspec.Struct):
    """A reply of Alpha Vantage's API: each day's prices, under names such as `4. close`."""

    about: dict[str, str] = msgspec.field(name="Meta Data")
    days: dict[str, dict[str, str]] = msgspec.field(name="Time Series (Daily)")


def import_files(
    ledger: Ledger, inputs: Sequence[Input], ticker: str | None, settings: ReadingSettings
) -> Iterator[Outcome]:
    """Store each file or frame in turn. One that is refused does not stop the rest."""

    def read(part: Part, chunks: Iterator[Chunk]) -> Iterator[Outcome | tuple[str, str, Bars]]:
        found, faults = _read(list(chunks), settings.date_order)
        if faults:
            cause = f"{len(faults):,} row(s) could not be read in full; {faults[min(faults)]}"
            yield Outcome(part.origin, error=cause)
        elif not found:
            raise TickertoneError("there are no rows of prices")
        for symbol, bars in _with_symbols(ledger, found, ticker, part.name):
            yield part.origin, symbol, bars

    for each in read_files(inputs, COLUMNS, settings, read):
        if isinstance(each, Problem):
            yield Outcome(each.origin, error=each.message)
        else:
            yield each if isinstance(each, Outcome) else ledger.store(*each)


def _read(chunks: list[Chunk], date_order: str | None) -> tuple[list[Bars], Faults]:
    if not chunks:
        raise ValueError("the file is empty")
    if not isinstance(chunks[0].lines, Table):
        data = b"".join(line for chunk in chunks for line in chunk.lines)
        if re.match(rb'\s*\{\s*"chart"', data):
            return read_chart(data), {}
        if table := _coin_reply(data) or _alpha_vantage_reply(data):
            return read_price_table(table, list(range(1, len(table) + 1)), date_order)
    table, numbers = whole_table(chunks, COLUMNS)
    if table.faults and len(table.faults) == len(numbers) and table.raw is None:
        raise ValueError(f"no rows of prices: {table.faults[0]}")
    return read_price_table(table, numbers, date_order)


def _coin_reply(data: bytes) -> Table | None:
    """Read a reply of CoinGecko's or Binance's API, whose rows are lists without names."""
    try:
        reply = msgspec.json.decode(data, type=MarketChart | list[list[str | int | float | None]])
    except ValueError, RecursionError:
        return None
    header: tuple[str, ...] = ("snapped_at", "price", "total_volume")
    if isinstance(reply, MarketChart):
        volumes = dict(reply.total_volumes)
        reply = [[at, price, volumes.get(at)] for at, price in reply.prices]
    else:
        header = ("",) * 12
    if not reply or any(len(row) != len(header) for row in reply):
        return None
    rows = [[None if cell is None else str(cell) for cell in row] for row in reply]
    schema = dict.fromkeys(unique_names(header), pl.String)
    return Table(header, pl.DataFrame(rows, schema, orient="row"))


def _alpha_vantage_reply(data: bytes) -> Table | None:
    try:
        reply = msgspec.json.decode(data, type=DailySeries)
    except ValueError, RecursionError:
        return None
    cells = pl.DataFrame(
        {"date": day, "symbol": reply.about.get("2. Symbol", "")}
        | {name.partition(" ")[2]: cell for name, cell in prices.items()}
        for day, prices in reply.days.items()
    )
    return Table(tuple(cells.columns), cells)


def _with_symbols(
    ledger: Ledger, found: list[Bars], ticker: str | None, name: str
) -> list[tuple[str, Bars]]:
    """`ticker` names a file's only series, or picks one out of several."""
    if len(found) == 1:
        return [(ticker or found[0].symbol or ticker_in_name(name), found[0])]
    if not all(bars.symbol for bars in found):
        raise TickertoneError("some rows have a ticker and some have none")
    named = [(str(bars.symbol), bars) for bars in found]
    if ticker and found:
        named = [each for each in named if ledger.latest(each[0]) == ledger.latest(ticker)]
        if not named:
            raise TickertoneError(f"it holds several tickers, and {ticker} is not one of them")
    return named


def ticker_in_name(path: str) -> str:
    """Return the file's name, or else the one word of it that is in capitals.

    >>> [ticker_in_name(name) for name in ("BRK-B.csv.gz", "daily_IBM (1).csv", "aapl_us_d.csv")]
    ['BRK-B', 'IBM', 'aapl']
    """
    stem = EXTENSIONS.sub("", PurePath(path).name)
    if site := SITE_NAME.search(stem):
        return "".join(site.groups(""))
    words = [
        word for word in re.split(r"[_\s()]+", stem) if SYMBOL.fullmatch(word) and word.isupper()
    ]
    if len(words) == 1:
        return words[0]
    if SHORT_NAME.fullmatch(stem):
        return stem
    raise TickertoneError("neither the file nor its name gives the ticker: add --ticker")
