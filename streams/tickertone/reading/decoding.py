"""Decode a batch of raw records, of any mix of formats, or the rows of a table."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import batched
from typing import Any

import polars as pl
from msgspec.json import encode
from msgspec.structs import astuple

from tickertone.reading.chunks import MAX_RECORD_BYTES, TOO_LONG, Packed, unreadable
from tickertone.reading.columns import ROW_SCHEMA, Decoded, to_columns
from tickertone.reading.formats.base import DELETE_NOTICE, Found, Row, Skip
from tickertone.reading.formats.generic import steps
from tickertone.reading.formats.layout import Layout
from tickertone.reading.formats.native import Post
from tickertone.reading.recognising import Recogniser
from tickertone.reading.tables import Table
from tickertone.reading.times import iso_times
from tickertone.settings.reading import ReadingSettings

RECORDS_AT_ONCE = 256
NOT_A_POST = b'{"not_a_post":true}'


def decode(records: Sequence[bytes | None], settings: ReadingSettings) -> Decoded:
    """Turn each record that is not blank into posts or rejects. It is pure, and never raises."""
    if isinstance(records, PostTable):
        return records.decode()
    columns: dict[str, list[Any]] = {name: [] for name in ROW_SCHEMA}
    skips: list[Skip] = []
    read = Recogniser(settings).read
    found: Found
    # A few at a time, so that rows become columns while they are in the processor's cache.
    for some in batched(enumerate(records), RECORDS_AT_ONCE, strict=False):
        rows = []
        for index, record in some:
            if record is None:
                found = [Skip("a tombstone: a record with no value", "malformed")]
            elif not record or record.isspace():
                continue
            elif len(record) > MAX_RECORD_BYTES:
                found = [Skip(TOO_LONG, "malformed")]
            else:
                found = read(record)
            for item in found:
                item.record = index
                if isinstance(item, Row):
                    rows.append(astuple(item))
                else:
                    skips.append(item)
        for column, values in zip(columns.values(), zip(*rows, strict=True), strict=False):
            column += values
    return to_columns(columns, skips, settings)


@dataclass
class PostTable(Packed):
    """Rows of a table of posts. As a sequence it gives each as a record that needs no settings."""

    table: Table
    present: pl.Series
    """The positions of the rows that are not blank."""
    layout: Layout
    settings: ReadingSettings
    """With the order of day and month that the file has shown."""

    def __post_init__(self) -> None:
        self.size = self.table.size

    def __len__(self) -> int:
        return len(self.table)

    def decode(self) -> Decoded:
        cells, positions = self.table.cells[self.present], self.present.to_list()
        faults = dict(self.table.faults or {})
        rows: dict[str, list[Any]] = {"record": positions}
        for part, read, names in steps(self.layout, self.settings.date_order):
            if not any(names):
                rows[part] = [read(*names)] * len(positions)
                continue
            columns = [cells[name].to_list() if name else [None] * len(cells) for name in names]
            rows[part] = values = list[Any]()
            remaining = map(read, *columns, strict=True)
            while len(values) < len(positions):
                try:
                    values.extend(remaining)
                except (ValueError, TypeError) as error:
                    wrong_type = f"the {part} is a {error}" if type(error) is TypeError else None
                    faults.setdefault(positions[len(values)], wrong_type or str(error))
                    values.append(None)
        if faults:
            kept = [at for at, position in enumerate(positions) if position not in faults]
            rows = {part: [values[at] for at in kept] for part, values in rows.items()}
        skips = [Skip(fault, "malformed", record=at) for at, fault in faults.items()]
        return to_columns(rows, skips, self.settings)

    @cached_property
    def unpacked(self) -> list[bytes]:
        decoded, records = self.decode(), [b""] * len(self)
        for at, record in _native_records(decoded.posts):
            records[at] = record
        for at, reason, detail, _ in decoded.rejects:
            records[at] = self.table.unreadable(at, detail) if reason == "malformed" else NOT_A_POST
        return records


def portable(records: Sequence[bytes], settings: ReadingSettings) -> list[bytes]:
    """Rewrite each record whose meaning the settings change, as one that needs no settings.

    A worker that was given none then stores what a replay with them would.
    """
    if settings == ReadingSettings() or isinstance(records, PostTable):
        return list(records)
    meant, plain = decode(records, settings), decode(records, ReadingSettings())
    differing = meant.posts.join(plain.posts, meant.posts.columns, "anti", nulls_equal=True)
    changed = {reject.record for reject in set(meant.rejects) ^ set(plain.rejects)}
    changed |= {*differing["record"]}
    if settings.source:
        changed |= {reject.record for reject in meant.rejects if reject.detail == DELETE_NOTICE}

    entries: dict[int, list[bytes]] = {at: [] for at in changed}
    for at, record in _native_records(meant.posts.filter(pl.col("record").is_in(changed))):
        entries[at].append(record)
    for at, reason, detail, entry in meant.rejects:
        if at in changed and detail == DELETE_NOTICE:
            entries[at].append(_renamed_delete(entry or records[at], settings))
        elif at in changed:
            content = (entry or records[at]).decode(errors="replace")
            entries[at].append(unreadable(detail, content) if reason == "malformed" else NOT_A_POST)
    joined = {
        at: each[0] if len(each) == 1 else b"[%b]" % b",".join(each) for at, each in entries.items()
    }
    return [joined.get(at, record) for at, record in enumerate(records)]


def _renamed_delete(record: bytes, settings: ReadingSettings) -> bytes:
    """Write a delete notice that also names the source which the user gave."""
    skip = Recogniser(settings).read(record)[0]
    assert isinstance(skip, Skip) and skip.deletes
    source, post_id, author = skip.deletes
    notice = {"source": source, "renamed": settings.source, "id": post_id, "author": author}
    return encode({"delete": notice})


def _native_records(posts: pl.DataFrame) -> list[tuple[int, bytes]]:
    """Write each post as a `Post`, beside the position of its record."""
    fields = posts.select(
        "record",
        id="post_id",
        created_at=iso_times(),
        text=pl.col("text").str.replace_many(["&", "<"], ["&amp;", "&lt;"]),  # It is decoded again.
        lang=pl.when(~pl.col("english")).then(pl.lit("und")),
        author="author",
        tickers=pl.col("tickers").str.split(","),
        source="source",
        author_followers="author_followers",
        author_posts="author_posts",
        news=pl.col("channel") == "news",
        forum="forum",
        handle=pl.when(pl.col("handle").ne_missing(pl.col("author"))).then(
            pl.col("handle").fill_null("")
        ),
        original_id="original_id",
    )
    return [(at, encode(Post(*row))) for at, *row in fields.iter_rows()]
