"""The words that show a name such as Apple or Target to mean the company."""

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
