"""Read the SEC's `company_tickers.json` and Nasdaq's `nasdaqlisted.txt` and `otherlisted.txt`."""

import re

import msgspec

from tickertone.errors import TickertoneError
from tickertone.reading.formats.layout import simple
from tickertone.reading.streams import Part, as_utf8
from tickertone.reading.tables import open_table
from tickertone.reading.text import MAX_FILE_BYTES, encoding_of, opened

COLUMNS = ["Symbol", "ACT Symbol", "Security Name", "Test Issue", "ETF"]

# Where the issuer's name ends and Nasdaq's description of the security starts.
SECURITY = re.compile(
    r"(?: [-–] | )(?=(?:New )?(?:Class [A-Z]\b|Common (?:Stock|Shares?|Units)|Ordinary Shares?"
    r"|Capital Stock|American Depos[io]t[ao]ry|Sponsored ADR|Shares of Beneficial))| [-–] "
)
NOT_COMMON_STOCK = re.compile(
    r"(?i)\b(?:warrants?|preferred|notes|debentures|rights?$)|%|^units?\b"
)


class Filer(msgspec.Struct):
    ticker: str
    title: str


def read_directory(path: str) -> list[tuple[str, str]]:
    """The symbol and legal name of each listing, in the file's order."""
    with opened(path) as part:
        part = as_utf8(part)
        listings = _sec(part) if part.head().lstrip().startswith(b"{") else _nasdaq(part)
    if not listings:
        raise TickertoneError(
            f"{path} lists no companies: expected the SEC's company_tickers.json, "
            "or Nasdaq's nasdaqlisted.txt or otherlisted.txt"
        )
    return listings


def _sec(part: Part) -> list[tuple[str, str]]:
    data = part.read_all(MAX_FILE_BYTES)
    try:
        filers = msgspec.json.decode(data.decode(encoding_of(data)), type=dict[str, Filer])
    except msgspec.DecodeError as error:
        raise ValueError(f"not the SEC's company_tickers.json: {error}") from error
    return [(each.ticker, each.title) for each in filers.values()]


def _nasdaq(part: Part) -> list[tuple[str, str]]:
    """Funds, test issues, warrants and the like are left out. So is the footer: it has no name."""
    table, listings = open_table(part, COLUMNS), []
    header = list(map(simple, table.header))
    for cells in table.rows:
        if isinstance(cells, str):
            raise ValueError(cells)
        row = {name: " ".join(cell.split()) for name, cell in zip(header, cells, strict=False)}
        symbol, act_symbol, name, *flags = (row.get(simple(column)) for column in COLUMNS)
        if (symbol := symbol or act_symbol) and name and "Y" not in flags:
            parts = SECURITY.split(name, maxsplit=1)
            if not NOT_COMMON_STOCK.search(parts[-1].strip()):
                listings.append((symbol, parts[0]))
    return listings
