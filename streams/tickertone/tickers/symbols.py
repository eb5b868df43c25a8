"""One spelling for each symbol."""

import re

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
# Coins whose bare symbol hardly ever means a stock. LTC, SOL and LINK often do.
COINS = ("BTC", "ETH", "XRP", "DOGE", "ADA", "BNB", "SHIB", "AVAX", "XLM", "XMR", "USDT", "USDC")
RUN_TOGETHER = {
    **{f"{root}{share}": f"{root}.{share}" for root in ("BRK", "BF") for share in "AB"},
    **{f"{coin}{quote}": f"{coin}-USD" for coin in COINS for quote in ("", "USD")},
}
SHARE_CLASS = re.compile(r"(?<=[A-Z])[-_/ ]([ABC])(?=$|\.)")
COIN = re.compile(r"(?:\.X|/USD)$")


def canonical(symbol: str) -> str:
    """Spell a symbol as it is stored.

    >>> [canonical(each) for each in ("$brk-b", "BRK/B", "TSX:SHOP", "btc.x", "4063.T")]
    ['BRK.B', 'BRK.B', 'SHOP.TO', 'BTC-USD', '4063.T']
    """
    symbol = symbol.strip().lstrip("$").upper()
    exchange, _, listed = symbol.partition(":")
    if listed and exchange in EXCHANGES:
        symbol = listed.strip().removesuffix(EXCHANGES[exchange]) + EXCHANGES[exchange]
    root, _, suffix = symbol.rpartition(".")
    if root and suffix in US_SUFFIXES:
        symbol = root
    symbol = COIN.sub("-USD", SHARE_CLASS.sub(r".\1", symbol))
    return RUN_TOGETHER.get(symbol, symbol)
