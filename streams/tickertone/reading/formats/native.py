"""Tickertone's native record."""

import re
from typing import Annotated

from msgspec import Meta

from tickertone.reading.formats.base import Count, Format, Found, Row, Skip
from tickertone.reading.text import without_markup

SOURCE = "posts"


class Post(Format, omit_defaults=True):
    """A post, as a Kafka record or a line of a file."""

    id: Annotated[str | int, Meta(description="Unique within its source.")]
    created_at: Annotated[
        str | int | float, Meta(description="An ISO 8601 time or date, or a Unix time.")
    ]
    text: str
    lang: Annotated[str, Meta(description="Only English posts count.")] | None = None
    author: Annotated[str | int, Meta(description="A screen name or an id.")] | None = None
    tickers: (
        Annotated[list[str] | str, Meta(description="Counted besides those in the text.")] | None
    ) = None
    source: Annotated[str, Meta(description=f"Where it is from; {SOURCE!r} if absent.")] | None = (
        None
    )
    author_followers: Count | None = None
    author_posts: Count | None = None
    news: Annotated[bool, Meta(description="Its channel is news, and not social.")] = False
    forum: Annotated[str, Meta(description="A subreddit or the like.")] | None = None
    handle: Annotated[str, Meta(description="The screen name, if `author` is an id.")] | None = None
    original_id: Annotated[str, Meta(description="Of the post that it reposts.")] | None = None

    def read(self) -> Found:
        author = None if self.author is None else str(self.author)
        tickers = self.tickers or ()
        row = Row(
            self.source or SOURCE,
            str(self.id),
            str(self.created_at),
            without_markup(self.text) if "<" in self.text else self.text,
            self.lang,
            author,
            author if self.handle is None else self.handle or None,
            self.author_followers,
            self.author_posts,
            self.original_id,
            split_tickers(tickers) if isinstance(tickers, str) else ",".join(tickers) or None,
            "news" if self.news else "social",
            self.forum,
        )
        return (row,)


class Unreadable(Format):
    """Stands for a row or line of a file that could not become a record, so that it is counted."""

    unreadable: str

    def read(self) -> Found:
        return [Skip(self.unreadable, "malformed")]


def split_tickers(listed: str) -> str | None:
    """Separate one cell's tickers with commas.

    >>> split_tickers("['BA', 'BRK.B']"), split_tickers("$BA $GE; BRK B; BP LN Equity")
    ('BA,BRK.B', '$BA,$GE,BRK B,BP LN Equity')
    """
    parts = re.split(r"""[][,;|'"{}\n]| (?=\$|[A-Z]{2})(?!(?i:\w\w )?(?i:equity)|US\b)""", listed)
    return ",".join(filter(None, map(str.strip, parts))) or None
