"""Version 1 of the matching rules, which a database keeps until `tickertone tickers upgrade`.

Nothing here may change: replaying a post into such a database must give what it first gave.
"""

import re
from functools import lru_cache

from tickertone.tickers.cashtags import (
    CLASS,
    FIELD_SYMBOL,
    LETTER,
    NEXT_SENTENCE,
    SLANG,
    SUFFIX,
    US_SUFFIX,
    Syntax,
)
from tickertone.tickers.context import HAS_SYMBOLS, Hit
from tickertone.tickers.spellings import AMBIGUOUS, NAME, Name
from tickertone.tickers.symbols import EXCHANGES, plain_symbol

IN_TEXT = re.compile(
    rf"{LETTER}?\${{1,3}}(?:[A-Za-z]|[0-9]{{4,6}}\.[A-Z]){LETTER}*"
    r"(?:[./-][A-Za-z][0-9A-Za-z]*){0,2}"
)
CASHTAG = re.compile(
    rf"""\$+(
        [A-Z0-9]{{1,12}}{CLASS}?\.(?:{SUFFIX})
      | [A-Z]{{2,6}}(?:\.X|[/-]USD)
      | [A-Z]{{1,6}}(?:{CLASS}|_F|\.(?:{US_SUFFIX}))?
    )(?!\w)""",
    re.VERBOSE,
)


@lru_cache(maxsize=1 << 16)
def read_cashtag(candidate: str) -> tuple[str | None, str]:
    found = CASHTAG.match(NEXT_SENTENCE.split(candidate)[0].upper())
    if not found or not candidate[: found.end()].isascii() or candidate[: found.end()] in SLANG:
        return None, candidate
    return plain_symbol(found[1]), candidate[found.end() :]


def read_listed(item: str) -> str | None:
    symbol = item.lstrip("$").upper()
    exchange, _, listed = symbol.partition(":")
    if listed and exchange in EXCHANGES:
        symbol = listed.strip().removesuffix(EXCHANGES[exchange]) + EXCHANGES[exchange]
    symbol = plain_symbol(symbol)
    missing = symbol in ("N.A", "NAN", "NONE", "NULL")
    return symbol if FIELD_SYMBOL.fullmatch(symbol) and not missing else None


SYNTAX = Syntax(IN_TEXT, read_cashtag, read_listed)


def _words(text: bytes) -> frozenset[bytes]:
    return frozenset(text.split())


# After one space or a possessive, whose curly apostrophe folds to three spaces.
NEXT_WORD = re.compile(rb"(?: {1,3}s)? (\w+)")

# Straight after a name in any case: "apple shares".
OWNED = _words(b"inc corp stock shares earnings ceo cfo shareholders stockholders ipo")

BUSINESS = OWNED | _words(
    b"""corporation plc ltd nyse nasdaq quarterly revenue revenues profit profits eps guidance
    dividend buyback investors executive executives exec execs chairman layoffs acquires"""
)

# Straight after, or straight before, a capitalised name.
FOLLOWING = BUSINESS | _words(
    b"""co q1 q2 q3 q4 announces announced unveils recalls sues sued beats misses raises cuts
    slashes hires reports warns upgraded downgraded soars surges plunges tumbles slumps"""
)
PRECEDING = (b" shares of ", b" ceo of ", b" stake in ", b" upgrades ", b" downgrades ", b" sues ")

# The rest are too weak for common names: "GM says" may quote a general manager.
DOES = FOLLOWING | _words(
    b"""says said launches launched introduces debuts releases adds plans expands buys bought sells
    wins loses faces agrees settles confirms denies delays posts fined rises falls jumps drops gains
    climbs slides sinks rallies hits tops"""
)
# Anywhere near. Words with a busy everyday life (buy, sale, share) are left out.
NEARBY = BUSINESS | _words(
    b"""stocks investor shareholder analyst analysts valuation dividends buybacks bullish bearish
    downgrade downgrades downgraded outperform underperform premarket forecast forecasts outlook
    estimates sales billion trillion bn acquire acquisition merger takeover antitrust lawsuit
    regulators patent patents company companies employees workers supplier suppliers"""
)


def means_company(name: Name, hit: Hit) -> bool:
    """Say whether a name means its company."""
    before, after = hit.before, hit.after
    for left, right in name.exceptions:
        if before.endswith(left) if left.strip() else after.startswith(right):
            return False
    if name.kind == NAME:
        return True
    capitalised = hit.written.isupper() if name.initials else not hit.written.islower()
    if name.kind == AMBIGUOUS and capitalised and hit.post & HAS_SYMBOLS:
        return True
    next_word = found[1] if (found := NEXT_WORD.match(after)) else b""
    if not capitalised:
        return next_word in OWNED
    words = before.split() + after.split()
    if before.endswith(PRECEDING) or not name.context.isdisjoint(words):
        return True
    if name.kind == AMBIGUOUS:
        return next_word in DOES or not NEARBY.isdisjoint(words)
    return next_word in FOLLOWING
