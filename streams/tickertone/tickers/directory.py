"""Read any table of symbols and names: the SEC's list, Nasdaq's, or an index's constituents."""

import re
from collections.abc import Iterable
from typing import NamedTuple
from unicodedata import normalize

import polars as pl

from tickertone.errors import TickertoneError
from tickertone.reading import read_table, read_text
from tickertone.reading.formats.layout import simple
from tickertone.reading.text import unescape, without_markup
from tickertone.settings.companies import Company
from tickertone.tickers.cashtags import read_listed
from tickertone.tickers.legal_names import Issuer, companies_of, name_key
from tickertone.tickers.watchlist import Watchlist

# The usual names of each column, best first.
COLUMNS = {
    "symbol": "ticker symbol tickersymbol actsymbol stocksymbol stockticker holdingticker tickers"
    " symbols code epic ric",
    "name": "name companyname company security securityname title issuer issuername holdingname"
    " holding constituent longname shortname stockname description",
    "cik": "cik cikstr",
    "etf": "etf",
    "test": "testissue",
    "asset": "assetclass",
}
USUAL = [name for names in COLUMNS.values() for name in names.split()]

# Where the issuer's name ends and a description of the security starts.
SECURITY = re.compile(
    r"(?i)(?: [-–] | )(?=(?:New )?(?:Cl(?:ass)? [A-Z]\b|Common (?:Stock|Shares?|Units)"
    r"|Ordinary Shares?|Capital Stock|American Depos[io]t[ao]ry|Sponsored ADR"
    r"|Shares of Beneficial))| [-–] "
)
NOT_COMMON_STOCK = re.compile(
    r"(?i)\b(?:warrants?|preferred (?:stock|shares|series)|notes|debentures|rights?$)|%|^units?\b"
)
# A heading, a name or a byte that a plain list of symbols would not have.
TABLE = re.compile(r"(?i:\b(?:ticker|symbol)s?\b)|[A-Z][a-z]{2}|[\0|{]")
LONGEST_NAME = 150


class Listing(NamedTuple):
    symbol: str
    name: str
    cik: int | None = None


def read_directory(path: str) -> list[Listing]:
    """Return a table's companies in its order, without funds, test issues or warrants."""
    columns = _columns(read_table(path, USUAL))
    if not {"symbol", "name"} <= columns.keys():
        raise TickertoneError(
            f"{path} is no table of companies: it needs a column such as Symbol or Ticker, "
            "and one such as Name or Company"
        )
    listings = []
    for row in pl.DataFrame(columns).drop_nulls(["symbol", "name"]).iter_rows(named=True):
        name = normalize("NFC", unescape(without_markup(row["name"]))).replace("\0", "")
        symbol, parts = read_listed(row["symbol"]), SECURITY.split(" ".join(name.split()), 1)
        stock = (row.get("asset") or "equity").lower().startswith("equit")
        flagged = "Y" in (row.get("etf"), row.get("test")) or NOT_COMMON_STOCK.search(parts[-1])
        if symbol and stock and not flagged and name_key(parts[0]):
            listings.append(Listing(symbol, parts[0][:LONGEST_NAME], _cik(row.get("cik") or "")))
    if not listings:
        raise TickertoneError(f"{path} lists no companies")
    return listings


def read_symbols(path: str) -> list[str]:
    """Return the symbols in a table's symbol column, or in a plain list with `#` comments."""
    text = re.sub("#.*", "", read_text(path))
    cells = re.findall(r"[^\s,;\"']+", text)
    if TABLE.search(text):
        columns = _columns(read_table(path, USUAL))
        if "symbol" not in columns:
            raise TickertoneError(f"{path} is no list of symbols, and has no column such as Symbol")
        cells = columns["symbol"].drop_nulls().to_list()
    symbols = [symbol for cell in cells if (symbol := read_listed(cell))]
    if not symbols:
        raise TickertoneError(f"{path} lists no symbols")
    return symbols


def new_companies(listings: Iterable[Listing], known: Watchlist) -> dict[str, Company]:
    """Return a company for each issuer that is not known yet, under the first of its symbols."""
    by_issuer: dict[object, list[Listing]] = {}
    for each in listings:
        by_issuer.setdefault(each.cik or name_key(each.name), []).append(each)
    ciks = {company.cik for company in known.companies.values()} - {None}
    issuers: dict[str, Issuer] = {}
    for first, *others in by_issuer.values():
        tickers = [known.latest(each.symbol) for each in (first, *others)]
        if first.cik not in ciks and known.companies.keys().isdisjoint(tickers):
            issuers.setdefault(tickers[0], Issuer(first.name, first.cik))
    taken = [name for company in known.companies.values() for name in company.all_names]
    return companies_of(issuers, taken)


def _columns(table: pl.DataFrame) -> dict[str, pl.Series]:
    present = {simple(column.name): column for column in reversed(table.get_columns())}
    found = {
        role: [present[name] for name in names.split() if name in present]
        for role, names in COLUMNS.items()
    }
    return {role: columns[0] for role, columns in found.items() if columns}


def _cik(cell: str) -> int | None:
    """Read a CIK, which a spreadsheet may have padded, grouped in thousands or given decimals."""
    digits = re.sub(r"\.0$|[\s,.]", "", cell)
    return int(digits) or None if digits.isdecimal() and len(digits) <= 10 else None
