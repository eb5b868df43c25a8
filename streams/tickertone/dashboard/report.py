"""The dashboard as one file: the page, with a bounded set of its views already answered."""

from collections.abc import Iterator
from pathlib import Path

import polars as pl
from click import open_file

from tickertone.dashboard.overview import about, overview, tickers
from tickertone.dashboard.page import render_page
from tickertone.dashboard.posts import posts_of_buckets
from tickertone.dashboard.source import Answer, Query, Source
from tickertone.dashboard.ticker import BUCKET, lead_lag, series, ticker
from tickertone.errors import TickertoneError
from tickertone.pipeline.buckets import DAY
from tickertone.settings import Settings
from tickertone.store import open_database

BUCKETS = 2000
SPIKES = 8
POSTS = 12

Keyed = tuple[str, Answer]
"""An answer, under the key that the page makes from its question."""


def write_report(settings: Settings, path: Path, top: int) -> list[str]:
    """Write the `top` tickers that stand out most, and return them. The path `-` is stdout."""
    with open_database(settings.db) as db:
        if not db.is_postgres and path.resolve() == Path(db.name).resolve():
            raise TickertoneError(f"{path} is the database itself")
        source = Source(db, settings)
        facts = about(source, Query())
        source.wanted = _choose(source, facts["scorers"], top)
        if not source.wanted:
            wanted = " for those tickers" if settings.tickers else ": replay some posts first"
            raise TickertoneError(f"{db.name} holds no sentiment{wanted}")
        answers = {"about": facts, "tickers": tickers(source, Query())}
        for scorer in facts["scorers"]:
            for resolution in facts["resolutions"]:
                query = Query(scorer=scorer, resolution=resolution)
                answers[f"overview {scorer} {resolution}"] = overview(source, query)
            for symbol in source.wanted:
                answers.update(_ticker_views(source, symbol, scorer, facts))
    with open_file(path, "wb") as out:
        out.write(render_page(answers)[0].encode())
    return source.wanted


def _choose(source: Source, scorers: list[str], top: int) -> list[str]:
    """The overview's first rows, and then tickers that have gone quiet."""
    pages = (overview(source, Query(scorer=each, resolution=DAY), top) for each in scorers)
    recent = [row["ticker"] for page in pages for row in page["rows"]]
    others = [symbol for symbol, _ in tickers(source, Query())["tickers"]] if scorers else []
    return list(dict.fromkeys(recent + others))[:top]


def _ticker_views(source: Source, symbol: str, scorer: str, facts: Answer) -> Iterator[Keyed]:
    profile = ticker(source, Query(symbol, scorer))
    yield f"ticker {symbol} {scorer}", profile
    if profile["first"] is None:
        return
    yield f"lead_lag {symbol} {scorer}", lead_lag(source, Query(symbol, scorer))
    for resolution in facts["resolutions"]:
        key = f"{symbol} {scorer} {resolution}"
        query = Query(symbol, scorer, resolution, since=profile["first"])
        answer = series(source, query, BUCKETS)
        yield f"series {key}", answer
        spikes = _spikes(pl.DataFrame(answer["buckets"], {**BUCKET, "bucket": pl.Int64}))
        found = posts_of_buckets(source, query, spikes, POSTS)
        for bucket, posts in zip(spikes, found, strict=True):
            yield f"posts {key} {bucket}", posts


def _spikes(buckets: pl.DataFrame) -> list[int]:
    """The strongest buckets of all, the strongest of the last hundred, and the newest."""
    strength = [pl.max_horizontal(pl.col("z").abs(), "volume_z", 0), pl.col("posts")]
    of_all, of_late = buckets.top_k(SPIKES, by=strength), buckets.tail(100).top_k(4, by=strength)
    return sorted(set(pl.concat([of_all, of_late, buckets.tail(1)])["bucket"]))
