"""What every view is given: the question, and the database with its companies and scorers."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from datetime import UTC, datetime, timedelta
from functools import cache, lru_cache
from typing import Annotated, Any, Literal

import msgspec
import polars as pl
from msgspec import Meta
from msgspec.structs import replace

from tickertone.aggregates.buckets import DAY, minutes
from tickertone.errors import TickertoneError
from tickertone.scorers.base import Scorer
from tickertone.scorers.registry import load_scorer
from tickertone.settings import Settings
from tickertone.settings.companies import Company
from tickertone.store import Database, Transaction, open_database
from tickertone.store.catalog import recorded_scorers, recorded_settings
from tickertone.store.companies import load_watchlist
from tickertone.store.dashboard import company_count
from tickertone.tickers import Watchlist

log = logging.getLogger(__name__)

CHEAP_SCORERS = {"aspect", "bing", "lm", "tone", "vader"}
"""The only scorers that are ever loaded: no other name can start a model or open a path."""
WATCHLIST_SECONDS = 300
FIRST_MOMENT, LAST_MOMENT = (datetime.fromtimestamp(each, UTC) for each in (0, 2**32))
ONE_DAY = timedelta(days=1)
NO_NUL = r"^[^\x00]*$"

Answer = dict[str, Any]
Name = Annotated[str, Meta(max_length=200, pattern=NO_NUL)]
Channel = Literal["", "social", "news"]
Order = Literal["z", "volume", "posts", "total", "change"]


class Query(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """What a view is asked. An empty `channel` means all, and nothing from `until` on is used."""

    ticker: Name = ""
    scorer: Name = ""
    resolution: Name = DAY
    channel: Channel = ""
    bucket: datetime = FIRST_MOMENT
    since: datetime = FIRST_MOMENT
    until: datetime = LAST_MOMENT
    sort: Order = "z"
    rows: Annotated[int, Meta(ge=1, le=1000)] = 40
    tickers: Annotated[str, Meta(max_length=4000, pattern=NO_NUL)] = ""
    """Several tickers, separated by commas."""

    def __post_init__(self) -> None:
        for name in "bucket", "since", "until":
            moment = getattr(self, name)
            if moment.tzinfo is not UTC or not FIRST_MOMENT <= moment <= LAST_MOMENT:
                raise ValueError(f"{name} must be in Unix seconds, from 0 to 2**32")

    @property
    def step(self) -> timedelta:
        return timedelta(minutes=minutes(self.resolution))


class Source:
    """A database, with the companies and scorers that explain its rows.

    A `live` source opens a SQLite file for each use, since it may be deleted and made again.
    """

    def __init__(self, db: Database, settings: Settings, live: bool = True) -> None:
        self._db = db if db.is_postgres or not live else None
        if self._db is None:
            db.close()
        self.settings = settings
        self._watchlist = lru_cache(1)(self._load_watchlist)
        self._scorer: Callable[[str], Scorer | None] = cache(self._load_scorer)
        self.wanted = [self.watchlist().latest(ticker) for ticker in settings.tickers]

    def database(self) -> AbstractContextManager[Database]:
        return nullcontext(self._db) if self._db else open_database(self.settings.db)

    @contextmanager
    def read(self) -> Iterator[Transaction]:
        with self.database() as db, db.read() as tx:
            yield tx

    def watchlist(self) -> Watchlist:
        """It is read again when companies are added, and now and then in case one was changed."""
        with self.read() as tx:
            companies = company_count(tx)
        return self._watchlist(companies, time.monotonic() // WATCHLIST_SECONDS)

    def companies(self, tickers: list[str]) -> list[Company]:
        known = self.watchlist().companies
        return [known.get(ticker, Company()) for ticker in tickers]

    def explainer(self, name: str) -> Scorer | None:
        """Return the scorer that made the stored scores, if it is cheap and of the same version."""
        scorer = self._scorer(name) if name in CHEAP_SCORERS else None
        with self.read() as tx:
            return scorer if scorer and recorded_scorers(tx).get(name) == scorer.version else None

    def _load_watchlist(self, *cache_key: float) -> Watchlist:
        with self.database() as db:
            with db.read() as tx:
                cashtags_only = recorded_settings(tx).get("cashtags_only", False)
            return load_watchlist(replace(self.settings, cashtags_only=cashtags_only), db)

    def _load_scorer(self, name: str) -> Scorer | None:
        try:
            return load_scorer(name, self.settings)
        except TickertoneError as error:
            log.warning("the words that %s scored cannot be shown: %s", name, error)
            return None


def names_of(company: Company) -> list[str]:
    """List a company's names, starting with the one to show."""
    return [name for name in dict.fromkeys([*company.all_names, company.name]) if name]


def shown_name(company: Company) -> str | None:
    return next(iter(names_of(company)), None)


def compact(rows: pl.DataFrame) -> pl.DataFrame:
    """Write times as Unix seconds, and round each number once, to the digits that are shown."""
    prices, returns = pl.selectors.matches("close$"), pl.selectors.matches("^day_return$")
    return rows.with_columns(
        pl.selectors.temporal().dt.epoch("s"),
        (pl.selectors.float() - prices - returns).round(2, "half_away_from_zero"),
        returns.round(4, "half_away_from_zero"),
    )
