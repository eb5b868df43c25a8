"""One spelling for each symbol, shared by posts and prices, and who held it on a given day."""

import re
from collections.abc import Collection, Mapping
from datetime import date

from tickertone.settings.companies import Company

# Yahoo's suffixes, so that a ticker's posts meet its prices.
EXCHANGE_SUFFIXES = frozenset(
    """AS AT AX BA BD BK BO BR CN CO DE F HE HK IC IL IR IS JK JO KL KQ KS L LS MC MI MX NE NS NZ
    OL PA PR SA SG SI SN SR SS ST SW SZ T TA TO TW TWO V VI WA""".split()  # noqa: SIM905
)
US_SUFFIXES = frozenset({"N", "O", "OQ", "US"})  # As Reuters and Stooq write them.
EXCHANGES = {
    **dict.fromkeys(("NYSE", "NYSE AMERICAN", "NYSE ARCA", "NYSE MKT", "NYSEAMERICAN"), ""),
    **dict.fromkeys(("NYSEARCA", "NYSEMKT", "AMEX", "NASDAQ", "NASDAQGS", "NASDAQGM"), ""),
    **dict.fromkeys(("NASDAQCM", "OTC", "OTCMKTS", "OTCQB", "OTCQX"), ""),
    **{"TSX": ".TO", "TSXV": ".V", "LSE": ".L", "LON": ".L", "ASX": ".AX", "NSE": ".NS"},
    **{"HKEX": ".HK", "TYO": ".T", "ETR": ".DE", "XETRA": ".DE", "CRYPTO": "-USD"},
}
MORE_EXCHANGES = {
    **{"BATS": "", "CBOE": "", "CSE": ".CN", "CVE": ".V", "BSE": ".BO", "BOM": ".BO"},
    **{"HKG": ".HK", "SEHK": ".HK", "SHA": ".SS", "SSE": ".SS", "SZSE": ".SZ", "KRX": ".KS"},
    **{"TWSE": ".TW", "TPE": ".TW", "SGX": ".SI", "NZX": ".NZ", "JSE": ".JO", "SWX": ".SW"},
    **{"EPA": ".PA", "AMS": ".AS", "FRA": ".F", "BIT": ".MI", "BME": ".MC", "STO": ".ST"},
    **dict.fromkeys(("BINANCE", "COINBASE", "KRAKEN", "BITSTAMP"), "-USD"),
}
PREFIXES = EXCHANGES | MORE_EXCHANGES
# Bloomberg's country codes, as in BA:LN, and Seeking Alpha's CA.
COUNTRIES = {
    **dict.fromkeys(("US", "UN", "UQ", "UW"), ""),
    **{"LN": ".L", "JP": ".T", "JT": ".T", "HK": ".HK", "CN": ".TO", "CT": ".TO", "CA": ".TO"},
    **{"AU": ".AX", "GR": ".DE", "GY": ".DE", "FP": ".PA", "NA": ".AS", "SW": ".SW", "IM": ".MI"},
    **{"SM": ".MC", "SS": ".ST", "DC": ".CO", "NO": ".OL", "FH": ".HE", "BB": ".BR", "IN": ".NS"},
    **{"KS": ".KS", "TT": ".TW", "SP": ".SI", "BZ": ".SA", "MM": ".MX", "SJ": ".JO", "NZ": ".NZ"},
}
# Coins whose bare symbol hardly ever means a stock. LTC, SOL and LINK often do.
COINS = ("BTC", "ETH", "XRP", "DOGE", "ADA", "BNB", "SHIB", "AVAX", "XLM", "XMR", "USDT", "USDC")
RUN_TOGETHER = {
    **{f"{root}{share}": f"{root}.{share}" for root in ("BRK", "BF") for share in "AB"},
    **{f"{coin}{quote}": f"{coin}-USD" for coin in COINS for quote in ("", "USD")},
}
SHARE_CLASS = re.compile(r"(?<=[A-Z])[-_/ ]([ABC])(?=$|\.)")
BLOOMBERG = re.compile(rf"^([^\s:]+) ({'|'.join(COUNTRIES)})(?: EQUITY)?$")
COIN = re.compile(r"(?:\.X|/USD)$")

