"""The one reader of files, folders, patterns, URLs and data in memory, whatever they hold."""

import glob
import io
import re
import sys
from codecs import BOM_UTF8
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import chain
from os import PathLike, fspath
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import msgspec
import polars as pl

from tickertone.errors import TickertoneError
from tickertone.reading import archives, tables
from tickertone.reading.archives import FILE_ERRORS, HIDDEN, MAX_LAYERS, decompressed, members
from tickertone.reading.chunks import (
    MAX_RECORD_BYTES,
    Chunk,
    Problem,
    document_records,
    gathered,
    line_chunks,
)
from tickertone.reading.formats.layout import simple
from tickertone.reading.news import markup_chunks
from tickertone.reading.streams import (
    BLOCK_BYTES,
    OR_CP1252,
    Part,
    as_utf8,
    blocks_of,
    is_idle,
    is_url,
    without_secrets,
)
from tickertone.settings.reading import ReadingSettings

FilePath = str | PathLike[str]
Input = Any  # A `FilePath`, a Polars or pandas frame, or a list of dicts, JSON records or texts.

MAX_FILE_BYTES = 256 * 2**20
# An array of objects, an object printed over several lines, or lines that end in a bare CR.
DOCUMENT = re.compile(rb'\s*(\[[\s[]{0,200}\{|\{(?:[^\n]*[,\[{:])?[ \t\r]*\n\s*["{[]|[^\n]*\}\r\{)')
OBJECT_CONTINUED = re.compile(rb"\s*\{[^\n]*\n\s*[],}]")
ASSIGNMENT = re.compile(rb"\s*(?:(?:var|let|const) )?[\w.]+ ?= ?(?=\[\s*[]{])")  # In X's archives.
MARKUP = re.compile(rb"\s*<[?!a-zA-Z](?![A-Z]+>[,;\t])")
SECOND_LINE_WHOLE = re.compile(rb'[^\n]*\n\{"[^\n]*\}\r?\n(\{"|\Z)')
JSON_LINE = re.compile(rb'(?m)^ *\{ *"|\A\[')
SUFFIX = re.compile(r"(?i)\.(?:(?P<json>json|jsonl|ndjson)|(?P<table>csv|tsv))(?:\.\w+)?$")


class Member(NamedTuple):
    """A compressed file from inside an archive, left for another process to open."""

    origin: str
    data: bytes


def read_files[T](
    inputs: Sequence[Input],
    columns: Collection[str],
    settings: ReadingSettings,
    read: Callable[[Part, Iterator[Chunk]], Iterable[T]],
    advance: Callable[[int], None] = lambda amount: None,
    defer: Callable[[Member], T] | None = None,
) -> Iterator[T | Problem]:
    """Give `read` each file and its chunks, and yield what it makes of them.

    A file that fails, or for which `read` raises ValueError, yields a Problem, and the rest go on.
    A table's header is the early row with the most of `columns`. With `defer`, small compressed
    members of archives go to it unopened.
    """
    known = {simple(name) for name in columns}

    def read_part(part: Part, depth: int = 0) -> Iterator[T | Problem]:
        try:
            if defer and depth and archives.opener(part) and (data := _if_small(part)):
                yield defer(Member(part.origin, data))
                return
            part = decompressed(part)
            if (inside := members(part)) is None:
                yield from read(part, _chunks(part, known, settings))
            elif depth == MAX_LAYERS:
                raise ValueError(f"archives nested more than {MAX_LAYERS} deep")
            else:
                for member in inside:
                    yield from read_part(member, depth + 1)
        except FILE_ERRORS as error:
            yield Problem(part.origin, archives.describe(error))

    for each in expand(inputs):
        try:
            if isinstance(each, str):
                with open_input(each, advance) as part:
                    yield from read_part(part)
            elif isinstance(each, Member):
                yield from read_part(Part(each.origin, iter([each.data])), depth=1)
            else:
                yield from read(Part("data", iter(())), _data_chunks(each, known))
        except FILE_ERRORS as error:
            origin = origin_of(each)
            yield Problem(origin, archives.describe(error).removeprefix(f"{origin}: "))


def _if_small(part: Part) -> bytes | None:
    """Return all of a part's bytes, or else leave them to be read."""
    blocks, size = [], 0
    for block in part.blocks:
        blocks.append(block)
        if (size := size + len(block)) > MAX_RECORD_BYTES:
            part.blocks = chain(blocks, part.blocks)
            return None
    return b"".join(blocks)


def origin_of(source: Input) -> str:
    """Name an input for messages."""
    if not isinstance(source, str | PathLike):
        return "data"
    path = fspath(source)
    return "stdin" if path == "-" else without_secrets(path) if is_url(path) else path


def input_size(inputs: Sequence[Input]) -> int | None:
    """Return the bytes that reading will report, if known. Raises at once for a missing file."""
    files = [Path(each if isinstance(each, str) else "") for each in expand(inputs)]
    return sum(file.stat().st_size for file in files) if all(map(Path.is_file, files)) else None


def expand(inputs: Sequence[Input]) -> list[Input]:
    """Replace folders and patterns with their files, in order of name."""
    files = []
    for each in inputs:
        path = fspath(each) if isinstance(each, PathLike) else each
        if not isinstance(path, str) or path == "-" or is_url(path):
            files.append(path)
            continue
        literal = Path(path).expanduser()
        matches = [literal] if literal.exists() else _matches(str(literal))
        if not matches:
            raise TickertoneError(f"{path}: no such file")
        if not (found := [str(file) for match in matches for file in _files(match)]):
            raise TickertoneError(f"{path}: the folder holds no files")
        files += found
    return files


