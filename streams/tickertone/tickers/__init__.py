"""Find the tickers that a post mentions."""

from tickertone.tickers.bundled import bundled_companies
from tickertone.tickers.symbols import canonical
from tickertone.tickers.watchlist import RULES_VERSION, Matches, Watchlist

__all__ = ["RULES_VERSION", "Matches", "Watchlist", "bundled_companies", "canonical"]
