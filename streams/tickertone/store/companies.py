"""The companies that a database matches, and the version of the rules that match them.

Both are recorded at the first write, so that installing a new release changes neither.
"""

from collections.abc import Mapping

import msgspec
import polars as pl

from tickertone.calendars import exchange_of, trading_days
from tickertone.errors import TickertoneError
from tickertone.settings import Settings
from tickertone.settings.companies import Company
from tickertone.store.catalog import record_setting, recorded_settings
from tickertone.store.database import Database
from tickertone.store.transaction import Transaction
from tickertone.tickers import RULES_VERSION, Watchlist, bundled_companies, canonical
from tickertone.tickers.bundled import upgraded

SETTING = "matching_rules"
DEFINITIONS = "SELECT ticker, definition FROM companies ORDER BY ticker"
# The exchange whose trading days a ticker's stored series follow.
SERIES_EXCHANGE = "SELECT exchange FROM series WHERE ticker = :ticker"
COLUMNS = {
    "ticker": pl.String,
    "definition": pl.String,
    "cik": pl.Int64,
    "name": pl.String,
    "exchange": pl.String,
}
DECODER = msgspec.json.Decoder(Company)


def load_watchlist(settings: Settings, db: Database | None = None) -> Watchlist:
    """The user's companies, then those recorded in `db`; in a new database, the bundled ones."""
    version, recorded = None, {}
    if db is not None:
        with db.read() as tx:
            recorded = recorded_companies(tx)
            version = _rules_version(tx, recorded)
    companies = recorded if version else bundled_companies() | recorded
    companies |= {canonical(ticker): company for ticker, company in settings.companies.items()}
    return Watchlist(companies, names=not settings.cashtags_only, version=version or RULES_VERSION)


def recorded_companies(tx: Transaction) -> dict[str, Company]:
    return {ticker: DECODER.decode(text) for ticker, text in _definitions(tx).items()}


def record_companies(db: Database, companies: Mapping[str, Company]) -> None:
    """Record a whole watchlist: add its new companies, and change those that differ."""
    with db.write() as tx:
        definitions = _definitions(tx)
        version = _rules_version(tx, definitions) or RULES_VERSION
        _write(tx, companies, definitions, version)


def upgrade_companies(db: Database, settings: Settings) -> tuple[int, int]:
    """Move a database to this release's list and rules, and count companies added and changed."""
    own = {canonical(ticker): company for ticker, company in settings.companies.items()}
    with db.write() as tx:
        recorded = recorded_companies(tx)
        _rules_version(tx, recorded)
        companies = upgraded(recorded, bundled_companies()) | own
        _write(tx, companies, _definitions(tx), RULES_VERSION)
    changed = sum(companies[ticker] != company for ticker, company in recorded.items())
    return len(companies) - len(recorded), changed


def _definitions(tx: Transaction) -> dict[str, str]:
    rows = tx.query(DEFINITIONS, {"ticker": pl.String, "definition": pl.String})
    return dict(zip(rows["ticker"].to_list(), rows["definition"].to_list(), strict=True))


def _rules_version(tx: Transaction, recorded: Mapping[str, object]) -> int | None:
    """The version of the rules that the database follows, or None if it has matched nothing yet."""
    # Version 1 recorded no number. It recorded its own list, Apple included, with its first post.
    version: int | None = recorded_settings(tx).get(SETTING, 1 if "AAPL" in recorded else None)
    if version and version > RULES_VERSION:
        raise TickertoneError("this database's matching rules need a newer release of tickertone")
    return version


def _write(
    tx: Transaction, companies: Mapping[str, Company], definitions: Mapping[str, str], version: int
) -> None:
    rows = []
    for ticker, company in companies.items():
        definition = msgspec.json.encode(company).decode()
        if definition != definitions.get(ticker):
            if company.exchange:
                _check_exchange(tx, ticker, company.exchange)
            name = company.name or next(iter(company.all_names), None)
            exchange = company.exchange or exchange_of(ticker)
            rows.append((ticker, definition, company.cik, name, exchange))
    if rows:
        columns = pl.DataFrame(list(zip(*rows, strict=True)), COLUMNS, orient="col")
        tx.upsert("companies", columns, key=["ticker"])
    record_setting(tx, SETTING, version)


def _check_exchange(tx: Transaction, ticker: str, exchange: str) -> None:
    trading_days(exchange)
    recorded = tx.scalar(SERIES_EXCHANGE, ticker=ticker)
    if recorded not in (None, exchange):
        raise TickertoneError(
            f"{ticker} is stored by the trading days of {recorded}, not {exchange}: "
            "set its exchange back, or replay into a new database"
        )
