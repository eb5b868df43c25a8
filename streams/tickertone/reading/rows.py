"""Turn the rows of a CSV or Parquet file into lines in the own post shape."""

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from typing import Any

import msgspec
import polars as pl

from tickertone.errors import TickertoneError
from tickertone.reading.chunks import Chunk, batched, gathered, unreadable
from tickertone.reading.formats.generic import identified, to_post
from tickertone.reading.formats.layout import NAMES, Layout, find_layout, mapped_fields, simple
from tickertone.reading.formats.own import Post
from tickertone.reading.streams import Part
from tickertone.reading.tables import open_table
from tickertone.reading.times import AMBIGUOUS, date_order_of, iso_times, parse_times
from tickertone.settings.reading import ReadingSettings

BATCH_BYTES = 32 * 2**20
PARQUET_ROWS = 20_000
MIDNIGHT = re.compile(r"[T ](0?0:00(:00(\.0+)?)?|12:00(:00)? ?AM)$")

Entry = Post | bytes  # A post, or the line that takes the place of a row that is none.


def csv_chunks(part: Part, settings: ReadingSettings) -> Iterator[Chunk]:
    table = open_table(part, [*NAMES, *mapped_fields(settings)], settings.encoding)
    layout = _layout(table.header, settings)
    entries = (_csv_entry(table.header, row, layout) for row in table.rows)
    return gathered(part.origin, post_lines(entries, settings), table.first)


def parquet_chunks(part: Part, settings: ReadingSettings) -> Iterator[Chunk]:
    return gathered(part.origin, post_lines(_parquet_entries(part, settings), settings))


def post_lines(entries: Iterable[Entry], settings: ReadingSettings) -> Iterator[bytes]:
    """Encode posts with their times settled. The first batch shows how the file writes them."""
    batches = batched(entries, BATCH_BYTES, _size)
    batch = next(batches, [])
    times = [str(post.created_at) for post in batch if isinstance(post, Post) and post.created_at]
    order = settings.date_order or date_order_of(times)
    settings = msgspec.structs.replace(settings, date_order=order)
    # Spreadsheets and data frames write a bare date as its midnight, before anything was posted.
    only_dates = len(times) > 1 and all(map(MIDNIGHT.search, times))
    for rows in chain([batch], batches):
        written = [str(row.created_at) if isinstance(row, Post) else "" for row in rows]
        if only_dates:
            written = [MIDNIGHT.sub("", time) for time in written]
        yield from _encoded(rows, written, settings)


def _size(entry: Entry) -> int:
    """Roughly the memory that it takes."""
    return 400 + len(entry if isinstance(entry, bytes) else entry.text)


def _encoded(rows: list[Entry], written: list[str], settings: ReadingSettings) -> Iterator[bytes]:
    parsed = parse_times(pl.Series(written, dtype=pl.String), settings)
    if len(ambiguous := parsed.filter(pl.col("fault").str.ends_with(AMBIGUOUS))):
        raise TickertoneError(ambiguous["fault"][0])
    iso = iso_times(settings.timezone)
    for row, (time, fault) in zip(rows, parsed.select(iso, "fault").iter_rows(), strict=True):
        if isinstance(row, bytes):
            yield row
        elif fault:
            yield unreadable(fault, row)
        else:
            row.created_at = time
            yield msgspec.json.encode(identified(row))


def _layout(header: tuple[str, ...], settings: ReadingSettings) -> Layout:
    for name in mapped_fields(settings):
        if simple(name) not in map(simple, header):
            raise ValueError(f"no column {name!r} among {', '.join(header)[:200]}")
    layout = find_layout(header, settings)
    layout.require("column", header)
    return layout


def _csv_entry(header: tuple[str, ...], row: list[str] | str, layout: Layout) -> Entry:
    if isinstance(row, str):
        return unreadable(row)
    cells = reversed(list(zip(header, row, strict=False)))  # The first of two like names wins.
    return _entry(dict(cells), layout) if row else b""


def _entry(row: Mapping[str, Any], layout: Layout) -> Entry:
    try:
        return to_post(row, layout)
    except ValueError as error:
        return unreadable(str(error), row)


def _parquet_entries(part: Part, settings: ReadingSettings) -> Iterator[Entry]:
    try:
        scan = pl.scan_parquet(part.seekable())
        while any(isinstance(kind, pl.Struct) for kind in scan.collect_schema().dtypes()):
            scan = scan.unnest(pl.selectors.struct(), separator=".")
        layout = _layout(tuple(scan.collect_schema()), settings)
        scan = scan.select(layout.fields()).with_columns(
            (pl.selectors.temporal() | pl.selectors.binary() | pl.selectors.decimal()).cast(str),
            pl.selectors.float().fill_nan(None),
        )
        for frame in scan.collect_batches(chunk_size=PARQUET_ROWS):
            yield from (_entry(row, layout) for row in frame.iter_rows(named=True))
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        cause = str(error).partition("\n")[0]
        raise ValueError(f"truncated or unreadable Parquet: {cause}") from None
