"""How to read one cashtag, and the source's own ticker field."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

from tickertone.tickers.symbols import (
    COUNTRIES,
    EXCHANGE_SUFFIXES,
    PREFIXES,
    US_SUFFIXES,
    canonical,
)

LINK = r"://|www\.|\.(?:com|org|net|co|io|ly)/"
LETTER = "[0-9A-Za-z_À-ÖØ-öø-ɏ]"
SUFFIX = "|".join(sorted(EXCHANGE_SUFFIXES))
US_SUFFIX = "|".join(sorted(US_SUFFIXES))
CLASS = r"(?:[._/-][ABC])"
NEXT_SENTENCE = re.compile(r"\.(?=[A-Z][a-z]|(?:as|at|he|is)\b)")  # `$F.To be`, `$f.is up`
SLANG = {"$hit", "$hitty", "$ign", "$ave", "$exy", "$ucks", "$tuff", "$weet", "$uper", "$pend"}

# Anything that may be a cashtag.
CANDIDATE = re.compile(rf"\${{1,3}}[0-9A-Za-z]{LETTER}*(?:[./:&-][0-9A-Za-z]+){{0,3}}")
# A letter before the sign comes along, so that it is refused: HEI$T, S&$T.
IN_TEXT = re.compile(rf"(?:{LETTER}&?)?{CANDIDATE.pattern}")
PREFIX = "|".join(each for each in PREFIXES if " " not in each)
CASHTAG = re.compile(
    rf"""\$+(
        (?:{PREFIX}):[A-Z0-9&]{{1,12}}(?:{CLASS}|[./-](?:UN?|USD[TC]?))?
      | (?:[A-Z][A-Z0-9&]{{0,11}}{CLASS}?|\d{{1,6}}[A-Z]?):(?:{"|".join(COUNTRIES)}|{PREFIX})
      | \d{{1,5}}\.HK | (?:\d{{4,6}}|\d{{3}}[A-Z])\.(?:T|S[HIRSZ]|K[LQS]|TWO?|BO)
      | (?:[A-Z]|\d{{1,3}}[A-Z]{{2}})[A-Z0-9&]{{0,11}}(?:-[A-Z]{{1,6}}|{CLASS}|\.UN)?\.(?:{SUFFIX})
      | \d?[A-Z][A-Z0-9]{{1,9}}(?:\.X|[/-](?:USD[TC]?|BTC|ETH|EUR|GBP))
      | [A-Z]{{3,8}}USD[TC]?
      | [A-Z]{{1,5}}(?:(?:[./-]PR\.?|[/-]P)[A-Z]|[./-](?:W[ST]|UN?))
      | [A-Z]{{1,6}}(?:{CLASS}|_F|\.(?:{US_SUFFIX}))?
    )(?![\w&])""",
    re.VERBOSE,
)
# What would leave a cashtag cut short: an exchange or a series that is not known.
UNREAD = re.compile(r"[.:-](?!I\b)[A-Z]{1,2}\b|-[A-Z]{3,}\b|\.[A-Z]{3}\b")
PROSE = re.compile(r"(?<=[A-Z])[:-](?=[A-Z]?[a-z]{2})(?!usd)")  # `$F:no news`, `$F-up`

FIELD_ITEM = re.compile(r"(?i)\b(?:BRK|BF) [AB]\b|[\w$^.=/&-]+(?:: ?[\w.-]+)?")
# Without `Equity`, only `US` is surely a country: `GME BB` is two symbols.
BLOOMBERG_ITEM = re.compile(r"(?i)(?<=\w) (?:(\w\w) Equity|(US))\b")
FIELD_SYMBOL = re.compile(r"\^?[A-Z0-9][A-Z0-9.=_&-]{0,19}")
MISSING = re.compile(r"(?i:N/A|N\.A\.?|NONE|NULL)|nan|NaN|na")  # NA and NAN are listed.


@lru_cache(maxsize=1 << 16)
def read_cashtag(candidate: str) -> tuple[str | None, str]:
    """Split a candidate into its symbol, if it is a cashtag, and the text that follows it.

    >>> read_cashtag("$brk-b"), read_cashtag("$F.To"), read_cashtag("I$T")
    (('BRK.B', ''), ('F', '.To'), (None, 'I$T'))
    """
    head = NEXT_SENTENCE.split(candidate)[0]
    if head.lstrip("$").partition(":")[0] not in PREFIXES:
        head = PROSE.split(head)[0]
    found = CASHTAG.match(head.upper())
    written = candidate[: found.end()] if found else ""
    if not found or not written.isascii() or written in SLANG or UNREAD.match(head, found.end()):
        return None, candidate
    return canonical(found[1]), candidate[found.end() :]


def read_listed(item: str) -> str | None:
    """Return the symbol for one item of the source's ticker field."""
    symbol = canonical(item)
    return symbol if FIELD_SYMBOL.fullmatch(symbol) and not MISSING.fullmatch(item) else None


@dataclass(frozen=True, eq=False)
class Syntax:
    """How one version of the rules reads symbols."""

    in_text: re.Pattern[str]
    read_cashtag: Callable[[str], tuple[str | None, str]]
    read_listed: Callable[[str], str | None]


SYNTAX = Syntax(IN_TEXT, read_cashtag, read_listed)


@lru_cache(maxsize=1 << 12)
def read_field(field: str, syntax: Syntax) -> list[str]:
    """Return the symbols in the source's own ticker field."""
    if syntax is SYNTAX:
        field = BLOOMBERG_ITEM.sub(r":\1\2", field)
    return [symbol for item in FIELD_ITEM.findall(field) if (symbol := syntax.read_listed(item))]
