"""The exchanges with a calendar, by market identifier code, and the symbols that trade on them."""

import re
from typing import NamedTuple

from tickertone.errors import TickertoneError
from tickertone.tickers.symbols import canonical


class Exchange(NamedTuple):
    zone: str
    close: str  # Local time of the regular close.
    suffixes: str = ""  # As Yahoo writes them. A country's exchanges share its main calendar.
    weekend: tuple[int, ...] = (6, 7)  # Monday is 1.


ROUND_THE_CLOCK = "24/7"
EXCHANGES = {
    ROUND_THE_CLOCK: Exchange("UTC", "24:00", "X", weekend=()),
    "XNYS": Exchange("America/New_York", "16:00"),
    "XTSE": Exchange("America/Toronto", "16:00", "TO V CN NE"),
    "XMEX": Exchange("America/Mexico_City", "15:00", "MX"),
    "BVMF": Exchange("America/Sao_Paulo", "18:00", "SA"),
    "XLON": Exchange("Europe/London", "16:30", "L IL"),
    "XDUB": Exchange("Europe/Dublin", "16:28", "IR"),
    "XPAR": Exchange("Europe/Paris", "17:30", "PA"),
    "XAMS": Exchange("Europe/Amsterdam", "17:30", "AS"),
    "XBRU": Exchange("Europe/Brussels", "17:30", "BR"),
    "XLIS": Exchange("Europe/Lisbon", "16:30", "LS"),
    "XMAD": Exchange("Europe/Madrid", "17:30", "MC"),
    "XMIL": Exchange("Europe/Rome", "17:30", "MI"),
    "XETR": Exchange("Europe/Berlin", "17:30", "DE"),
    "XFRA": Exchange("Europe/Berlin", "17:30", "F"),
    "XSWX": Exchange("Europe/Zurich", "17:30", "SW"),
    "XWBO": Exchange("Europe/Vienna", "17:30", "VI"),
    "XSTO": Exchange("Europe/Stockholm", "17:30", "ST"),
    "XOSL": Exchange("Europe/Oslo", "16:20", "OL"),
    "XCSE": Exchange("Europe/Copenhagen", "17:00", "CO"),
    "XHEL": Exchange("Europe/Helsinki", "18:30", "HE"),
    "XWAR": Exchange("Europe/Warsaw", "17:00", "WA"),
    "XIST": Exchange("Europe/Istanbul", "18:00", "IS"),
    "XTAE": Exchange("Asia/Jerusalem", "17:15", "TA"),
    "XSAU": Exchange("Asia/Riyadh", "15:00", "SR", weekend=(5, 6)),
    "XJSE": Exchange("Africa/Johannesburg", "17:00", "JO"),
    "XBOM": Exchange("Asia/Kolkata", "15:30", "BO NS"),
    "XSES": Exchange("Asia/Singapore", "17:00", "SI"),
    "XKLS": Exchange("Asia/Kuala_Lumpur", "17:00", "KL"),
    "XBKK": Exchange("Asia/Bangkok", "16:30", "BK"),
    "XIDX": Exchange("Asia/Jakarta", "15:50", "JK"),
    "XHKG": Exchange("Asia/Hong_Kong", "16:00", "HK"),
    "XSHG": Exchange("Asia/Shanghai", "15:00", "SS SZ"),
    "XTAI": Exchange("Asia/Taipei", "13:30", "TW TWO"),
    "XKRX": Exchange("Asia/Seoul", "15:30", "KS KQ"),
    "XTKS": Exchange("Asia/Tokyo", "15:30", "T"),
    "XASX": Exchange("Australia/Sydney", "16:00", "AX"),
    "XNZE": Exchange("Pacific/Auckland", "16:45", "NZ"),
}
BY_SUFFIX = {suffix: code for code, each in EXCHANGES.items() for suffix in each.suffixes.split()}
CRYPTO_PAIR = re.compile(r".+-(USD[TC]?|EUR|GBP|JPY|CAD|AUD|BTC|ETH)")


def exchange_of(ticker: str) -> str:
    """The exchange that a symbol's suffix names, and New York where it names none.

    >>> [exchange_of(ticker) for ticker in ("BRK.B", "SHOP.TO", "BTC-USD", "BTC.X", "BTC")]
    ['XNYS', 'XTSE', '24/7', '24/7', '24/7']
    """
    if CRYPTO_PAIR.fullmatch(canonical(ticker)):
        return ROUND_THE_CLOCK
    _, dot, suffix = ticker.rpartition(".")
    return BY_SUFFIX.get(suffix, "XNYS") if dot else "XNYS"


def find_exchange(code: str) -> Exchange:
    if code not in EXCHANGES:
        known = ", ".join(sorted(EXCHANGES))
        raise TickertoneError(
            f"There is no calendar for the exchange {code!r}. Use one of {known}."
        )
    return EXCHANGES[code]


def time_zone(exchange: str) -> str:
    return find_exchange(exchange).zone
