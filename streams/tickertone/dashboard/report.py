"""The dashboard as one file: the page, with a bounded set of its views already answered.

The overviews and the search box cover the whole database. Only the tickers' pages are a selection.
"""

from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import groupby, product, zip_longest
from pathlib import Path

import polars as pl
from click import open_file
from msgspec.structs import replace

from tickertone.aggregates.buckets import DAY
from tickertone.dashboard.about import about, outages, tickers
from tickertone.dashboard.overview import ORDERS, decayed_rows, overview
from tickertone.dashboard.page import render_page
from tickertone.dashboard.posts import posts_of_buckets
from tickertone.dashboard.source import Answer, Channel, Query, Source
from tickertone.dashboard.ticker import decayed, lead_lag, prices, series, ticker
from tickertone.errors import TickertoneError
from tickertone.settings import Settings
from tickertone.store import open_database

BUCKETS = 2000
POSTS = 12
TEXT = 2000
SPIKES = {7: 2, 31: 1, 92: 1, 183: 3, 366: 1, 100_000: 3}
"""How many of the largest spikes of each kind come with their posts, in the last so many days."""

Overviews = dict[Query, list[Answer]]
"""For each scorer, resolution and channel, the overview in each of its orders."""
Keyed = tuple[str, Answer]
"""An answer, under the key that the page makes from its question."""


def write_report(settings: Settings, path: Path, top: int) -> list[str]:
    """Write the `top` tickers that stand out most, and return them. The path `-` is stdout."""
    with open_database(settings.db) as db:
        if not db.is_postgres and path.resolve() == Path(db.name).resolve():
            raise TickertoneError(f"{path} is the database itself")
        source = Source(db, settings, live=False)
        facts, directory = about(source, Query()), tickers(source, Query())
        if not (facts["scorers"] and directory["tickers"]):
            wanted = " for those tickers" if settings.tickers else ": replay some posts first"
            raise TickertoneError(f"{db.name} holds no sentiment{wanted}")
        channels: list[Channel] = ["", *facts["channels"]] if len(facts["channels"]) > 1 else [""]
        selections = [
            Query("", *each) for each in product(facts["scorers"], facts["resolutions"], channels)
        ]
        overviews = {
            query: [overview(source, replace(query, sort=order)) for order in ORDERS]
            for query in selections
        }
        included = _choose(overviews, [each[0] for each in directory["tickers"]])[:top]

        answers = {"about": facts | {"included": included}, "tickers": directory}
        for query, pages in overviews.items():
            answers |= _overview_views(source, query, pages)
        for symbol in included:
            answers |= _ticker_views(source, symbol, overviews)
    with open_file(path, "wb") as out:
        out.write(render_page(answers)[0].encode())
    return included


def _key(view: str, query: Query, *more: object) -> str:
    parts = view, query.ticker, query.scorer, query.resolution, query.channel, *more
    return " ".join(str(part) for part in parts if part != "")


def _choose(overviews: Overviews, stored: list[str]) -> list[str]:
    """Take every scorer's leaders, then its rows in turn, and then tickers that have gone quiet."""
    daily_first = sorted(overviews, key=lambda query: -query.step)
    pages = [page for query in daily_first if not query.channel for page in overviews[query]]
    leaders = [row for page in pages for row in page.get("leaders", {}).values()]
    rows = [row for rank in zip_longest(*(page["rows"] for page in pages)) for row in rank]
    return list(dict.fromkeys([row["ticker"] for row in leaders + rows if row] + stored))


def _overview_views(source: Source, query: Query, pages: list[Answer]) -> Iterator[Keyed]:
    for order, page in zip(ORDERS, pages, strict=True):
        yield _key("overview", query, order), page
    listed = ",".join(sorted({row["ticker"] for page in pages for row in page["rows"]}))
    wanted = replace(query, tickers=listed, until=_moment(pages[0]["until"]))
    yield _key("decayed_rows", query), decayed_rows(source, wanted)
    yield f"outages {query.channel}".strip(), outages(source, query)


def _ticker_views(source: Source, symbol: str, overviews: Overviews) -> Iterator[Keyed]:
    yield f"prices {symbol}", prices(source, Query(symbol))
    for scorer, selections in groupby(overviews, lambda query: query.scorer):
        profile = ticker(source, Query(symbol, scorer))
        yield f"ticker {symbol} {scorer}", profile
        if profile["first"] is None:
            continue
        yield f"lead_lag {symbol} {scorer}", lead_lag(source, Query(symbol, scorer))
        for selection in selections:
            pages = overviews[selection]
            since, until = _moment(profile["first"]), _moment(pages[0]["until"])
            query = replace(selection, ticker=symbol, since=since, until=until)
            yield from _series_views(source, query, pages)


def _series_views(source: Source, query: Query, pages: list[Answer]) -> Iterator[Keyed]:
    """A series comes with the posts of its spikes, and of the buckets that overviews link to."""
    answer = series(source, query, BUCKETS)
    yield _key("series", query), answer
    if query.resolution == DAY and not query.channel:
        yield _key("decayed", query), decayed(source, query, BUCKETS)
    if not answer["buckets"]["bucket"]:
        return
    linked = {
        row["bucket"]
        for page in pages
        for row in [*page["rows"], *page.get("leaders", {}).values()]
        if row["ticker"] == query.ticker
    }
    buckets = sorted(linked | _spikes(pl.DataFrame(answer["buckets"]), query.until))
    found = posts_of_buckets(source, query, list(map(_moment, buckets)), POSTS)
    for bucket, posts in zip(buckets, found, strict=True):
        for post in posts["posts"]:
            if len(post["text"] or "") > TEXT:
                post |= {"text": post["text"][:TEXT], "cut": True}
        yield _key("posts", query, bucket), posts


def _spikes(buckets: pl.DataFrame, until: datetime) -> set[int]:
    """Find the buckets that each of the page's ranges lists first."""
    spikes: set[int] = set()
    for size in pl.col("z").abs(), pl.col("volume_z").cast(pl.Float64):
        ranked = buckets.sort(size, "posts", "bucket", descending=True, nulls_last=True)["bucket"]
        for days, most in SPIKES.items():
            spikes.update(ranked.filter(ranked >= until.timestamp() - days * 86_400).head(most))
    return spikes


def _moment(seconds: float) -> datetime:
    return datetime.fromtimestamp(seconds, UTC)
