"""Import files of prices."""

import re
from collections.abc import Iterator, Sequence
from pathlib import PurePath

from tickertone.errors import TickertoneError
from tickertone.prices.bars import Bars
from tickertone.prices.chart import read_chart
from tickertone.prices.layouts import SYMBOL
from tickertone.prices.ledger import Ledger, Outcome
from tickertone.prices.tables import Faults, read_price_table
from tickertone.reading.streams import as_utf8, without_secrets
from tickertone.reading.text import MAX_FILE_BYTES, opened
from tickertone.settings.reading import ReadingSettings

EXTENSIONS = re.compile(r"(?i)(\.(csv|tsv|txt|json|gz|bz2|xz|zst|zip))+$")
STOOQ_NAME = re.compile(r"(?:^|_)([a-z-]+)_us_d$")
# In lower case a longer name, such as "prices", is more likely a word.
SHORT_NAME = re.compile(r"(?i)(?!data$|stock$|price$|daily$)[a-z0-9]{1,5}([-._][a-z]{1,3})?")


def import_files(
    ledger: Ledger, paths: Sequence[str], ticker: str | None, settings: ReadingSettings
) -> Iterator[Outcome]:
    """Store each file in turn. One that is refused does not stop the rest."""
    for path in paths:
        origin = without_secrets(path) if "://" in path else path
        try:
            found, faults = _read(path, settings)
            if faults:
                cause = f"{len(faults):,} row(s) could not be read in full; {faults[min(faults)]}"
                yield Outcome(origin, error=cause)
            elif not found:
                raise TickertoneError("there are no rows of prices")
            named = _with_symbols(ledger, found, ticker, origin)
        except TickertoneError as error:
            yield Outcome(origin, error=str(error).removeprefix(f"{path}: "))
        else:
            yield from (ledger.store(origin, symbol, bars) for symbol, bars in named)


def _read(path: str, settings: ReadingSettings) -> tuple[list[Bars], Faults]:
    with opened(path) as part:
        part = as_utf8(part)
        if part.head().lstrip().startswith((b"{", b"[")):
            return read_chart(part.read_all(MAX_FILE_BYTES)), {}
        if part.head().startswith(b"PAR1") or b"\0" in part.head():
            raise ValueError("not text: give CSV, or a reply of Yahoo's chart API")
        return read_price_table(part, settings)


def _with_symbols(
    ledger: Ledger, found: list[Bars], ticker: str | None, origin: str
) -> list[tuple[str, Bars]]:
    """`ticker` names a file's only series, or picks one out of several."""
    if len(found) == 1:
        return [(ticker or found[0].symbol or ticker_in_name(origin), found[0])]
    if not all(bars.symbol for bars in found):
        raise TickertoneError("some rows have a ticker and some have none")
    named = [(str(bars.symbol), bars) for bars in found]
    if ticker and found:
        named = [each for each in named if ledger.latest(each[0]) == ledger.latest(ticker)]
        if not named:
            raise TickertoneError(f"it holds several tickers, and {ticker} is not one of them")
    return named


def ticker_in_name(path: str) -> str:
    """The file's name, or else the one word of it that is in capitals.

    >>> [ticker_in_name(name) for name in ("BRK-B.csv.gz", "daily_IBM (1).csv", "aapl_us_d.csv")]
    ['BRK-B', 'IBM', 'aapl']
    """
    stem = EXTENSIONS.sub("", PurePath(path).name)
    if stooq := STOOQ_NAME.search(stem):
        return stooq[1]
    words = [
        word for word in re.split(r"[_\s()]+", stem) if SYMBOL.fullmatch(word) and word.isupper()
    ]
    if len(words) == 1:
        return words[0]
    if SHORT_NAME.fullmatch(stem):
        return stem
    raise TickertoneError("neither the file nor its name gives the ticker: add --ticker")
