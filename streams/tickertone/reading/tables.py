"""Read CSV, Parquet, workbooks and data frames as chunks of rows that stay in frames."""

import re
import zipfile
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import chain
from typing import Any
from urllib.parse import unquote

import msgspec
import polars as pl
import polars.selectors as cs

from tickertone.reading.chunks import CHUNK_BYTES, Chunk, Packed, batched, unreadable
from tickertone.reading.delimited import MAX_TITLE_ROWS, header_names, header_rank, read_csv
from tickertone.reading.streams import MAX_UNSEEKABLE_BYTES, OR_CP1252, Part

FRAME_ROWS = 20_000
MAX_COLUMNS = 10_000
MAX_CELLS = 50_000_000
PARTITION = re.compile(r"([^/\\=]+)=([^/\\]*)[/\\]")
# `export` puts an apostrophe before a cell that a spreadsheet would run as a formula.
GUARDED = r"^'(\s*[=+\-@＝＋－＠]|[\t\r])"


@dataclass
class Table(Packed):
    """Some rows of a table. As a sequence it gives each row as a JSON object."""

    header: tuple[str, ...]
    """The names as written. Those of `cells` are made unique."""
    cells: pl.DataFrame
    raw: pl.Series | None = None
    """The bytes of each row, if the table was text."""
    faults: dict[int, str] | None = None
    """Why the rows at these positions have no cells."""

    def __post_init__(self) -> None:
        self.size = int(self.cells.estimated_size())

    def __len__(self) -> int:
        return self.cells.height

    @cached_property
    def unpacked(self) -> list[bytes]:
        encode = msgspec.json.Encoder(enc_hook=str).encode
        rows = zip(self.cells.iter_rows(named=True), self.blank(), strict=True)
        records = [b"" if blank else encode(row) for row, blank in rows]
        for at, fault in (self.faults or {}).items():
            records[at] = self.unreadable(at, fault)
        return records

    def blank(self) -> pl.Series:
        """Mark the rows that are empty, or are the header again, as when files are joined."""
        empty, again = [pl.lit(True)], [pl.lit(self.raw is not None and any(self.header))]
        for name, column in zip(self.header, self.cells, strict=False):
            cell = pl.col(column.name)
            if column.dtype == pl.String:
                cell = cell.str.strip_chars("\ufeff \t\r\n")
                again.append(cell.fill_null("") == name)
            empty.append(cell.fill_null("") == "" if column.dtype == pl.String else cell.is_null())
        return self.cells.select(pl.all_horizontal(empty) | pl.all_horizontal(again)).to_series()

    def unreadable(self, at: int, fault: str) -> bytes:
        """Make the record that stands for a bad row, and holds its bytes."""
        content = self.cells.row(at, named=True) if self.raw is None else self.raw[at]
        return unreadable(fault, content)


def csv_chunks(part: Part, columns: Collection[str], encoding: str | None) -> Iterator[Chunk]:
    header, first, rows = read_csv(part, columns, encoding)
    names = unique_names(header)
    # A header with no rows still gives a chunk, so that its names can be judged.
    batches = batched(rows, CHUNK_BYTES, lambda row: len(row[1]) + 8 * len(names))
    for batch in chain([next(batches, [])], batches):
        cells, raw, faults = zip(*batch, strict=True) if batch else ((), (), ())
        frame = pl.DataFrame(cells, dict.fromkeys(names, pl.String), orient="row")
        frame = _with_partitions(frame.select(pl.all().str.replace(GUARDED, "$1")), part.name)
        found = {at: fault for at, fault in enumerate(faults) if fault}
        table = Table(header, frame, pl.Series(raw, dtype=pl.Binary), found)
        yield Chunk(part.origin, first, table)
        first += len(batch)


def parquet_chunks(part: Part) -> Iterator[Chunk]:
    with _refusing("truncated or unreadable Parquet"):
        scan = pl.scan_parquet(part.seekable())
        yield from frame_chunks(part.origin, scan.collect_batches(chunk_size=FRAME_ROWS), part.name)


def frame_chunks(origin: str, frames: Iterable[pl.DataFrame], path: str = "") -> Iterator[Chunk]:
    first = 1
    for frame in frames:
        while any(isinstance(kind, pl.Struct) for kind in frame.dtypes):
            frame = frame.unnest(cs.struct(), separator=".")
        frame = frame.with_columns(
            cs.binary().map_elements(partial(bytes.decode, errors=OR_CP1252), pl.String),
            (cs.categorical() | cs.enum()).cast(pl.String),
            cs.float().fill_nan(None),
        )
        table = Table(tuple(frame.columns), _with_partitions(frame, path))
        yield Chunk(origin, first, table)
        first += frame.height


