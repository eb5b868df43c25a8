"""Rewrite the bundled companies from the SEC's list and the corrections in `companies.toml`.

    python scripts/make_companies.py company_tickers.json [--scowl /usr/share/dict/scowl]

The SEC publishes the list at https://www.sec.gov/files/company_tickers.json, largest company first.
`--scowl` also rewrites the English word list, from Debian's `scowl` package.
"""

import argparse
import gzip
import re
import tomllib
from pathlib import Path

import msgspec

from tickertone.settings.companies import Company
from tickertone.tickers.bundled import FILE
from tickertone.tickers.directory import read_directory
from tickertone.tickers.legal_names import WORDS_FILE, Issuer, companies_of

WELL_KNOWN = 1500
"""So many of the largest issuers are not `small`, unless they trade over the counter."""
COMMON_STOCK = re.compile(r"[A-Z]{1,4}(?:\.[ABC])?|[A-Z]{4}[^RUW]")
OVER_THE_COUNTER = re.compile(r"[A-Z]{4}[FY]")
NOT_OPERATING = re.compile(
    r"(?i)\b(?:ET[FNP]s?|funds?|acquisition|acquisitions|merger|SPAC|municipal|muni|portfolio"
    r"|iShares|SPDR|ProShares|CurrencyShares|Grayscale|Nuveen|Gabelli|STRATS|CorTS)\b"
    r"|\b(?:income|term|bond|dividend|opportunit\w+|gold|silver|bitcoin|ethereum|yield|rate) trust"
    r"|Sprott Physical|Trust Series|Commodities Trust"
    r"|\b(?:BlackRock|Eaton Vance|Invesco|PIMCO|MFS|Putnam|abrdn|Royce) .*\b(?:trust|income)"
    r"|\b(?:capital|investment|holdings|partners)(?: corp\.?)? [IVX]{1,4}\b"
)
FIELDS = ("names", "ambiguous_names", "common_names")


def write_words(scowl: Path) -> None:
    """SCOWL's sizes run from 10, the commonest words, to 95."""

    def read(kinds: str, sizes: range) -> set[str]:
        files = [
            scowl / f"{spelling}-{kind}.{size}"
            for spelling in ("english", "american", "british")
            for kind in kinds.split()
            for size in sizes
        ]
        found = (file.read_text().split() for file in files if file.exists())
        return {word for words in found for word in words if word.isalpha() and word.isascii()}

    words = read("words", range(51))
    names = read("words", range(51, 61)) | read("upper proper-names", range(71))
    words |= {each.capitalize() for each in names if each.lower() not in words}
    words |= {each.upper() for each in read("abbreviations", range(71))}
    WORDS_FILE.write_bytes(gzip.compress("\n".join(sorted(words)).encode(), mtime=0))


def issuers(path: str, corrected: set[str]) -> dict[str, Issuer]:
    """Each operating company, under the symbol that the corrections use or else its first."""
    listings: dict[int | None, list] = {}
    for each in read_directory(path):
        listings.setdefault(each.cik, []).append(each)
    found = {}
    for rank, (cik, lines) in enumerate(listings.items()):
        symbols = [each.symbol for each in lines if COMMON_STOCK.fullmatch(each.symbol)]
        symbols.sort(key=lambda each: (each not in corrected, bool(OVER_THE_COUNTER.match(each))))
        if symbols and (symbols[0] in corrected or not NOT_OPERATING.search(lines[0].name)):
            small = rank >= WELL_KNOWN or bool(OVER_THE_COUNTER.match(symbols[0]))
            found[symbols[0]] = Issuer(lines[0].name, cik, small and symbols[0] not in corrected)
    return found


def make_companies(path: str) -> dict[str, Company]:
    corrections = tomllib.loads(Path(__file__).with_name("companies.toml").read_text("utf-8"))
    entries = corrections["companies"]
    taken = [name for entry in entries.values() for each in FIELDS for name in entry.get(each, ())]
    listed = companies_of(issuers(path, set(entries)), taken + corrections["not_names"])
    companies = {ticker: msgspec.to_builtins(company) for ticker, company in listed.items()}
    for ticker, entry in entries.items():
        generated = companies.get(ticker, {"distinct_symbol": len(ticker) > 3})
        replaced = FIELDS if entry.keys() & FIELDS else ()
        companies[ticker] = {k: v for k, v in generated.items() if k not in replaced} | entry
    for ticker in corrections["brokers"].split():
        companies[ticker]["broker"] = True
    for key, distinct in ("distinct_symbols", True), ("ordinary_symbols", False):
        for ticker in corrections[key].split():
            if distinct or ticker in companies:
                companies.setdefault(ticker, {})["distinct_symbol"] = distinct
    return msgspec.convert(companies, dict[str, Company])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file")
    parser.add_argument("--scowl", type=Path)
    arguments = parser.parse_args()
    if arguments.scowl:
        write_words(arguments.scowl)
    companies = make_companies(arguments.file)
    lines = (msgspec.json.encode({each: companies[each]})[1:-1] for each in sorted(companies))
    FILE.write_bytes(b"{\n%s\n}\n" % b",\n".join(lines))
    print(f"{len(companies):,} companies in {FILE.stat().st_size:,} bytes")


if __name__ == "__main__":
    main()
