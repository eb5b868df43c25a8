"""Read CSV as people save it: any usual separator or encoding, with titles above the header."""

import csv
import io
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import chain, islice

import polars as pl

from tickertone.errors import TickertoneError
from tickertone.reading.chunks import MAX_RECORD_BYTES, TOO_LONG
from tickertone.reading.formats.layout import simple
from tickertone.reading.streams import Part, as_utf8, buffered
from tickertone.reading.text import FilePath, encoding_of, opened
from tickertone.reading.times import date_order_of, parse_time

SEPARATORS = ",\t;|"
MAX_TITLE_ROWS = 30
SAMPLE_BYTES = 4 * 2**20


@dataclass(frozen=True)
class Table:
    """`first` is the number of the row after the header, as a spreadsheet would show it."""

    header: tuple[str, ...]
    first: int
    rows: Iterator[list[str]]

    def is_filler(self, row: list[str]) -> bool:
        """An empty row, or the header again, as when files are joined."""
        return not "".join(row).strip() or _names(row) == self.header


def read_table(path: FilePath, columns: Collection[str]) -> pl.DataFrame:
    """A CSV file as stripped strings, with empty cells null. Raises TickertoneError.

    The header is the early row with the most of `columns`, whatever their case or punctuation.
    """
    with opened(path) as part:
        table = open_table(as_utf8(part), columns)
        width, rows = len(table.header), []
        for number, row in enumerate(table.rows, table.first):
            if any(row[width:]):
                raise ValueError(f"row {number} has {len(row)} cells, but the header has {width}")
            if not table.is_filler(row):
                rows.append([cell.strip() or None for cell in row + [""] * width][:width])
    names = [
        name if name and name not in table.header[:index] else f"column {index + 1}"
        for index, name in enumerate(table.header)
    ]
    return pl.DataFrame(rows, dict.fromkeys(names, pl.String), orient="row")


def parse_dates(values: pl.Series, date_order: str | None = None) -> pl.Series:
    """A column of strings as the dates written in it. Raises TickertoneError, naming the value.

    01/02/2024 is read in the order that the rest of the column shows, or else by `date_order`.
    """
    order = date_order or date_order_of(values)
    try:
        dates = [parse_time(value, order)[0].date() if value else None for value in values]
    except ValueError as error:
        raise TickertoneError(str(error)) from error
    return pl.Series(values.name, dates, pl.Date)


def open_table(part: Part, columns: Collection[str], encoding: str | None = None) -> Table:
    """Find the separator and header that name the most of `columns`, and stream what follows."""
    csv.field_size_limit(MAX_RECORD_BYTES)
    sample = part.stream.read(SAMPLE_BYTES)
    sample += part.stream.readline(SAMPLE_BYTES)
    encoding = encoding or encoding_of(sample)
    lines = chain(_lines(buffered(io.BytesIO(sample)), encoding), _lines(part.stream, encoding))
    top = list(islice(lines, MAX_TITLE_ROWS))
    known = {simple(name) for name in columns}
    _, _, skipped, separator = max(
        (
            (len(known.intersection(map(simple, row))), -index, index, separator)
            for separator in reversed(SEPARATORS)
            for index, line in enumerate(top)
            for row in csv.reader([line[: 2**16]], delimiter=separator)
        ),
        key=lambda found: (*found[:2], top[found[2]].count(found[3])),
        default=(0, 0, 0, ","),
    )
    rows = _rows(chain(top[skipped:], lines), separator, skipped)
    return Table(_names(next(rows, [])), skipped + 2, rows)


def _lines(stream: io.BufferedReader, encoding: str) -> Iterator[str]:
    text = io.TextIOWrapper(stream, encoding, "replace", newline="")
    while line := text.readline(MAX_RECORD_BYTES):
        if len(line) == MAX_RECORD_BYTES:
            raise ValueError(TOO_LONG)
        yield line


def _rows(lines: Iterator[str], separator: str, skipped: int) -> Iterator[list[str]]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    try:
        yield from reader
    except csv.Error as error:
        raise ValueError(f"broken CSV at line {skipped + reader.line_num}: {error}") from None


def _names(row: list[str]) -> tuple[str, ...]:
    return tuple(cell.strip().lstrip("\ufeff") for cell in row)
