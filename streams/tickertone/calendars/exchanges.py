"""The exchanges with a calendar, by market identifier code, and the symbols that trade on them."""

import re
from typing import NamedTuple

from tickertone.errors import TickertoneError
from tickertone.tickers.symbols import canonical


class Exchange(NamedTuple):
    zone: str
    open: str  # The regular hours, in local time.
    close: str
    suffixes: str = ""  # As Yahoo writes them. A country's exchanges share its main calendar.
    weekend: tuple[int, ...] = (6, 7)  # Monday is 1.


ROUND_THE_CLOCK = "24/7"
EXCHANGES = {
    ROUND_THE_CLOCK: Exchange("UTC", "00:00", "24:00", "X", weekend=()),
    "XNYS": Exchange("America/New_York", "09:30", "16:00"),
    "XTSE": Exchange("America/Toronto", "09:30", "16:00", "TO V CN NE"),
    "XMEX": Exchange("America/Mexico_City", "08:30", "15:00", "MX"),
    "BVMF": Exchange("America/Sao_Paulo", "10:00", "18:00", "SA"),
    "XLON": Exchange("Europe/London", "08:00", "16:30", "L IL"),
    "XDUB": Exchange("Europe/Dublin", "08:00", "16:28", "IR"),
    "XPAR": Exchange("Europe/Paris", "09:00", "17:30", "PA"),
    "XAMS": Exchange("Europe/Amsterdam", "09:00", "17:30", "AS"),
    "XBRU": Exchange("Europe/Brussels", "09:00", "17:30", "BR"),
    "XLIS": Exchange("Europe/Lisbon", "08:00", "16:30", "LS"),
    "XMAD": Exchange("Europe/Madrid", "09:00", "17:30", "MC"),
    "XMIL": Exchange("Europe/Rome", "09:00", "17:30", "MI"),
    "XETR": Exchange("Europe/Berlin", "09:00", "17:30", "DE"),
    "XFRA": Exchange("Europe/Berlin", "09:00", "17:30", "F"),
    "XSWX": Exchange("Europe/Zurich", "09:00", "17:30", "SW"),
    "XWBO": Exchange("Europe/Vienna", "09:00", "17:30", "VI"),
    "XSTO": Exchange("Europe/Stockholm", "09:00", "17:30", "ST"),
    "XOSL": Exchange("Europe/Oslo", "09:00", "16:20", "OL"),
    "XCSE": Exchange("Europe/Copenhagen", "09:00", "17:00", "CO"),
    "XHEL": Exchange("Europe/Helsinki", "10:00", "18:30", "HE"),
    "XWAR": Exchange("Europe/Warsaw", "09:00", "17:00", "WA"),
    "XIST": Exchange("Europe/Istanbul", "10:00", "18:00", "IS"),
    "XTAE": Exchange("Asia/Jerusalem", "09:59", "17:15", "TA"),
    "XSAU": Exchange("Asia/Riyadh", "10:00", "15:00", "SR", weekend=(5, 6)),
    "XJSE": Exchange("Africa/Johannesburg", "09:00", "17:00", "JO"),
    "XBOM": Exchange("Asia/Kolkata", "09:15", "15:30", "BO NS"),
    "XSES": Exchange("Asia/Singapore", "09:00", "17:00", "SI"),
    "XKLS": Exchange("Asia/Kuala_Lumpur", "09:00", "17:00", "KL"),
    "XBKK": Exchange("Asia/Bangkok", "10:00", "16:30", "BK"),
    "XIDX": Exchange("Asia/Jakarta", "09:00", "15:50", "JK"),
    "XHKG": Exchange("Asia/Hong_Kong", "09:30", "16:00", "HK"),
    "XSHG": Exchange("Asia/Shanghai", "09:30", "15:00", "SS SZ"),
    "XTAI": Exchange("Asia/Taipei", "09:00", "13:30", "TW TWO"),
    "XKRX": Exchange("Asia/Seoul", "09:00", "15:30", "KS KQ"),
    "XTKS": Exchange("Asia/Tokyo", "09:00", "15:30", "T"),
    "XASX": Exchange("Australia/Sydney", "10:00", "16:00", "AX"),
    "XNZE": Exchange("Pacific/Auckland", "10:00", "16:45", "NZ"),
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
