"""The words that show a name such as Apple or Target to mean the company."""

import re

from tickertone.tickers.spellings import Name

# After one space or a possessive, whose curly apostrophe folds to three spaces.
NEXT_WORD = re.compile(rb"(?: {1,3}s)? (\w+)")

# Straight after a name, these confirm it even in lower case: "apple shares".
OWNED = frozenset(b"inc corp stock shares earnings ceo cfo shareholders stockholders ipo".split())

# Straight after a capitalised name.
FOLLOWING = OWNED | frozenset(
    b"""
    corporation co plc ltd nyse nasdaq q1 q2 q3 q4 quarterly revenue revenues profit profits eps
    guidance dividend buyback investors executive executives exec execs chairman layoffs
    announces announced unveils acquires recalls sues sued beats misses raises slashes hires
    upgraded downgraded
    """.split()
)

# Straight before a capitalised name.
PRECEDING = tuple(
    b" %s " % phrase
    for phrase in b"shares of,ceo of,stake in,upgrades,downgrades,acquires,sues,retailer".split(
        b","
    )
)

# Anywhere near a capitalised name. Words with a busy everyday life (buy, sale, share) are left out.
NEARBY = FOLLOWING - {b"co", b"beats", b"misses", b"announced", b"q1", b"q2"} | frozenset(
    b"""
    stocks investor shareholder analyst analysts valuation dividends buybacks bullish bearish
    downgrade downgrades upgrades outperform underperform premarket forecast forecasts outlook
    estimates sales billion trillion bn acquire acquisition merger takeover antitrust lawsuit
    regulators patent patents company companies employees workers supplier suppliers
    """.split()
)


def is_confirmed(
    name: Name, capitalised: bool, before: bytes, after: bytes, cashtags: bool
) -> bool:
    """Whether a name means its company, given the folded text on either side of it."""
    if before.endswith(name.not_after) or after.startswith(name.not_before):
        return False
    ambiguous = name.kind == "ambiguous_names"
    if name.kind == "names" or (ambiguous and capitalised and cashtags):
        return True
    following = NEXT_WORD.match(after)
    if following and following[1] in (FOLLOWING if capitalised else OWNED):
        return True
    if not capitalised:
        return False
    words = before.split() + after.split()
    return (
        before.endswith(PRECEDING)
        or not name.context.isdisjoint(words)
        or (ambiguous and not NEARBY.isdisjoint(words))
    )