CURRENCY = "AUD|CAD|CHF|CNH|EUR|GBP|JPY|MXN|NZD|XAG|XAU"
DOLLAR_PAIR = rf"^(?!(?:{CURRENCY})USD$)(?:(\w{{3,}}?)|(\w{{2,}})[-/])USD[TC]?(?:\.X)?$"
RESPELLINGS = [
    (re.compile(DOLLAR_PAIR), r"\1\2-USD"),  # A dollar stablecoin counts as the dollar.
    (re.compile(r"^(\w{2,})/(BTC|ETH|EUR|GBP)$"), r"\1-\2"),
    (re.compile(r"^(?=\d{1,3}\.HK$)"), "000"),  # Hong Kong's codes have four digits.
    (re.compile(r"^0+(\d{4}\.HK)$"), r"\1"),
    (re.compile(r"^(\d{6})\.SH$"), r"\1.SS"),
    (re.compile(r"^([A-Z]+)(?:[./-]PR\.?|/P)([A-Z])$"), r"\1-P\2"),  # Preferred shares.
    (re.compile(r"^([A-Z]+)[./-]W[ST]$"), r"\1-WT"),  # Warrants.
    (re.compile(r"^([A-Z]+)[./-]UN?(\.TO)?$"), r"\1-UN\2"),  # Units.
]


def canonical(symbol: str) -> str:
    """Spell a symbol as it is stored.

    >>> [canonical(each) for each in ("$brk-b", "TSX:SHOP", "BA:LN", "700.hk", "ETH/USDT")]
    ['BRK.B', 'SHOP.TO', 'BA.L', '0700.HK', 'ETH-USD']
    """
    symbol = symbol.strip().lstrip("$").upper()
    if len(symbol) < 5 and symbol.isalpha():
        return RUN_TOGETHER.get(symbol, symbol)
    symbol = BLOOMBERG.sub(r"\1:\2", symbol)
    left, _, right = (part.strip() for part in symbol.partition(":"))
    if right and left in PREFIXES:
        pair = PREFIXES[left] == "-USD" and re.match(DOLLAR_PAIR, right)
        symbol = right if pair else right.removesuffix(PREFIXES[left]) + PREFIXES[left]
    elif (suffix := COUNTRIES.get(right, PREFIXES.get(right))) is not None:
        symbol = left + suffix
    for pattern, replacement in RESPELLINGS:
        symbol = pattern.sub(replacement, symbol)
    return plain_symbol(symbol)


def plain_symbol(symbol: str) -> str:
    """Spell the share class, US suffix or coin of an upper-case symbol as it is stored."""
    root, _, suffix = symbol.rpartition(".")
    if root and suffix in US_SUFFIXES:
        symbol = root
    symbol = COIN.sub("-USD", SHARE_CLASS.sub(r".\1", symbol))
    return RUN_TOGETHER.get(symbol, symbol)


class Renames:
    """Former symbols, and extra cashtags as symbols that are never given up."""

    def __init__(self, companies: Mapping[str, Company]) -> None:
        self._companies = companies
        self.holders: dict[str, list[tuple[date, str]]] = {}
        """Each such symbol's holders, earliest first, with the day on which they gave it up."""
        for ticker, company in companies.items():
            for old in company.former:
                self.holders.setdefault(canonical(old.symbol), []).append((old.until, ticker))
            for symbol in company.cashtags:
                self.holders.setdefault(canonical(symbol), []).append((date.max, ticker))
        for holders in self.holders.values():
            holders.sort()

    def latest(self, symbol: str) -> str:
        """Return the symbol's last holder, unless another company has taken it since."""
        until, ticker = self.holders.get(symbol, [(date.max, symbol)])[-1]
        holder = self._companies.get(symbol)
        if not holder or until == date.max:
            return ticker
        # What the user says of their own company comes before the SEC's list.
        return ticker if holder.cik and not self._companies[ticker].cik else symbol

    def symbols_of(self, tickers: Collection[str]) -> list[str]:
        """Return the other symbols that have stood for one of these tickers."""
        return [s for s, holders in self.holders.items() if any(t in tickers for _, t in holders)]

    def on_the_day(self, symbol: str, day: date | None) -> str:
        """Return the ticker of the symbol's holder on that day, or with no day its first."""
        for until, ticker in self.holders.get(symbol, ()):
            if day is None or day < until:
                return ticker
        return symbol
