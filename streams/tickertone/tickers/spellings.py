"""The ways of writing a company's name or symbol."""

from collections.abc import Collection, Iterator, Mapping

from msgspec import Struct

from tickertone.settings.companies import Company
from tickertone.tickers.texts import fold

VARIANTS = {" & ": (" and ", "&"), "-": (" ", ""), ",": ("",), ".": ("",), "'": ("’", "")}
LEGAL_FORMS = (" inc", " corp", " corporation", " incorporated", " co", " ltd", " plc", " llc")
NAME, AMBIGUOUS, COMMON, SYMBOL, EXCHANGE = range(5)

Claim = tuple[str, int, str, str]
"""A lower-case spelling, its kind, the ticker that it may mean, and the name that it spells."""


class Name(Struct, gc=False):
    """A company's claim on one spelling, with what is needed to judge it. Its bytes are folded."""

    ticker: str
    company: Company
    kind: int
    written: str
    initials: bool
    """Whether every letter must be a capital, as in UPS."""
    context: frozenset[bytes]
    exceptions: list[tuple[bytes, bytes]]
    """What comes before and after it in each of the company's `not_names`."""
    doubts: frozenset[bytes]
    """The word next to it in each exception. Most names are next to none, which is quick to see."""


def spellings(name: str) -> Collection[str]:
    """Return the lower-case ways in which people write a name.

    >>> sorted(spellings("Coca-Cola"))
    ['coca cola', 'coca-cola', 'cocacola']
    """
    name = " ".join(name.lower().split())
    if name.replace(" ", "").isalnum():
        return (name,)
    name = name.replace("’", "'").removesuffix(".")
    forms = {name}
    for old, new in VARIANTS.items():
        if old in name:
            forms |= {form.replace(old, each) for form in forms for each in new}
    return forms | {form.replace("&", "&amp;") for form in forms} if "&" in name else forms


def name_claims(companies: Mapping[str, Company]) -> Iterator[Claim]:
    """Yield each spelling of each company's names."""
    for ticker, company in companies.items():
        for written in company.names:
            for form in spellings(written):
                yield form, NAME, ticker, written
                if " " in form and not form.endswith(LEGAL_FORMS):  # Z Inc is not zinc.
                    yield form.replace(" ", ""), NAME, ticker, written  # As in #HomeDepot.
        for kind, names in (AMBIGUOUS, company.ambiguous_names), (COMMON, company.common_names):
            for written in names:
                for form in spellings(written):
                    yield form, kind, ticker, written


def name_of(claim: Claim, company: Company) -> Name:
    """Work out what is needed to judge a claim."""
    spelling, kind, ticker, written = claim
    word = b" %s " % fold(spelling)
    phrases = [b" %s " % fold(form) for each in company.not_names for form in spellings(each)]
    sides = [phrase.partition(word) for phrase in phrases if word in phrase]
    return Name(
        ticker,
        company,
        kind,
        written,
        initials=len(written) <= 3 and written.isupper(),
        context=frozenset(map(fold, (f"${ticker}", *company.context))),
        exceptions=[(left + b" ", b" " + right) for left, _, right in sides if left or right],
        doubts=frozenset(
            left.rpartition(b" ")[2] if left else right.partition(b" ")[0]
            for left, _, right in sides
            if left or right
        ),
    )
