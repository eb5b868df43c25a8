"""Finish decoded rows column by column."""

import html
import re
from collections.abc import Sequence
from dataclasses import dataclass
from html.entities import html5
from operator import attrgetter
from typing import NamedTuple

import polars as pl

from tickertone.reading.formats.base import Reason, Row, Skip
from tickertone.reading.times import parse_times
from tickertone.settings.reading import ReadingSettings

POST_SCHEMA = pl.Schema(
    {
        "record": pl.UInt32(),
        "source": pl.String(),
        "post_id": pl.String(),
        "posted_at": pl.Datetime("us", "UTC"),
        "date_only": pl.Boolean(),
        "text": pl.String(),
        "english": pl.Boolean(),
        "author": pl.String(),
        "handle": pl.String(),
        "author_followers": pl.Int64(),
        "author_posts": pl.Int64(),
        "original_id": pl.String(),
        "tickers": pl.String(),
        "channel": pl.String(),
        "forum": pl.String(),
    }
)
ROW_SCHEMA = {name: POST_SCHEMA.get(name, pl.String()) for name in Row.__struct_fields__}
DELETE_SCHEMA = {"source": pl.String, "post_id": pl.String}
ENTITY = re.compile(r"&(#\d{1,7};|#[xX][0-9a-fA-F]{1,6};|\w{2,32};)")
ENGLISH = r"(?i)^\s*$|(^|,)\s*(en|eng|english)([^\pL]|$)"
MAX_ID_BYTES = 2000  # With its source, an id must fit an entry of a Postgres index.
USABLE_ID = (pl.col("post_id") != "") & (
    pl.col("source").str.len_bytes() + pl.col("post_id").str.len_bytes() <= MAX_ID_BYTES
)


class Reject(NamedTuple):
    """A record, or one entry of a page, that gave no post."""

    record: int
    reason: Reason
    detail: str
    entry: bytes | None = None
    """The bytes of that entry, where the record holds several."""


@dataclass
class Decoded:
    """What a batch of records held. Each delete notice is also a reject."""

    posts: pl.DataFrame
    deletes: pl.DataFrame
    """`source`, with the `post_id` of a deleted post or the `author` of a deleted account."""
    rejects: list[Reject]


def to_columns(rows: Sequence[Row], skips: Sequence[Skip], settings: ReadingSettings) -> Decoded:
    for row in rows:
        if "&" in row.text:
            row.text = unescape(row.text)
    frame = pl.DataFrame(
        {name: list(map(attrgetter(name), rows)) for name in ROW_SCHEMA}, ROW_SCHEMA
    )
    frame = _without_nul(frame).hstack(parse_times(frame["time"], settings))
    languages = frame["lang"].unique().drop_nulls()
    english = languages.filter(languages.str.normalize("NFKC").str.contains(ENGLISH))
    id_fault = pl.lit(f"the id is empty, or longer than {MAX_ID_BYTES:,} bytes")
    frame = frame.with_columns(
        _composed(frame["text"]),
        english=pl.col("lang").is_in(english.implode()).fill_null(True),
        fault=pl.when(USABLE_ID).then("fault").otherwise(id_fault),
    )
    rejects = [
        Reject(skip.record, skip.reason, skip.detail[:300].replace("\0", "")) for skip in skips
    ]
    if frame["fault"].count():
        faults = frame.select("record", "fault").drop_nulls().iter_rows()
        rejects += [Reject(record, "malformed", fault) for record, fault in faults]
        frame = frame.filter(pl.col("fault").is_null())
    withdrawn = [skip.deletes for skip in skips if skip.deletes]
    deletes = _without_nul(pl.DataFrame(withdrawn, DELETE_SCHEMA, orient="row")).filter(USABLE_ID)
    deletes = deletes.with_columns(author=pl.lit(None, pl.String))
    return Decoded(frame.select(POST_SCHEMA.names()), deletes, sorted(rejects))


def unescape(text: str) -> str:
    """Decode HTML entities, but only whole ones: `html.unescape` would spoil a link's `&copy=1`.

    >>> unescape("AT&amp;T&#39;s S&P ?a=1&copy=2")
    "AT&T's S&P ?a=1&copy=2"
    """
    return ENTITY.sub(_character, text)


def _character(entity: re.Match[str]) -> str:
    return html.unescape(entity[0]) if entity[1][0] == "#" else html5.get(entity[1], entity[0])


def _composed(texts: pl.Series) -> pl.Series:
    """Join letters to their accents, which macOS keeps apart."""
    accented = texts.str.contains("[\u0300-\u036f]").arg_true()
    return texts.scatter(accented, texts[accented].str.normalize("NFC")) if len(accented) else texts


def _without_nul(frame: pl.DataFrame) -> pl.DataFrame:
    return frame.with_columns(pl.col(pl.String).str.replace_all("\0", "", literal=True))
