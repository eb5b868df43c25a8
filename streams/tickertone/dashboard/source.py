"""What every view is given, and the shape that it answers in."""

import logging
import time
from collections.abc import Callable
from functools import cache, lru_cache
from typing import Annotated, Any

import msgspec
import polars as pl
from msgspec import Meta
from msgspec.structs import replace

from tickertone.errors import TickertoneError
from tickertone.scorers.base import Scorer
from tickertone.scorers.registry import load_scorer
from tickertone.settings import Settings
from tickertone.settings.companies import Company
from tickertone.store import Database
from tickertone.store.catalog import recorded_scorers, recorded_settings
from tickertone.store.companies import load_watchlist
from tickertone.tickers import Watchlist

log = logging.getLogger(__name__)

CHEAP_SCORERS = {"aspect", "bing", "lm", "tone", "vader"}
"""The only scorers that are ever loaded: no other name can start a model or open a path."""
WATCHLIST_SECONDS = 300
LAST_SECOND = 2**32

Answer = dict[str, Any]
Name = Annotated[str, Meta(max_length=200, pattern=r"^[^\x00]*$")]
Seconds = Annotated[int, Meta(ge=0, le=LAST_SECOND)]


class Query(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """What a view is asked. Times are Unix seconds, and `until` is the first left out."""

    ticker: Name = ""
    scorer: Name = ""
    resolution: Name = ""
    bucket: Seconds = 0
    since: Seconds = 0
    until: Seconds = LAST_SECOND


class Source:
    """A database, with the companies and scorers that explain its rows."""

    def __init__(self, db: Database, settings: Settings) -> None:
        self.db = db
        self.settings = settings
        self._watchlist = lru_cache(1)(self._load_watchlist)
        self.explainer: Callable[[str], Scorer | None] = cache(self._load_explainer)
        self.wanted = [self.watchlist.latest(ticker) for ticker in settings.tickers]

    @property
    def watchlist(self) -> Watchlist:
        """Read again now and then, since workers record new companies."""
        return self._watchlist(time.monotonic() // WATCHLIST_SECONDS)

    def names(self, tickers: list[str]) -> list[str | None]:
        companies = self.watchlist.companies
        found = (companies.get(ticker, Company()) for ticker in tickers)
        return [next(iter(c.names + c.ambiguous_names + c.common_names), None) for c in found]

    def narrow(self, rows: pl.DataFrame) -> pl.DataFrame:
        """The rows of the `wanted` tickers, if any are."""
        return rows.filter(pl.col("ticker").is_in(self.wanted)) if self.wanted else rows

    def _load_watchlist(self, period: float) -> Watchlist:
        with self.db.read() as tx:
            cashtags_only = recorded_settings(tx).get("cashtags_only", False)
        return load_watchlist(replace(self.settings, cashtags_only=cashtags_only), self.db)

    def _load_explainer(self, name: str) -> Scorer | None:
        """The scorer that made the stored scores, if it is cheap and this is its version."""
        if name not in CHEAP_SCORERS:
            return None
        try:
            scorer = load_scorer(name, self.settings)
        except TickertoneError as error:
            log.warning("the words that %s scored cannot be shown: %s", name, error)
            return None
        with self.db.read() as tx:
            return scorer if recorded_scorers(tx)[name] == scorer.version else None


def compact(rows: pl.DataFrame) -> pl.DataFrame:
    """Times as Unix seconds, and no more digits than the page shows."""
    return rows.with_columns(
        pl.selectors.temporal().dt.epoch("s"),
        (pl.selectors.float() - pl.selectors.matches("^close$")).round(4),
        pl.selectors.matches("^close$").round_sig_figs(8),
    )
