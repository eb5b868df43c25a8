"""Read rows of `text` and optional `target` from any kind of file, keeping their other fields."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache, partial
from typing import NamedTuple

import msgspec
import polars as pl
from msgspec import Raw

from tickertone.reading import Chunk, Input, Problem, read_files
from tickertone.reading.chunks import UNREADABLE
from tickertone.reading.formats.generic import flatten, read_text
from tickertone.reading.formats.layout import NAMES, find_layout, listed, simple
from tickertone.reading.streams import Part
from tickertone.reading.tables import Table
from tickertone.reading.wrappers import FIELDS, LISTS, find_records, with_repair
from tickertone.settings.reading import ReadingSettings
from tickertone.tickers import Watchlist

Report = Callable[[str], None]
Found = tuple[str, str | None, dict[str, Raw]] | str  # A text, a target and all fields, or a fault.


class Row(NamedTuple):
    origin: str
    line: int
    text: str
    target: str | None
    fields: dict[str, Raw]
    """All of the row, each value as the JSON that it was written in."""


def read_rows(
    inputs: Sequence[Input], settings: ReadingSettings, report: Report
) -> Iterator[list[Row]]:
    """Yield a few megabytes of rows at a time. A bad row or file is reported and passed over."""

    def read(part: Part, chunks: Iterator[Chunk]) -> Iterator[list[Row]]:
        for chunk in chunks:
            table = chunk.lines
            if isinstance(table, Table) and (lack := _lack(tuple(table.cells.columns), settings)):
                raise ValueError(lack)
            yield list(_rows(chunk, settings, report))

    for found in read_files(inputs, [*NAMES, *settings.text_field], settings, read):
        if isinstance(found, Problem):
            report(f"{found.origin}: {found.message}")
        else:
            yield found


def as_batch(rows: Iterable[Row], watchlist: Watchlist) -> pl.DataFrame:
    """Make the columns that scorers read."""
    pairs = [(row.text, row.target) for row in rows]
    columns = {"text": pl.String, "target": pl.String}
    return watchlist.tag_targets(pl.DataFrame(pairs, columns, orient="row"))


@lru_cache(256)
def field_named(names: tuple[str, ...], *wanted: str) -> str | None:
    """Return the first of `wanted` that is among `names`, whatever its case and punctuation."""
    return next((name for each in wanted for name in names if simple(name) == simple(each)), None)


def _rows(chunk: Chunk, settings: ReadingSettings, report: Report) -> Iterator[Row]:
    read = partial(_entries, settings)
    for line, record in enumerate(chunk.records(), chunk.first):
        entries: list[Found]
        try:
            if record.startswith(UNREADABLE):
                raise ValueError(msgspec.json.decode(record.partition(b"\n")[0])["unreadable"])
            entries = with_repair(read, record) if record.decode().strip() else []
        except ValueError as error:
            entries = [str(error)]
        for found in entries:
            if isinstance(found, str):
                report(f"{chunk.origin}:{line}: {found}")
            else:
                yield Row(chunk.origin, line, *found)


def _entries(settings: ReadingSettings, record: bytes) -> list[Found]:
    """Read a record that is a row, or else the rows that it wraps."""
    entries = find_records(record, partial(_read, settings)) or [(record, None)]
    return [
        found
        or (entry.lstrip().startswith(b"{") and _lack(tuple(FIELDS.decode(entry)), settings))
        or "Expected `object`"
        for entry, found in entries
    ]


def _read(settings: ReadingSettings, record: bytes) -> Found | None:
    """Return None for an object that has no text, or that lists others which have."""
    fields, value = FIELDS.decode(record), msgspec.json.decode(record)
    flat = value if "text" in fields and not settings.text_field else flatten(value)
    layout = find_layout(names := tuple(flat), settings)
    firsts = (
        value[name][0]
        for name in LISTS & value.keys()
        if isinstance(value[name], list) and value[name]
    )
    if _lack(names, settings) or any(
        isinstance(each, dict) and not _lack(tuple(each), settings) for each in firsts
    ):
        return None
    parts = ("text",) if flat is value else layout.fields["text"]
    if all(flat[name] is None for name in parts):
        return "the text is null"
    target = flat.get(field_named(names, "target") or "")
    if not isinstance(target, str | None):
        return "`target` is not a string"
    try:
        text = read_text(
            layout, flat.get(next(iter(layout.fields["source"]), "")), *map(flat.get, parts)
        )
    except TypeError:
        return f"`{parts[-1]}` is not a string"
    return text, target or None, fields


@lru_cache(256)
def _lack(names: tuple[str, ...], settings: ReadingSettings) -> str | None:
    """Say why no text can be found among these fields, if none can."""
    layout = find_layout(names, settings)
    for name in settings.text_field:
        if name not in layout.matched:
            return f"no field {name!r} among {listed(names)}"
    return (
        None
        if layout.fields["text"]
        else f"no text among {listed(names)}: name it with --text-field"
    )
