"""Match literal posts."""

from datetime import UTC, datetime

import polars as pl

from tickertone.reading import POST_SCHEMA
from tickertone.tickers import Watchlist, bundled_companies

BUNDLED = Watchlist(bundled_companies())


def posts(*texts, day="2024-03-01", **fields):
    posted_at = datetime.fromisoformat(day).replace(tzinfo=UTC)
    rows = [{"text": text, "posted_at": posted_at, **fields} for text in texts]
    return pl.DataFrame(rows, POST_SCHEMA)


def tickers(text, watchlist=BUNDLED, **fields):
    """The tickers of one post, sorted and joined by spaces."""
    return " ".join(sorted(watchlist.match(posts(text, **fields)).mentions["ticker"]))
