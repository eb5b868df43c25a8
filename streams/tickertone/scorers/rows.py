"""Read rows of `text` and optional `target` from JSON or CSV, keeping their other fields."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import msgspec
import polars as pl
from msgspec import Raw

from tickertone.errors import TickertoneError
from tickertone.reading import expand
from tickertone.reading.chunks import Chunk, document_records, gathered, line_chunks, unreadable
from tickertone.reading.files import DOCUMENT, JSON_LINE
from tickertone.reading.formats.layout import NAMES, find_layout, simple
from tickertone.reading.recognising import repaired
from tickertone.reading.streams import Part, as_utf8
from tickertone.reading.tables import open_table
from tickertone.reading.text import opened
from tickertone.settings.reading import ReadingSettings
from tickertone.tickers import Watchlist

Report = Callable[[str], None]
FIELDS = msgspec.json.Decoder(dict[str, Raw])
STRING = msgspec.json.Decoder(str | None)


class Row(NamedTuple):
    origin: str
    line: int
    text: str
    target: str | None
    fields: dict[str, Raw]
    """All of the row, each value as the JSON that it was written in."""


def read_rows(
    paths: Sequence[str], settings: ReadingSettings, report: Report
) -> Iterator[list[Row]]:
    """Yield a few megabytes of rows at a time. A bad row or file is reported and passed over."""
    for path in expand(paths):
        try:
            with opened(path) as part:
                for chunk in _chunks(as_utf8(part), settings):
                    yield list(_rows(chunk, settings, report))
        except TickertoneError as error:
            report(str(error))


def as_batch(rows: Iterable[Row], watchlist: Watchlist) -> pl.DataFrame:
    """The columns that scorers read."""
    pairs = [(row.text, row.target) for row in rows]
    columns = {"text": pl.String, "target": pl.String}
    return watchlist.tag_targets(pl.DataFrame(pairs, columns, orient="row"))


@lru_cache(256)
def field_named(names: tuple[str, ...], *wanted: str) -> str | None:
    """The first of `wanted` that is among `names`, whatever its case and punctuation."""
    return next((name for each in wanted for name in names if simple(name) == simple(each)), None)


def _chunks(part: Part, settings: ReadingSettings) -> Iterator[Chunk]:
    head = part.head()
    if b"\0" in head[:256]:
        raise ValueError("not text: give JSON Lines or CSV")
    if DOCUMENT.match(head):
        return gathered(part.origin, document_records(part))
    if JSON_LINE.search(head) or not head.strip() or head.lstrip().startswith(b"{"):
        return line_chunks(part)
    table = open_table(part, [*NAMES, *settings.text_field], settings.encoding)
    _text_fields(table.header, settings)
    lines = (_csv_line(table.header, cells) for cells in table.rows)
    return gathered(part.origin, lines, table.first)


def _csv_line(header: tuple[str, ...], cells: list[str] | str) -> bytes:
    if isinstance(cells, str):
        return unreadable(cells)
    return msgspec.json.encode(dict(zip(header, cells, strict=False))) if cells else b""


def _rows(chunk: Chunk, settings: ReadingSettings, report: Report) -> Iterator[Row]:
    for line, record in enumerate(chunk.records(), chunk.first):
        try:
            if record.strip():
                yield Row(chunk.origin, line, *_read(record, settings))
        except RecursionError:
            report(f"{chunk.origin}:{line}: nested too deeply")
        except ValueError as error:
            report(f"{chunk.origin}:{line}: {error}")


def _read(record: bytes, settings: ReadingSettings) -> tuple[str, str | None, dict[str, Raw]]:
    try:
        fields = FIELDS.decode(record.decode())  # Given bytes, it would not check every field.
    except msgspec.DecodeError:
        fields = FIELDS.decode(repaired(record))
    names = tuple(fields)
    if names == ("unreadable", "content"):
        raise ValueError(_string(fields, "unreadable"))
    texts = [
        text
        for name in _text_fields(names, settings)
        if (text := _string(fields, name)) is not None
    ]
    if not texts:
        raise ValueError("the text is null")
    target = field_named(names, "target")
    return "\n".join(texts), (target and _string(fields, target)) or None, fields


@lru_cache(256)
def _text_fields(names: tuple[str, ...], settings: ReadingSettings) -> tuple[str, ...]:
    if "text" in names and not settings.text_field:
        return ("text",)
    found = find_layout(names, settings).text
    if not found:
        listed = ", ".join(repr(name[:30]) for name in names[:12])
        raise ValueError(f"no text among {listed or 'no fields'}: name it with --text-field")
    return found


def _string(fields: dict[str, Raw], name: str) -> str | None:
    try:
        value: str | None = STRING.decode(fields[name])
    except msgspec.ValidationError:
        raise ValueError(f"`{name}` is not a string") from None
    return value
