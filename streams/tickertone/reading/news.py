"""RSS and Atom feeds, and the text of article pages."""

import io
import re
import warnings
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import msgspec
import polars as pl

from tickertone.errors import TickertoneError
from tickertone.reading.chunks import Chunk
from tickertone.reading.formats.base import joined
from tickertone.reading.formats.layout import simple
from tickertone.reading.formats.native import Post
from tickertone.reading.tables import Table
from tickertone.reading.text import without_publisher, without_tags

FEED = re.compile(rb"<(rss|feed|rdf:RDF|\w+:feed)[\s>]")
SITEMAP = re.compile(rb"<(urlset|sitemapindex)[\s>]")
PAGE = re.compile(rb"(?i)<(!doctype html|html|head|body|article)[\s>]")
TICKER_SCHEME = re.compile(r"(?i)(stock|symbol|ticker)s?/?$")


class Article(NamedTuple):
    title: str | None
    text: str
    date: str | None
    author: str | None
    url: str | None


def markup_chunks(origin: str, data: bytes) -> Iterator[Chunk]:
    """Yield the posts of a feed or of an article page as a table."""
    page, feed = PAGE.search(data), FEED.search(data)
    if page and not (feed and feed.start() < page.start()):
        article = parse_article(data)
        if not article.date:
            raise TickertoneError("the page does not say when it was published")
        text, author = joined(article.title, article.text), article.author
        post = Post(article.url or "", article.date, text, author=author, source="web", news=True)
        posts, fault = [post], None
    else:
        posts, fault = feed_posts(data)
    if posts:
        yield Chunk(origin, 1, post_table(posts))
    if fault:
        raise TickertoneError(fault)


def post_table(posts: Sequence[Post]) -> Table:
    names = ("id", "created_at", "text", "lang", "author", "tickers", "source", "news")
    rows = [msgspec.structs.asdict(post) for post in posts]
    return Table(names, pl.DataFrame(rows, dict.fromkeys(names, pl.String)))


def feed_posts(data: bytes) -> tuple[list[Post], str | None]:
    """Return a feed's entries, with times as written, and the fault if it is no whole feed."""
    import feedparser

    if SITEMAP.search(data[:4096]):
        return [], "a sitemap, not a feed: it only lists pages; give the site's RSS or Atom feed"
    # A file that was UTF-16 has been converted, but its declaration has not.
    data = re.sub(rb"(?i)utf-16\w*", b"utf-8", data[:100]) + data[100:]
    try:
        # Given bare bytes, feedparser would first try them as the name of a file.
        feed = feedparser.parse(io.BytesIO(data), resolve_relative_uris=False)
    except (ValueError, OverflowError) as error:  # From a reference to no character.
        return [], f"a broken feed ({error})"
    if not feed.get("version"):
        return [], "not an RSS or Atom feed"
    atom, lang = feed.version.startswith("atom"), feed.feed.get("language")
    whole = re.search(rb"(rss|feed|RDF)\s*>", data[-1024:])
    fault = None if whole or not feed.bozo else "truncated: the feed ends early"
    return [_post(entry, atom, lang, feed.feed.get("title")) for entry in feed.entries], fault


def _post(entry: Any, atom: bool, lang: str | None, feed_title: str | None) -> Post:
    # An Atom entry's text is as of `updated`, so any earlier time could look ahead.
    names = ("updated", "published") if atom else ("published", "updated")
    title, summary = _plain(entry, "title"), _plain(entry, "summary")
    publisher = entry.get("source", {}).get("title") or feed_title
    title, summary = [*without_publisher(title, [summary], publisher), ""][:2]
    tags = [tag.term for tag in entry.get("tags", ()) if TICKER_SCHEME.search(tag.scheme or "")]
    return Post(
        id=entry.get("id") or entry.get("link") or "",
        created_at=next((entry[name] for name in names if name in entry), ""),
        text=joined(title, None if simple(summary) == simple(title) else summary),
        lang=lang,
        author=entry.get("author") or None,
        tickers=",".join(filter(None, tags)) or entry.get("nasdaq_tickers") or None,
        source="rss",
        news=True,
    )


def _plain(entry: Any, name: str) -> str:
    """Return a field without its tags. Entities are decoded later."""
    text = entry.get(name, "")
    is_html = entry.get(f"{name}_detail", {}).get("type") != "text/plain"
    return without_tags(text) if is_html else " ".join(text.replace("&nbsp;", " ").split())


def parse_article(page: bytes) -> Article:
    """Extract a page's article, without its menus and comments. Raises TickertoneError."""
    with warnings.catch_warnings(action="ignore"):  # About SOCKS, for downloads that go unused.
        import trafilatura

    found: Any = trafilatura.bare_extraction(
        page,
        with_metadata=True,
        include_comments=False,
        include_tables=False,
        # A date guessed from the text, or the first of several versions, could look ahead.
        date_extraction_params={"extensive_search": False, "original_date": False},
    )
    if found is None or not found.text:
        raise TickertoneError("no article text was found in the page")
    return Article(found.title, found.text, found.date, found.author, found.url)
