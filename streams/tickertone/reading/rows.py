"""Read inputs as chunks of posts, with what each file shows of how it is written."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, groupby
from typing import Any

import msgspec
import polars as pl

from tickertone.reading.chunks import MAX_RECORD_BYTES, Chunk, Problem, batched
from tickertone.reading.decoding import PostTable
from tickertone.reading.files import Input, Member, origin_of, read_files
from tickertone.reading.formats.layout import NAMES, find_layout, listed, mapped_fields
from tickertone.reading.formats.native import Post
from tickertone.reading.news import post_table
from tickertone.reading.recognising import Recogniser
from tickertone.reading.streams import Part
from tickertone.reading.tables import Table, as_text
from tickertone.reading.times import AMBIGUOUS, date_order_of
from tickertone.settings.reading import ReadingSettings

NO_RECORDS = "it holds no records"
DAY_OR_MONTH_FIRST = r"(?:^|\s)\d\d?[./-] ?\d\d?[./-] ?\d\d"
MIDNIGHT = r"[T ](?:0?0:00(?::00(?:\.0+)?)?|12:00(?::00)? ?AM)( ?(?:Z|UTC|GMT|[+-]\d\d:?\d\d))?$"


def read_chunks(
    inputs: Sequence[Input],
    settings: ReadingSettings,
    advance: Callable[[int], None] = lambda amount: None,
) -> Iterator[Chunk | Problem]:
    """Yield every record of every input. A file that fails yields a Problem, and the rest go on."""
    return read_chunks_or_members(inputs, settings, advance, defer=None)


def read_chunks_or_members(
    inputs: Sequence[Input],
    settings: ReadingSettings,
    advance: Callable[[int], None],
    defer: Callable[[Member], Member] | None = lambda member: member,
) -> Iterator[Any]:
    """Like `read_chunks`, but yield an archive's compressed members for it to read later."""
    columns, read = [*NAMES, *mapped_fields(settings)], partial(_post_chunks, settings)
    for each in inputs:
        empty = True
        for found in read_files([each], columns, settings, read, advance, defer):
            empty = empty and isinstance(found, Chunk) and _is_blank(found.lines)
            yield found
        if empty:
            yield Problem(origin_of(each), NO_RECORDS)


def _is_blank(records: Sequence[bytes]) -> bool:
    if isinstance(records, PostTable):
        return records.present.is_empty() and not records.table.faults
    return not any(map(bytes.strip, records))


def _post_chunks(settings: ReadingSettings, part: Part, chunks: Iterator[Chunk]) -> Iterator[Chunk]:
    """Look ahead as far as it takes to learn how one file is written, and then yield it all."""
    ahead, recogniser = list[Chunk](), Recogniser(settings)
    for chunk in chunks:
        ahead.append(chunk)
        if isinstance(chunk.lines, Table):
            yield from _tables(chain(ahead, chunks), settings)
            return
        for record in chunk.lines if recogniser.unmatched else ():
            if recogniser.read(record) and not recogniser.unmatched:
                break
        if not recogniser.unmatched or chunk.waited:
            yield from chain(ahead, chunks)
            return
        if sum(each.size for each in ahead) > MAX_RECORD_BYTES:
            break
    if ahead:
        raise ValueError(f"no post has a field {min(recogniser.unmatched)!r}")


def _tables(chunks: Iterator[Any], settings: ReadingSettings) -> Iterator[Chunk]:
    """Turn chunks of a `Table` into chunks of posts, finding the columns of each sheet anew."""
    for _, sheet in groupby(chunks, lambda chunk: chunk.origin):
        dates: set[str] | None = None
        order: str | None = settings.date_order
        for batch in batched(sheet, MAX_RECORD_BYTES, lambda chunk: chunk.size):
            tables = [_post_table(chunk.lines, settings) for chunk in batch]
            names = tables[0].layout.fields["time"]
            times = pl.concat(each.table.cells[list(names)] for each in tables)
            written = [column.filter(column.str.contains(r"\d")) for column in times]
            if dates is None:  # Spreadsheets and data frames write a bare date as its midnight.
                dates = {each.name for each in written if _all_midnights(each)}
            numeric = pl.concat(written).str.extract(f"({DAY_OR_MONTH_FIRST}+)").drop_nulls()
            order = order or date_order_of(numeric.unique())
            for chunk, rows in zip(batch, tables, strict=True):
                rows.settings = msgspec.structs.replace(settings, date_order=order)
                bare = (pl.col(name).str.replace(MIDNIGHT, "$1") for name in dates)
                rows.table.cells = rows.table.cells.with_columns(bare)
                for reject in rows.decode().rejects if len(numeric) and not order else ():
                    if reject.detail.endswith(AMBIGUOUS):
                        raise ValueError(reject.detail)
                yield replace(chunk, lines=rows)


def _all_midnights(times: pl.Series) -> bool:
    return len(times) > 1 and times.str.contains(MIDNIGHT).all()


def _post_table(table: Table, settings: ReadingSettings) -> PostTable:
    """Find the columns that matter, and keep only those."""
    cells = table.cells.with_columns(
        column.list.eval(pl.element().struct.field(inner.name)).alias(
            f"{column.name}[].{inner.name}"
        )
        for column in table.cells
        if isinstance(column.dtype, pl.List) and isinstance(column.dtype.inner, pl.Struct)
        for inner in column.dtype.inner.fields
    )
    names = tuple(cells.columns)
    layout = find_layout(names, settings)
    for name in set(mapped_fields(settings)) - layout.matched:
        raise ValueError(f"no column {name!r} among {listed(names)}")
    if lack := layout.lack("column", names):
        raise ValueError(lack)
    cells = as_text(cells[list(dict.fromkeys(chain(*layout.fields.values())))])
    if any(cells[name].dtype != pl.String for name in layout.fields["time"]):
        raise ValueError("the time column holds lists: name another with --time-field")
    return PostTable(replace(table, cells=cells), (~table.blank()).arg_true(), layout, settings)


def post_lines(posts: Sequence[Post], settings: ReadingSettings) -> Iterator[bytes]:
    """Write a feed's posts as records that need no settings, one for each."""
    unmapped = ReadingSettings(
        settings.timezone, settings.date_order, source=settings.source, channel=settings.channel
    )
    for chunk in _tables(iter([Chunk("feed", 1, post_table(posts))]), unmapped):
        yield from chunk.lines
