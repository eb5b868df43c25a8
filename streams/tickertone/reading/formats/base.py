"""What every adapter produces, and how formats are kept apart."""

from collections.abc import Sequence
from typing import Annotated, Literal

from msgspec import Meta, Struct

Count = Annotated[int, Meta(ge=-(2**63), le=2**63 - 1)]
Reason = Literal["malformed", "not_a_post"]
DELETE_NOTICE = "a delete notice"


class Row(Struct, gc=False):
    """A post as its source wrote it. Times, entities and languages are settled column by column."""

    source: str
    post_id: str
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


class Skip(Struct, gc=False):
    """Something that is no post. `deletes` is the source and id of a post that it withdraws."""

    detail: str
    reason: Reason = "not_a_post"
    deletes: tuple[str, str] | None = None
    record: int = 0


Found = Sequence[Row | Skip]


def deletion(source: str, post_id: str | int) -> Skip:
    return Skip(DELETE_NOTICE, deletes=(source, str(post_id)))


class Format(Struct, gc=False):
    """The few fields that are needed of one format; the decoder skips the rest."""

    def read(self) -> Found:
        raise NotImplementedError


def joined(title: str | None, body: str | None) -> str:
    """A title and what follows it, as one text."""
    return "\n".join(part for part in (title, body) if part)