def _matches(pattern: str) -> list[Path]:
    names = glob.glob(pattern, recursive=True)  # noqa: PTH207  (Path.glob takes no absolute one.)
    found = set(map(Path, names))
    return sorted(path for path in found if path.parent not in found)


def _files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    inside = (file for file in path.rglob("*") if file.is_file())
    return sorted(file for file in inside if not HIDDEN.search(file.relative_to(path).as_posix()))


@contextmanager
def open_input(path: str, advance: Callable[[int], None] = lambda amount: None) -> Iterator[Part]:
    """Open a file, a URL that the user typed, or stdin (`-`). `advance` counts a file's bytes."""

    class Watched(io.FileIO):
        def read(self, size: int | None = -1) -> bytes:
            advance(len(data := super().read(size)))
            return data

    if is_url(path):
        from tickertone.reading.fetching import fetch  # It loads httpx.

        body = io.BytesIO(fetch(path, typed=True).body)
        yield Part(origin_of(path), blocks_of(body), url_path=urlsplit(path).path)
    elif path == "-":
        stdin = getattr(sys.stdin.buffer, "raw", sys.stdin.buffer)
        yield Part("stdin", blocks_of(stdin), partial(is_idle, stdin))
    else:
        with Watched(path) as file:
            yield Part(path, blocks_of(file), partial(is_idle, file), file)


def _chunks(part: Part, columns: set[str], settings: ReadingSettings) -> Iterator[Chunk]:
    """Go by the content, and by the name only where the content could be either."""
    head = part.head()
    if head.startswith(b"PAR1"):
        return tables.parquet_chunks(part)
    if head.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return tables.workbook_chunks(part, columns)
    if SECOND_LINE_WHOLE.match(head):  # So a broken first line cannot mislead.
        return line_chunks(as_utf8(part) if head.startswith(BOM_UTF8) else part)
    part = as_utf8(part)
    if assigned := ASSIGNMENT.match(part.head()):
        part.blocks = chain([next(part.blocks)[assigned.end() :]], part.blocks)
    head, suffix = part.head(), SUFFIX.search(part.name)
    kind = suffix.lastgroup if suffix else None
    if MARKUP.match(head):
        return markup_chunks(part.origin, part.read_all(MAX_RECORD_BYTES))
    one_line = head.startswith(b'{"') and b"[" in head and b"\n" not in part.head(BLOCK_BYTES)
    if DOCUMENT.match(head) or OBJECT_CONTINUED.match(head) or (one_line and not part.idle()):
        return gathered(part.origin, document_records(part))
    if kind == "json" or not head.strip() or head.lstrip().startswith(b"{"):
        return line_chunks(part)
    if kind != "table" and JSON_LINE.search(head):
        return line_chunks(part)
    if head.startswith(b"%PDF") or (kind != "table" and b"\0" in head):
        raise ValueError("not text: give JSON, CSV, Parquet, a workbook, a feed or a web page")
    return tables.csv_chunks(part, columns, settings.encoding)


def _data_chunks(data: Any, columns: set[str]) -> Iterator[Chunk]:
    if isinstance(data, pl.DataFrame | pl.LazyFrame):
        return tables.frame_chunks("data", data.lazy().collect().iter_slices(tables.FRAME_ROWS))
    if hasattr(data, "to_csv") and hasattr(data, "columns"):  # Polars needs pyarrow for pandas.
        named = any(data.index.names) or data.index.dtype.kind not in "iu"
        label = "date" if data.index.dtype.kind == "M" and not data.index.name else None
        text = data.to_csv(index=named, index_label=label).encode(errors="replace")
        return tables.csv_chunks(Part("data", iter([text])), columns, None)
    if isinstance(data, dict | bytes) or not isinstance(data, Iterable):
        raise ValueError(f"give a path, a data frame or a list, not a {type(data).__name__}")
    return gathered("data", map(_record, data))


def _record(entry: object) -> bytes:
    if isinstance(entry, str) and re.match(r'\s*\{\s*"', entry):
        return entry.encode(errors="replace")
    if isinstance(entry, bytes):
        return entry
    fields = entry if isinstance(entry, dict) else {"text": entry}
    # NumPy's numbers have `item`.
    return msgspec.json.encode(
        fields, enc_hook=lambda value: getattr(value, "item", value.__str__)()
    )


def read_text(path: FilePath) -> str:
    """Return the text of a file, URL or stdin, with `\\n` line ends. Raises TickertoneError."""
    with opened(path) as part:
        text = as_utf8(part).read_all(MAX_FILE_BYTES).decode(errors=OR_CP1252)
    return text.replace("\r\n", "\n").replace("\r", "\n")


@contextmanager
def opened(path: FilePath) -> Iterator[Part]:
    """Open one decompressed file, or an archive's only file. A fault is a TickertoneError."""
    try:
        with open_input(fspath(path)) as part:
            part = decompressed(part)
            inside = members(part) or iter([part])
            if (only := next(inside, None)) is None:
                raise ValueError("the archive is empty")
            if (only := decompressed(only)).head().startswith(b"PK\x03\x04"):
                raise ValueError("an office document or an inner archive: save it as text")
            yield only
            if next(inside, None):
                raise ValueError("the archive holds several files: unpack it first")
    except TickertoneError:
        raise
    except FILE_ERRORS as error:
        raise TickertoneError(f"{origin_of(path)}: {archives.describe(error)}") from error
