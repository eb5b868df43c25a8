"""The product's own post shape."""

import re
from typing import Annotated

from msgspec import Meta

from tickertone.reading.formats.base import Count, Format, Found, Row, Skip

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
    news: Annotated[bool, Meta(description="News may name any number of cashtags.")] = False

    def read(self) -> Found:
        author = None if self.author is None else str(self.author)
        tickers = self.tickers
        if isinstance(tickers, str):
            tickers = split_tickers(tickers)
        row = Row(
            self.source or SOURCE,
            str(self.id),
            str(self.created_at),
            self.text,
            self.lang,
            author,
            author,
            self.author_followers,
            self.author_posts,
            None,
            ",".join(tickers) if tickers else None,
            "news" if self.news else "social",
        )
        return (row,)


class Unreadable(Format):
    """Stands for a row or line of a file that could not become a record, so that it is counted."""

    unreadable: str

    def read(self) -> Found:
        return [Skip(self.unreadable, "malformed")]


def split_tickers(listed: str) -> list[str]:
    """The tickers in one cell.

    >>> split_tickers("['BA', 'BRK.B']"), split_tickers("$BA $GE; BRK B")
    (['BA', 'BRK.B'], ['$BA', '$GE', 'BRK B'])
    """
    parts = re.split(r"""[][,;|'"{}\n]| (?=\$|[A-Z]{2})""", listed)
    return [part.strip() for part in parts if part.strip()]
