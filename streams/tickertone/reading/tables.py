"""Read CSV as people save it: any usual separator or encoding, with titles above the header."""

import csv
import io
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import chain, islice

import polars as pl

from tickertone.errors import TickertoneError
from tickertone.reading.chunks import MAX_RECORD_BYTES, whole_lines
from tickertone.reading.formats.layout import simple
from tickertone.reading.streams import Part, as_utf8
from tickertone.reading.text import FilePath, encoding_of, opened
from tickertone.reading.times import date_order_of, parse_time

SEPARATORS = ",\t;|"
MAX_TITLE_ROWS = 30


@dataclass(frozen=True)
class Table:
    """`first` is the number of the row after the header, as a spreadsheet would show it.

    A row that cannot be split into the header's cells comes as a string that says why.
    """

    header: tuple[str, ...]
    first: int
    rows: Iterator[list[str] | str]


def read_table(path: FilePath, columns: Collection[str]) -> pl.DataFrame:
    """A CSV file as stripped strings, with empty cells null. Raises TickertoneError.

    The header is the early row with the most of `columns`, whatever their case or punctuation.
    """
    with opened(path) as part:
        table = open_table(as_utf8(part), columns)
        width, rows = len(table.header), []
        for row in table.rows:
            if isinstance(row, str):
                raise ValueError(row)
            if row:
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
    lines = _lines(part, encoding)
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
    lines = chain(top[skipped:], lines)
    header = _names(next(csv.reader(lines, delimiter=separator, skipinitialspace=True), []))
    return Table(header, skipped + 2, _rows(lines, separator, header, skipped + 2))


def _lines(part: Part, encoding: str | None) -> Iterator[str]:
    if encoding and "\n".encode(encoding) != b"\n":
        encoding = "utf-8"  # `as_utf8` has converted UTF-16 already.
    for lines, _ in whole_lines(part):
        block = b"".join(lines)
        yield from io.StringIO(block.decode(encoding or encoding_of(block), "replace"), newline="")


def _rows(
    lines: Iterator[str], separator: str, header: tuple[str, ...], number: int
) -> Iterator[list[str] | str]:
    """An empty row, or the header again as when files are joined, comes as an empty list."""
    taken: list[str] = []

    def watched() -> Iterator[str]:
        for line in lines:
            taken.append(line)
            yield line

    # If not strict, a quote left open would swallow the rows after it without a word.
    reader = csv.reader(watched(), delimiter=separator, skipinitialspace=True, strict=True)
    while True:
        row: list[str] | None
        try:
            row = next(reader)
        except StopIteration:
            return
        except csv.Error:
            sloppy = len(taken) == 1 and taken[0].count('"') % 2 == 0
            row = next(csv.reader(taken, delimiter=separator)) if sloppy else None
        if row is None:
            yield f"a quote is not closed in lines {number} to {number + len(taken) - 1}"
        elif "".join(row[len(header) :]).strip():
            yield f"line {number} has {len(row)} cells, but the header has {len(header)}"
        else:
            yield row if "".join(row).strip() and _names(row) != header else []
        number += len(taken)
        taken.clear()


def _names(row: list[str]) -> tuple[str, ...]:
    return tuple(cell.strip().lstrip("\ufeff") for cell in row)
