"""Fetch daily prices from Yahoo, through yfinance."""

import logging
import re
from collections.abc import Iterator, Mapping
from datetime import date, datetime, timedelta
from typing import Any
from zoneinfo import ZoneInfo

import polars as pl

from tickertone.calendars import ROUND_THE_CLOCK, exchange_of
from tickertone.calendars.exchanges import find_exchange
from tickertone.errors import TickertoneError
from tickertone.prices.bars import Bars
from tickertone.prices.layouts import NAMES
from tickertone.prices.ledger import Ledger, Outcome
from tickertone.reading.formats.layout import simple
from tickertone.settings import Settings
from tickertone.settings.companies import Company
from tickertone.store.prices import first_days, much_discussed

ORIGIN = "Yahoo"
DEFAULT_HISTORY = timedelta(days=5 * 365)
LEAD_IN = timedelta(days=14)  # So that the first post has the returns of the week before it.
ENOUGH_DAYS = 30  # Of posts, for a little-known ticker to be worth a request.


def fetch_prices(ledger: Ledger, settings: Settings, since: date | None) -> Iterator[Outcome]:
    """Ask for one ticker at a time. A failure costs only that ticker; a rate limit, the round."""
    yfinance = _yfinance()
    wanted = list(dict.fromkeys(map(ledger.latest, settings.tickers))) or _followed(
        ledger, settings
    )
    if not wanted:
        yield Outcome(ORIGIN, error="no ticker has enough posts yet: name some with --tickers")
    for done, ticker in enumerate(wanted):
        start = since or _start(ledger, ticker)
        company = ledger.watchlist.companies.get(ticker, Company())
        try:
            asset = yfinance.Ticker(company.yahoo or yahoo_symbol(ticker, company.exchange))
            history = asset.history(start=start, auto_adjust=False)
            if not company.yahoo:
                _check(asset.get_history_metadata(), ticker, company)
        except yfinance.exceptions.YFRateLimitError:
            left = len(wanted) - done
            yield Outcome(ORIGIN, ticker, error=f"too many requests; {left} left to try later")
            return
        except Exception as error:  # Its parsing of a strange reply can raise anything.
            cause = str(error).partition("\n")[0] or type(error).__name__
            yield Outcome(ORIGIN, ticker, error=cause)
        else:
            yield ledger.store(ORIGIN, ticker, _bars(history))


def yahoo_symbol(ticker: str, exchange: str | None = None) -> str:
    """Spell a ticker as Yahoo does, which names exchanges by suffix and coins by pair.

    >>> [yahoo_symbol(ticker) for ticker in ("BRK.B", "BT.A.L", "SHOP.TO", "BTC", "BTC-USD")]
    ['BRK-B', 'BT-A.L', 'SHOP.TO', 'BTC-USD', 'BTC-USD']
    >>> yahoo_symbol("LINK", "24/7"), yahoo_symbol("BT.A", "XLON"), yahoo_symbol("BP.L", "XLON")
    ('LINK-USD', 'BT-A.L', 'BP.L')
    """
    exchange = exchange or exchange_of(ticker)
    if exchange == ROUND_THE_CLOCK:
        return ticker if "-" in ticker else f"{ticker}-USD"
    suffixes = find_exchange(exchange).suffixes.split()
    if suffixes and ticker.partition(".")[2] in ("", "A", "B", "C"):
        ticker += f".{suffixes[0]}"
    return re.sub(r"\.(?=[ABC]$|\w+\.)", "-", ticker)


def _check(meta: Mapping[str, Any], ticker: str, company: Company) -> None:
    """Refuse a reply about another asset: symbols recur across markets, coins and years."""
    kind, zone = meta["instrumentType"], meta["exchangeTimezoneName"]
    name = meta.get("longName") or meta.get("shortName") or ""
    exchange = company.exchange or exchange_of(ticker)
    names = [*company.names, *company.ambiguous_names, *company.common_names, company.name]
    known = [simple(each.split()[0]) for each in names if each.strip()]
    # A share may go by a brand's name here, but a coin or fund that takes a symbol has its own.
    misnamed = kind != "EQUITY" and name and known and not any(n in simple(name) for n in known)
    if (
        meta["symbol"].upper() != yahoo_symbol(ticker, company.exchange)
        or (kind == "CRYPTOCURRENCY") != (exchange == ROUND_THE_CLOCK)
        or (company.exchange and _offsets(zone) != _offsets(find_exchange(exchange).zone))
        or misnamed
    ):
        found = ", ".join(filter(None, [name, kind.lower(), zone]))
        raise TickertoneError(
            f"Yahoo's {meta['symbol']} seems to be another asset ({found}): "
            f'give the right symbol as yahoo = "..." under [companies."{ticker}"]'
        )


def _offsets(zone: str) -> list[timedelta | None]:
    """Return a zone's winter and summer offsets, since one zone can have several names."""
    return [ZoneInfo(zone).utcoffset(datetime(date.today().year, month, 1)) for month in (1, 7)]


def _yfinance() -> Any:
    try:
        import yfinance
    except ImportError:
        raise TickertoneError(
            'fetching prices needs yfinance: run pip install ".[yahoo]" in the tickertone folder'
        ) from None
    yfinance.config.debug.hide_exceptions = False
    logging.getLogger("yfinance").setLevel(logging.CRITICAL)  # Each failure is reported once.
    return yfinance


def _followed(ledger: Ledger, settings: Settings) -> list[str]:
    """Return the user's companies, well-known ones with posts, and what is much discussed."""
    with ledger.db.read() as tx:
        mentioned, discussed = much_discussed(tx, 1), much_discussed(tx, ENOUGH_DAYS)
    well_known = {ticker for ticker, each in ledger.watchlist.companies.items() if not each.small}
    own = map(ledger.latest, settings.companies)
    return sorted({*own, *well_known.intersection(mentioned), *discussed})


def _start(ledger: Ledger, ticker: str) -> date:
    """Return the first day to ask for. Asking again keeps old closes in step with splits."""
    with ledger.db.read() as tx:
        priced, posted = first_days(tx, ticker)
    known = [day for day in (priced, posted and posted - LEAD_IN) if day]
    return min(known, default=date.today() - DEFAULT_HISTORY)


def _bars(history: Any) -> Bars:
    """Convert from pandas, whose index is in the exchange's own zone."""
    fields = {name: field for field, names in NAMES.items() for name in names}
    columns = {
        fields[simple(name)]: history[name].to_numpy(float)
        for name in history.columns
        if simple(name) in fields
    }
    days = pl.Series([moment.date() for moment in history.index], dtype=pl.Date)
    return Bars(None, pl.DataFrame({"day": days, **columns}))
