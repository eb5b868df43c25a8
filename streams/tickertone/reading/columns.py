"""Finish decoded rows column by column."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import polars as pl

from tickertone.reading.formats.base import Reason, Row, Skip
from tickertone.reading.formats.generic import made_id
from tickertone.reading.text import unescape
from tickertone.reading.times import iso_times, parse_times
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
ROW_SCHEMA["entry"] = pl.Binary()
NO_DELETES = pl.DataFrame(schema=dict.fromkeys(["source", "post_id", "author"], pl.String))
# X marks a post that is only cashtags, links or a few words with a code that names no language.
ENGLISH = r"(?i)^\s*(q[a-t][a-z]|zxx|art)?\s*$|(^|,)\s*(en|eng|english)([^\pL]|$)"
NO_TEXT = "a post with no text"
MAX_ID_BYTES = 2000  # With its source, an id must fit an entry of a Postgres index.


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
    entries: pl.Series
    """For each post, the bytes of its own entry if its record holds several, and else null."""


def to_columns(
    rows: Mapping[str, Any], skips: Sequence[Skip], settings: ReadingSettings
) -> Decoded:
    """Make posts of `rows`, which has a list of values for some of the fields of a `Row`."""
    texts = [unescape(text) if "&" in text else text for text in rows["text"]]
    columns = {**rows, "text": texts}
    frame = _without_nul(pl.DataFrame([_column(name, columns, len(texts)) for name in ROW_SCHEMA]))
    frame = frame.hstack(parse_times(frame["time"], settings))
    if frame["post_id"].has_nulls():
        at = frame["post_id"].is_null().arg_true()
        said = frame[at].select(iso_times().alias("time"), "author", "text").iter_rows()
        frame = frame.with_columns(frame["post_id"].scatter(at, [made_id(*row) for row in said]))
    languages = frame["lang"].unique().drop_nulls()
    english = languages.filter(languages.str.normalize("NFKC").str.contains(ENGLISH))
    frame = frame.with_columns(
        _composed(frame["text"]),
        pl.col("forum").str.to_lowercase().str.replace("^/?r/", ""),
        source=pl.lit(settings.source) if settings.source else "source",
        channel=pl.lit(settings.channel) if settings.channel else "channel",
        english=pl.col("lang").is_in(english.implode()).fill_null(True),
    )
    fault = pl.coalesce(
        pl.when(~pl.col("text").str.contains(r"\S")).then(pl.lit(NO_TEXT)),
        _id_fault("post_id", "author", "handle", "original_id", "forum"),
        "fault",
    )
    frame = frame.with_columns(fault=fault)
    rejects = [
        Reject(skip.record, skip.reason, skip.detail[:300].replace("\0", ""), skip.entry)
        for skip in skips
    ]
    if frame["fault"].count():
        faults = frame.select("record", "fault", "entry").drop_nulls("fault").iter_rows()
        rejects += [
            Reject(record, "not_a_post" if detail == NO_TEXT else "malformed", detail, entry)
            for record, detail, entry in faults
        ]
        frame = frame.filter(pl.col("fault").is_null())
    rejects.sort(key=lambda reject: reject[:3])
    deletes = _deletes(skips, settings.source)
    return Decoded(frame.select(POST_SCHEMA.names()), deletes, rejects, frame["entry"])


def _column(name: str, columns: Mapping[str, Any], length: int) -> pl.Series:
    values = columns.get(name)
    if not values or (values[0] is None and values.count(None) == length):
        return pl.Series(name, dtype=ROW_SCHEMA[name]).clear(length)
    return pl.Series(name, values, ROW_SCHEMA[name])


def _deletes(skips: Sequence[Skip], source: str | None) -> pl.DataFrame:
    """List what is withdrawn: under its usual source, and under the one that the user gave."""
    withdrawn = [
        (name, *skip.deletes[1:])
        for skip in skips
        if skip.deletes
        for name in dict.fromkeys([skip.deletes[0], source or skip.renamed or skip.deletes[0]])
    ]
    if not withdrawn:
        return NO_DELETES
    deletes = pl.DataFrame(withdrawn, NO_DELETES.schema, orient="row")
    return _without_nul(deletes).filter(
        _id_fault("post_id", "author").is_null(), pl.col("author").ne_missing("")
    )


@cache
def _id_fault(*names: str) -> pl.Expr:
    room = MAX_ID_BYTES - pl.col("source").str.len_bytes().cast(pl.Int64)
    too_long = f"with its source, is longer than {MAX_ID_BYTES:,} bytes"
    return pl.coalesce(
        pl.when(pl.col("post_id") == "").then(pl.lit("the id is empty")),
        *(
            pl.when(pl.col(name).str.len_bytes() > room).then(pl.lit(f"the {name}, {too_long}"))
            for name in names
        ),
    )


def _composed(texts: pl.Series) -> pl.Series:
    """Join letters to their accents, which macOS keeps apart."""
    accented = texts.str.contains("[\u0300-\u036f]").arg_true()
    return texts.scatter(accented, texts[accented].str.normalize("NFC")) if len(accented) else texts


def _without_nul(frame: pl.DataFrame) -> pl.DataFrame:
    return frame.with_columns(pl.col(pl.String).str.replace_all("\0", "", literal=True))