def workbook_chunks(part: Part, columns: Collection[str]) -> Iterator[Chunk]:
    """Read the sheets whose headers name the most of `columns`."""
    import fastexcel

    file = part.seekable()
    if zipfile.is_zipfile(file):
        _check_size(zipfile.ZipFile(file))
    file.seek(0)
    sheets = []
    with _refusing("not a workbook that can be read", fastexcel.FastExcelError):
        book = fastexcel.read_excel(file.read())
        for name in book.sheet_names:
            if not (cells := _sheet(book, name)).is_empty():
                top = enumerate(cells.head(MAX_TITLE_ROWS).rows())
                known, index, _ = max(header_rank(row, index, columns) for index, row in top)
                sheets.append((known, name, -index, cells))
    for known, name, index, cells in sheets:
        if known == max(sheet[0] for sheet in sheets):
            header = header_names(cells.row(index))
            first, header = index + bool(header), header or ("",) * cells.width
            cells.columns = unique_names(header)
            origin = f"{part.origin}/{name}" if len(sheets) > 1 else part.origin
            for at in range(first, max(cells.height, first + 1), FRAME_ROWS):
                yield Chunk(origin, at + 1, Table(header, cells.slice(at, FRAME_ROWS)))


def _check_size(book: zipfile.ZipFile) -> None:
    """Refuse a workbook that would exhaust memory: a sheet is held as a full rectangle."""
    if sum(member.file_size for member in book.infolist()) > MAX_UNSEEKABLE_BYTES:
        raise ValueError("the workbook unpacks to more than the limit of 1 GiB")
    for sheet in (book.read(name) for name in book.namelist() if "worksheets/" in name):
        rows = max(map(int, re.findall(rb'row r="(\d{1,9})"', sheet)), default=0)
        for letters in set(re.findall(rb'c r="([A-Z]{2,3})\d+"[^>/]*>', sheet)):
            if rows * sum((c - 64) * 26**at for at, c in enumerate(letters[::-1])) > MAX_CELLS:
                raise ValueError(f"a sheet spans more than the limit of {MAX_CELLS:,} cells")


def _sheet(book: Any, name: str) -> pl.DataFrame:
    """Read cells as text. That keeps only nine decimals, so fractions are read again as numbers."""
    texts, numbers = (
        book.load_sheet(name, header_row=None, skip_rows=0, dtypes=kind).to_polars()
        for kind in ("string", "float")
    )
    return pl.select(
        pl.when(text.str.contains(r"^0(\.\d+)?$") & (number > 0))
        .then(number.cast(pl.String))
        .otherwise(text.str.strip_prefix("1899-12-31 "))  # The date of a bare time of day.
        for text, number in zip(texts, numbers, strict=True)
    )


def as_text(cells: pl.DataFrame) -> pl.DataFrame:
    """Write every column but those of lists as strings."""
    with _refusing("a column of an unsuitable type"):
        return cells.with_columns((~cs.nested()).cast(pl.String))


def unique_names(header: tuple[str, ...]) -> list[str]:
    """Name a column by its position where its name is empty, taken, or a pattern to Polars."""
    if len(header) > MAX_COLUMNS:
        raise ValueError(f"more columns than the limit of {MAX_COLUMNS:,}")
    names: dict[str, None] = {}
    for position, name in enumerate(header, 1):
        while name in names or re.fullmatch(r"\*?|\^.*\$", name, re.DOTALL):
            name = f"column {position}" if name != f"column {position}" else f"{name}."
        names[name] = None
    return list(names)


def _with_partitions(frame: pl.DataFrame, path: str) -> pl.DataFrame:
    """Add the columns that a Hive-partitioned folder keeps in its paths, as in `ticker=BA/`."""
    found = {unquote(name): unquote(value) for name, value in PARTITION.findall(path)}
    return frame.with_columns(
        pl.lit(None if value == "__HIVE_DEFAULT_PARTITION__" else value, pl.String).alias(name)
        for name, value in found.items()
        if name not in frame.columns
    )


@contextmanager
def _refusing(what: str, *errors: type[Exception]) -> Iterator[None]:
    caught: Any = (pl.exceptions.PolarsError, pl.exceptions.PanicException, *errors)
    try:
        yield
    except caught as error:
        raise ValueError(f"{what}: {str(error).partition('\n')[0]}") from None
