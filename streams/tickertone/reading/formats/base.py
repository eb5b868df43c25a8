"""What every adapter produces, and how formats are kept apart."""

from collections.abc import Sequence
from typing import Annotated, Literal

from msgspec import Meta, Struct

Count = Annotated[int, Meta(ge=-(2**63), le=2**63 - 1)]
Reason = Literal["malformed", "not_a_post"]
DELETE_NOTICE = "a delete notice"


class Row(Struct, gc=False):
    """A post as its source wrote it. Its time, entities and language are read column by column."""

    source: str
    post_id: str | None
    """None to have one made."""
    time: str
    text: str
    lang: str | None = None
    author: str | None = None
    handle: str | None = None
    author_followers: int | None = None
    author_posts: int | None = None
    original_id: str | None = None
    tickers: str | None = None
    channel: str = "social"
    forum: str | None = None
    record: int = 0
    entry: bytes | None = None
    """The post's own bytes, where its record holds several."""


class Skip(Struct, gc=False):
    """Something that is no post. `deletes` is the source, post and author that it withdraws."""

    detail: str
    reason: Reason = "not_a_post"
    deletes: tuple[str, str | None, str | None] | None = None
    renamed: str | None = None
    """Another source from which it withdraws the same."""
    record: int = 0
    entry: bytes | None = None


Found = Sequence[Row | Skip]


def deletion(source: str, post_id: str | int | None, author: str | None = None) -> Skip:
    return Skip(DELETE_NOTICE, deletes=(source, None if post_id is None else str(post_id), author))


class Format(Struct, gc=False):
    """The few fields that are needed of one format; the decoder skips the rest."""

    def read(self) -> Found:
        raise NotImplementedError


def joined(title: str | None, body: str | None) -> str:
    """Join a title and what follows it."""
    return "\n".join(part for part in (title, body) if part)
