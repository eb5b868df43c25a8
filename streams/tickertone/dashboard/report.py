"""The dashboard as one file: the page, with a bounded set of its views already answered."""

from collections.abc import Iterator
from heapq import nlargest
from pathlib import Path

from msgspec.structs import replace

from tickertone.dashboard.overview import about, overview, tickers
from tickertone.dashboard.page import render_page
from tickertone.dashboard.posts import posts_of_buckets
from tickertone.dashboard.source import Answer, Query, Source
from tickertone.dashboard.ticker import lead_lag, series, ticker
from tickertone.errors import TickertoneError
from tickertone.pipeline.buckets import DAY
from tickertone.settings import Settings
from tickertone.store import open_database

BUCKETS = 2000
SPIKES = 8
POSTS = 12


def write_report(settings: Settings, path: Path, top: int) -> list[str]:
    """Write the `top` tickers that stand out most, and return them."""
    with open_database(settings.db) as db:
        if not db.is_postgres and path.resolve() == Path(db.name).resolve():
            raise TickertoneError(f"{path} is the database itself")
        source = Source(db, settings)
        facts = about(source, Query())
        chosen = _choose(source, facts["scorers"], top)
        if not chosen:
            wanted = " for those tickers" if settings.tickers else ": replay some posts first"
            raise TickertoneError(f"{db.name} holds no sentiment{wanted}")
        source.settings = replace(settings, tickers=tuple(chosen))
        answers = {"about": facts, "tickers": tickers(source, Query())}
        for scorer in facts["scorers"]:
            for resolution in facts["resolutions"]:
                query = Query(scorer=scorer, resolution=resolution)
                answers[f"overview {scorer} {resolution}"] = overview(source, query)
            for symbol in chosen:
                answers.update(_ticker_views(source, symbol, scorer, facts["resolutions"]))
    path.write_text(render_page(answers)[0], "utf-8")
    return chosen


def _choose(source: Source, scorers: list[str], top: int) -> list[str]:
    """The overview's first rows, and then tickers that have gone quiet."""
    pages = (overview(source, Query(scorer=each, resolution=DAY), top) for each in scorers)
    recent = [row["ticker"] for page in pages for row in page["rows"]]
    others = [symbol for symbol, _ in tickers(source, Query())["tickers"]] if scorers else []
    return list(dict.fromkeys(recent + others))[:top]


def _ticker_views(
    source: Source, symbol: str, scorer: str, resolutions: list[str]
) -> Iterator[tuple[str, Answer]]:
    """Each answer, under the key that the page makes from its question."""
    query = Query(symbol, scorer)
    yield f"ticker {symbol} {scorer}", ticker(source, query)
    yield f"lead_lag {symbol} {scorer}", lead_lag(source, query)
    for resolution in resolutions:
        query, key = Query(symbol, scorer, resolution), f"{symbol} {scorer} {resolution}"
        answer = series(source, query, BUCKETS)
        yield f"series {key}", answer
        spikes = _spikes(answer["buckets"])
        found = posts_of_buckets(source, query, spikes, POSTS)
        for bucket, posts in zip(spikes, found, strict=True):
            yield f"posts {key} {bucket}", posts


def _spikes(buckets: dict[str, list[int]]) -> list[int]:
    """The strongest buckets of all, the strongest of the last hundred, and the newest."""
    strengths = (
        (abs(z or 0), posts) for z, posts in zip(buckets["z"], buckets["posts"], strict=True)
    )
    rows = list(zip(strengths, buckets["bucket"], strict=True))
    chosen = [*nlargest(SPIKES, rows), *nlargest(SPIKES // 2, rows[-100:]), *rows[-1:]]
    return sorted({bucket for _, bucket in chosen})
