"""The companies that a database matches. They are recorded, so that an upgrade changes none."""

from collections.abc import Mapping

import msgspec
import polars as pl

from tickertone.calendars import trading_days
from tickertone.errors import TickertoneError
from tickertone.settings import Settings
from tickertone.settings.companies import Company
from tickertone.store.database import Database
from tickertone.store.transaction import Transaction
from tickertone.tickers import Watchlist, bundled_companies, canonical

COLUMNS = {"ticker": pl.String, "definition": pl.String}


def load_watchlist(settings: Settings, db: Database | None = None) -> Watchlist:
    """The user's companies, then those recorded in `db`, then the bundled ones."""
    companies = bundled_companies()
    if db is not None:
        with db.read() as tx:
            used = set(tx.query("SELECT ticker FROM series", {"ticker": pl.String})["ticker"])
            # Names that an upgrade brings must not join a series that began without them.
            unused = {
                ticker: company
                for ticker, company in companies.items()
                if used.isdisjoint([ticker, *company.cashtags, *(f.symbol for f in company.former)])
            }
            companies = unused | recorded_companies(tx)
    own = {canonical(ticker): company for ticker, company in settings.companies.items()}
    return Watchlist({**companies, **own}, names=not settings.cashtags_only)


def recorded_companies(tx: Transaction) -> dict[str, Company]:
    rows = tx.query("SELECT ticker, definition FROM companies", COLUMNS)
    decoder = msgspec.json.Decoder(Company)
    return {ticker: decoder.decode(definition) for ticker, definition in rows.iter_rows()}


def record_companies(db: Database, companies: Mapping[str, Company]) -> None:
    """Add companies, or change what is recorded of them."""
    with db.write() as tx:
        recorded = recorded_companies(tx)
        changed = {key: each for key, each in companies.items() if recorded.get(key) != each}
        for ticker, company in changed.items():
            if company.exchange:
                _check_exchange(tx, ticker, company.exchange)
        rows = [(ticker, msgspec.json.encode(each).decode()) for ticker, each in changed.items()]
        tx.upsert("companies", pl.DataFrame(rows, COLUMNS, orient="row"), key=["ticker"])


def _check_exchange(tx: Transaction, ticker: str, exchange: str) -> None:
    trading_days(exchange)
    recorded = tx.scalar("SELECT exchange FROM series WHERE ticker = :ticker", ticker=ticker)
    if recorded not in (None, exchange):
        raise TickertoneError(
            f"{ticker} is stored by the trading days of {recorded}, not {exchange}: "
            "set its exchange back, or replay into a new database"
        )
