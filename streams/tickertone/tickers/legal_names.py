"""Turn a directory's legal names into the short names that headlines use.

How much context a name needs follows from how ordinary its words are in English.
"""

import gzip
import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

from tickertone.settings.companies import Company

WORDS_FILE = Path(__file__).with_name("english_words.txt.gz")

NOISE = re.compile(
    r"(?i)\s*\(.*?\)|(?:\s*\\|\s+/|(?<=\w\w)/(?=\w{0,3}(?:/|$))|(?<=\.)/).*|^the\s|[^\w\s&',./!+-]"
)
ENDING = re.compile(
    r"(?i)(?:[\s,&]+(?:and )?(?:inc|incorporated|corp|corporation|ltd|limited|p\.?l\.?c|l\.?l\.?c"
    r"|co|company|companies|cos|holdings?|group|groep|public|pbc|reit|of|adr|tbk|oyj|kgaa|aktiengesellschaft"
    r"|l\.?p|s\.?a|n\.? ?v|ag|se|ab|asa|s\.?p\.?a|a[ /]s|s\.?a\.?b\.? de c\.?v)|[ .]com)\.?$"
)
# A last word that makes a company of ordinary words: "Relay Therapeutics".
TRADE = re.compile(
    r"(?i)therapeutics|pharma\w*|bio\w+|banc\w+|bankshares|laboratories|industries|realty"
    r"|airlines|resorts|brands|enterprises|semiconductor|aerospace|properties|midstream"
)
JOINING = {"of", "and", "&", "de", "the", "for", "del", "in", "at"}
NAMES, AMBIGUOUS, COMMON = "names", "ambiguous_names", "common_names"


class Issuer(NamedTuple):
    name: str
    cik: int | None = None
    small: bool = True


@cache
def english_words() -> frozenset[str]:
    """Everyday words in lower case, names and rare words capitalised, abbreviations in capitals."""
    return frozenset(gzip.decompress(WORDS_FILE.read_bytes()).decode().split())


def companies_of(issuers: Mapping[str, Issuer], taken: Collection[str]) -> dict[str, Company]:
    """Return a company for each issuer. A name not yet `taken` goes to the first with it."""
    legal = {ticker: _tidy(issuer.name, ticker) for ticker, issuer in issuers.items()}
    bare = {ticker: _without_endings(name) for ticker, name in legal.items()}
    claimed = set(map(name_key, taken))
    # "Brookfield" starts many names, and so is none of them.
    starts = Counter[str]()
    for ticker, name in bare.items():
        starts.update({name_key(each): 1 if issuers[ticker].small else 9 for each in _starts(name)})
    whole = set(map(name_key, bare.values()))

    companies = {}
    for ticker, issuer in issuers.items():
        most = 1 if issuer.small else 17  # A well-known company may share them with small ones.
        short = [
            each
            for each in _starts(bare[ticker])
            if starts[name_key(each)] <= most and name_key(each) not in whole
        ]
        kinds = {bare[ticker]: _kind(bare[ticker], issuer.small)}
        kinds |= {each: AMBIGUOUS for each in short if _is_invented(each) and len(each) > 3}
        if bare[ticker].endswith(" Pharmaceuticals"):
            kinds[bare[ticker].removesuffix("ceuticals")] = AMBIGUOUS
        free = {name: kind for name, kind in kinds.items() if name_key(name) not in claimed}
        if not free and name_key(legal[ticker]) not in claimed:
            free[legal[ticker]] = AMBIGUOUS
        claimed.update(map(name_key, free))
        names = {
            field: tuple(name for name, kind in free.items() if kind == field)
            for field in (NAMES, AMBIGUOUS, COMMON)
        }
        companies[ticker] = Company(
            names=names[NAMES],
            ambiguous_names=names[AMBIGUOUS],
            common_names=names[COMMON],
            name=legal[ticker],
            cik=issuer.cik,
            distinct_symbol=len(ticker) > 2 and not _in_dictionary(ticker),
            small=issuer.small,
        )
    return companies


def name_key(name: str) -> str:
    """Return what two spellings of one name have in common."""
    return re.sub(r"\W", "", name.lower())


def _kind(name: str, small: bool) -> str:
    words = name.split()
    if _is_invented(name):
        if len(name) <= 3:
            return COMMON if small else AMBIGUOUS
        return AMBIGUOUS if small or len(name) == 4 else NAMES
    if len(words) == 1:
        return COMMON if small or name.lower() in english_words() else AMBIGUOUS
    return COMMON if small and len(words) == 2 and not TRADE.fullmatch(words[-1]) else AMBIGUOUS


def _is_invented(name: str) -> bool:
    """Say whether the name holds a word that no dictionary has."""
    words = re.findall(r"[^\W_]+", name)
    return any(len(word) > 2 and not word.isdigit() and not _in_dictionary(word) for word in words)


def _in_dictionary(word: str) -> bool:
    return not english_words().isdisjoint((word.lower(), word.capitalize(), word.upper()))


def _starts(name: str) -> Iterator[str]:
    """Yield the first word or two of a longer name."""
    words = name.split()
    for count in range(1, min(len(words), 3)):
        if words[count - 1].lower() not in JOINING:
            yield " ".join(words[:count]).rstrip(",")


def _tidy(title: str, ticker: str) -> str:
    """Drop the SEC's notes from a name, and its capitals from all but initials.

    >>> _tidy("KLA INSTRUMENTS CORP /DE/", "KLAC"), _tidy("eBay Inc.", "EBAY")
    ('KLA Instruments Corp', 'eBay Inc')
    """

    def recase(word: str) -> str:
        initials = word == ticker or (len(word) <= 3 and word not in ("CO", "INC", "LTD", "PLC"))
        if word.lower() in JOINING:
            return word.lower()
        return word if initials and word.lower() not in english_words() else word.capitalize()

    name = " ".join(NOISE.sub("", title.replace("’", "'")).split()).strip(".,/ ")
    return re.sub(r"\b[A-Z][A-Z']+\b", lambda found: recase(found[0]), name)


def _without_endings(name: str) -> str:
    """Drop the legal form and words such as "Holdings".

    >>> _without_endings("Sany Heavy Industries Co., Ltd")
    'Sany Heavy Industries'
    """
    while (shorter := ENDING.sub("", name)) not in (name, ""):
        name = shorter
    return name
