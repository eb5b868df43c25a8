"""The companies that are known without any set-up. `scripts/make_companies.py` writes the file."""

from collections.abc import Mapping
from pathlib import Path

import msgspec
from msgspec.structs import replace

from tickertone.settings.companies import Company
from tickertone.tickers.texts import fold

FILE = Path(__file__).with_name("companies.json")


def bundled_companies() -> dict[str, Company]:
    """Return the US-listed companies, and well-known delisted ones, by their latest symbol."""
    return msgspec.json.decode(FILE.read_bytes(), type=dict[str, Company])


def upgraded(recorded: Mapping[str, Company], newer: Mapping[str, Company]) -> dict[str, Company]:
    """Bring recorded companies up to a newer list, without moving or taking over any series.

    A company that has changed its symbol is known by its CIK, and keeps its recorded ticker. A
    ticker that the newer list gives to another company stays with the recorded one.
    """
    companies = dict(recorded)
    by_cik = {company.cik: ticker for ticker, company in recorded.items() if company.cik}
    for symbol, company in newer.items():
        ticker = by_cik.get(company.cik or 0, symbol)
        if (old := recorded.get(ticker)) is None:
            companies[ticker] = company
        elif _same_company(old, company):
            renamed = (symbol,) if symbol != ticker and symbol not in recorded else ()
            companies[ticker] = replace(
                company,
                accounts=tuple(dict.fromkeys(company.accounts + old.accounts)),
                cashtags=tuple(dict.fromkeys(company.cashtags + old.cashtags + renamed)),
                former=tuple(dict.fromkeys(company.former + old.former)),
                exchange=old.exchange,
                yahoo=old.yahoo,
            )
    return companies


def _same_company(old: Company, new: Company) -> bool:
    if old.cik and new.cik:
        return old.cik == new.cik
    return not _first_words(old).isdisjoint(_first_words(new))


def _first_words(company: Company) -> set[bytes]:
    return {word for name in (company.name, *company.all_names) for word in fold(name).split()[:1]}
