"""Read the SEC's `company_tickers.json` and Nasdaq's `nasdaqlisted.txt` and `otherlisted.txt`."""

import csv
import re

import msgspec

from tickertone.errors import TickertoneError
from tickertone.reading import read_text

# Where the issuer's name ends and Nasdaq's description of the security starts.
SECURITY = re.compile(
    r"(?: - | )(?=(?:New )?(?:Class [A-Z]\b|Common (?:Stock|Shares?|Units)|Ordinary Shares?"
    r"|Capital Stock|American Depos[io]t[ao]ry|Sponsored ADR|Shares of Beneficial))| - "
)
NOT_COMMON_STOCK = re.compile(
    r"(?i)\b(?:warrants?|preferred|notes|debentures|rights?$)|%|^units?\b"
)


class Filer(msgspec.Struct):
    ticker: str
    title: str


def read_directory(path: str) -> list[tuple[str, str]]:
    """The symbol and legal name of each listing, in the file's order."""
    text = read_text(path)
    try:
        listings = _sec(text) if text.lstrip().startswith("{") else _nasdaq(text)
    except (msgspec.DecodeError, csv.Error) as error:
        raise TickertoneError(f"{path} is not a readable symbol directory: {error}") from error
    if not listings:
        raise TickertoneError(
            f"{path} lists no companies: expected the SEC's company_tickers.json, "
            "or Nasdaq's nasdaqlisted.txt or otherlisted.txt"
        )
    return listings


def _sec(text: str) -> list[tuple[str, str]]:
    filers = msgspec.json.decode(text, type=dict[str, Filer])
    return [(each.ticker, each.title) for each in filers.values()]


def _nasdaq(text: str) -> list[tuple[str, str]]:
    """Funds, test issues, warrants and the like are left out. So is the footer: it has no name."""
    listings = []
    for row in csv.DictReader(text.strip().splitlines(), delimiter="|"):
        symbol, name = row.get("Symbol") or row.get("ACT Symbol"), row.get("Security Name")
        if symbol and name and "Y" not in (row.get("Test Issue"), row.get("ETF")):
            parts = SECURITY.split(name, maxsplit=1)
            if not NOT_COMMON_STOCK.search(parts[-1].strip()):
                listings.append((symbol, parts[0]))
    return listings
