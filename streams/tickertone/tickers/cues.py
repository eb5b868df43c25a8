"""The words that show a name or a symbol to mean a company. They are all folded."""

import re


def words(text: str) -> frozenset[bytes]:
    return frozenset(text.encode().split())


def phrases(text: str) -> tuple[bytes, ...]:
    """Split a list at its commas, and put a space on either side of each phrase."""
    return tuple(b" %s " % b" ".join(each.split()) for each in text.encode().split(b","))


FINANCE_FORUM = re.compile(
    "stock|stonk|invest|wallstreet|streetbets|trading|options|financ|dividend|econom|business"
    "|securityanalysis|squeeze|thetagang|boglehead|^(?:spacs|etfs|gme|bbby|vitards|robinhood)"
)

# Straight after a name, in any case: "apple shares".
LEGAL_FORMS = words("inc corp corporation plc ltd holdings")
COMPANY_WORDS = words("Co Cos Company Companies Group Limited")  # With the capital.
OWNED = LEGAL_FORMS | words("stock shares earnings ceo cfo shareholders stockholders ipo")
BUSINESS = OWNED | words(
    """nyse nasdaq quarterly revenue revenues profit profits eps guidance dividend buyback investors
    executive executives exec execs chairman layoffs acquires"""
)
# Straight after, or straight before, a capitalised name.
FOLLOWING = BUSINESS | words(
    """q1 q2 q3 q4 1q 2q 3q 4q announces announced unveils recalls sues beats misses slashes hires
    upgraded downgraded soars surges plunges tumbles slumps declares appoints"""
)
PRECEDING = phrases("shares of, ceo of, stake in, upgrades, downgrades, sues, acquires, to acquire")

VERBS = words(
    """acquire add agree announce appoint axe back ban bet boost build buy cancel climb close
    confirm cut debut delay deny drop end exit expand expect face fall file forecast gain halt hike
    hire hit introduce invest issue jump launch lay lift lose lower merge name offer open partner
    pause pay plan post pull raise rally reach recall receive release replace report resume rise say
    see seek sell settle shut sign sink slash slide slip spend spin split strike sue suspend swing
    top trim unveil warn win withdraw"""
)
DOES = (
    FOLLOWING
    | {verb + (b"es" if verb.endswith((b"sh", b"ch")) else b"s") for verb in VERBS}
    | words("said launched bought fined sued denies rallies rose fell jumped agreed reported")
)
AUXILIARIES = words("to will may could would might")
OTHER_VERBS = AUXILIARIES | words("can must is was has had won lost set in")
PREPOSITIONS = words("of for on between at by with from up down out the a an your")
DETERMINERS = words("a an the my your our their his her its this no any")
# After these, a name starts a clause.
OPENING = words("why how as after says said but while when if will can is does should exclusive")
# With a capital, these end the name of something else: Ford Field, Axon Capital.
OTHER_THINGS = words(
    """arena avenue capital center centre city college county field foundation hall hospital island
    lake management museum park partners river road school stadium street theater theatre university
    valley"""
)
BEFORE_SURNAME = words(
    """mr mrs ms dr judge senator sen rep gov governor coach professor sir andrew anne anthony ben
    bob brian charles chris christine dan daniel david elizabeth george greg james jane jeff
    jennifer jim joe john kevin laura lisa mary matt michael mike paul peter richard robert sarah
    scott steve steven susan thomas tim tom tony william"""
)
# These may have a capital and come before a name without being part of it.
DESCRIBING = words(
    """the a in on at for from with and buy sell former retailer chipmaker automaker carmaker
    drugmaker insurer airline lender miner owner parent rival british dutch french german swiss
    japanese chinese canadian monday tuesday wednesday thursday friday"""
)

# Anywhere near. Words with a busy everyday life (buy, sale, share) are left out.
TRADING = words(
    """stock stocks shares earnings puts bullish bearish premarket shorts shorting shorted ticker
    tickers portfolio dividend dividends valuation eps ipo nyse nasdaq investors invest invested
    investing hodl tendies stonk stonks squeeze yolo bagholder bagholders"""
)
NEARBY = (
    BUSINESS
    | TRADING
    | words(
        """investor shareholder analyst analysts buybacks downgrade downgrades downgraded outperform
        underperform forecast forecasts outlook estimates sales billion trillion bn acquire
        acquisition merger takeover antitrust lawsuit regulators patent patents company companies
        employees workers supplier suppliers quarter shipments bankruptcy tariffs probe pt"""
    )
)
# Near a symbol that is no word, everyday words are enough.
TRADERS_TALK = NEARBY | words(
    """buy buying bought sell selling sold hold holding calls options short long dip moon market
    price trade trading position positions gains loss losses share chart rally apes bags volume"""
)
# Words and abbreviations that are not a symbol even before "stock" or "calls".
NOT_SYMBOLS = frozenset(
    """a i all am an and any are as at be big but buy by can do for get go good has he hold if in is
    it its just low me more my new next no not now of off ok old on one only open or our out own
    real see sell short so the this to top two up us very way we well who why yes you your
    adr ai amp api ar ath atm bs cash cd ceo cfo cia coo cpi cto dca dd dei dm doj dow drs dte dtc
    eod eow eps er esg etf eu ev fcf fda fed ftd fx fy gdp gold gtc hr imo ip ipo ira irs iv itm lng
    lol ltd nfa nft nyc oi oil op opec otc otm pc pe pm pmi ppi pr psa pt qe reit roe roi rsi rt
    sec spac ta tech tv uk usa usd vc vr vs wsb wti yolo ytd
    ab ag co es lp nq nv sa se""".split()  # noqa: SIM905
)
# Straight after a symbol, in lower case.
TRADED = words("calls puts shares stock earnings leaps")

# A site or shop where people post, watch or shop.
VENUE = words("on via at from my our your his her their")
VENUE_PARTS = words("page post live handle thread account feed link gift giftcard")
POSTED_ON = re.compile(
    rb" (?:via|my|our|your|his|her|their|(?:said|wrote|posted|posts?|us|me|him|them|it|this"
    rb"|available|videos?|live|statement|announced|shared|message|now|out|watch|listen|stream\w*)"
    rb" +(?:on|at)) \Z"
)
