"""The words that show a name such as Apple or Target to mean the company."""

import re

from tickertone.tickers.spellings import Name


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


def is_confirmed(name: Name, written: str, before: bytes, after: bytes, financial: bool) -> bool:
    """Whether a name means its company, given the folded text on either side of it."""
    if before.endswith(name.not_after) or after.startswith(name.not_before):
        return False
    if name.kind == "names":
        return True
    ambiguous = name.kind == "ambiguous_names"
    capitalised = written.isupper() if name.initials else not written.islower()
    if ambiguous and capitalised and financial:
        return True
    next_word = found[1] if (found := NEXT_WORD.match(after)) else b""
    if not capitalised:
        return next_word in OWNED
    words = before.split() + after.split()
    if before.endswith(PRECEDING) or not name.context.isdisjoint(words):
        return True
    if ambiguous:
        return next_word in DOES or not NEARBY.isdisjoint(words)
    return next_word in FOLLOWING
