"""Read a small table, such as prices or a list of companies, whole and as strings."""

from collections.abc import Collection, Iterable, Iterator
from functools import partial
from itertools import chain
from typing import Any

import msgspec
import polars as pl

from tickertone.errors import TickertoneError
from tickertone.reading.chunks import Chunk, Problem
from tickertone.reading.files import Input, read_files
from tickertone.reading.formats.layout import simple
from tickertone.reading.streams import OR_CP1252, Part
from tickertone.reading.tables import Table, as_text, unique_names
from tickertone.reading.times import date_order_of, parse_time
from tickertone.reading.wrappers import find_records, with_repair
from tickertone.settings.reading import ReadingSettings


def read_table(source: Input, columns: Collection[str]) -> pl.DataFrame:
    """Read any kind of file, or a frame, as stripped strings with empty cells null.

    The header is the early row with the most of `columns`, whatever their case or punctuation. In
    JSON, the rows are the objects that have one of them. Raises TickertoneError for any bad row.
    """

    def frames(part: Part, chunks: Iterator[Chunk]) -> Iterator[pl.DataFrame]:
        table, numbers = whole_table(chunks, columns)
        for at, fault in (table.faults or {}).items():
            raise ValueError(f"row {numbers[at]}: {fault}")
        yield table.cells.filter(~table.blank()).select(pl.all().replace("", None))

    found = []
    for frame in read_files([source], columns, ReadingSettings(), frames):
        if isinstance(frame, Problem):
            raise TickertoneError(f"{frame.origin}: {frame.message}")
        found.append(frame)
    return pl.concat(found or [pl.DataFrame()], how="diagonal")


def whole_table(chunks: Iterable[Chunk], columns: Collection[str]) -> tuple[Table, list[int]]:
    """Join one file's chunks as stripped strings, and give the number of each row."""
    header: tuple[str, ...] = ()
    frames, numbers, faults, raw = [], list[int](), dict[int, str](), []
    for chunk in chunks:
        table = chunk.lines
        if isinstance(table, Table):
            rows = list(range(chunk.first, chunk.first + len(table)))
        else:
            table, rows = _from_json(chunk, columns)
        cells = as_text(table.cells.drop(pl.selectors.nested()))
        frames.append(
            cells.select(pl.when(~table.blank()).then(pl.all().str.strip_chars()).name.keep())
        )
        faults |= {len(numbers) + at: fault for at, fault in (table.faults or {}).items()}
        header, numbers = header or table.header, numbers + rows
        raw += [] if table.raw is None else [table.raw]
    cells = pl.concat(frames or [pl.DataFrame()], how="diagonal")
    written = dict(zip(unique_names(header), header, strict=True))
    header = tuple(written.get(name, name) for name in cells.columns)
    return Table(header, cells, pl.concat(raw) if raw else None, faults), numbers


def _from_json(chunk: Chunk, columns: Collection[str]) -> tuple[Table, list[int]]:
    known = set(map(simple, columns))

    def cells_of(fields: dict[str, Any]) -> dict[str, str]:
        return {name: str(each) for name, each in fields.items() if type(each) in (str, int, float)}

    def rows_in(record: bytes) -> list[dict[str, str]] | None:
        """Return the object, or the rows that it lists if its only known field is a symbol, say."""
        cells = cells_of(fields := msgspec.json.decode(record))
        if len(names := [name for name in cells if simple(name) in known]) != 1:
            return [cells] if names else None
        listed = chain.from_iterable(each for each in fields.values() if isinstance(each, list))
        shared = {names[0]: cells[names[0]]}
        return [shared | cells_of(each) for each in listed if isinstance(each, dict)] or [cells]

    rows, numbers, faults = list[dict[str, Any]](), [], {}
    for number, line in enumerate(chunk.lines, chunk.first):
        if not (text := line.decode(errors=OR_CP1252).strip()):
            continue
        try:
            entries = with_repair(partial(find_records, read=rows_in), text.encode())
            found = [cells for _, each in entries for cells in each or [{}]]
            fault = f"no object has a field such as {', '.join(list(columns)[:12])}"
        except ValueError as error:
            found, fault = [], str(error)
        for cells in found or [{}]:
            if not cells:
                faults[len(rows)] = fault
            rows.append(cells)
            numbers.append(number)
    header = tuple({name: None for cells in rows for name in cells}) or ("",)
    table = [[cells.get(name) for name in header] for cells in rows]
    frame = pl.DataFrame(table, dict.fromkeys(unique_names(header), pl.String), orient="row")
    return Table(header, frame, None, faults), numbers


def parse_dates(values: pl.Series, date_order: str | None = None) -> pl.Series:
    """Read a column of strings as dates. Raises TickertoneError, naming the value.

    01/02/2024 is read in the order that the rest of the column shows, or else by `date_order`.
    """
    order = date_order or date_order_of(values)
    try:
        dates = [parse_time(value, order)[0].date() if value else None for value in values]
    except ValueError as error:
        raise TickertoneError(str(error)) from error
    return pl.Series(values.name, dates, pl.Date)
