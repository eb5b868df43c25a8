"""Read any file, folder, pattern or URL as chunks of JSON lines."""

import glob
import re
from codecs import BOM_UTF8
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from tickertone.errors import TickertoneError
from tickertone.reading.archives import (
    FILE_ERRORS,
    MAX_LAYERS,
    decompressed,
    describe,
    is_hidden,
    members,
)
from tickertone.reading.chunks import (
    MAX_RECORD_BYTES,
    Chunk,
    Problem,
    document_records,
    gathered,
    line_chunks,
)
from tickertone.reading.news import markup_records
from tickertone.reading.rows import csv_chunks, parquet_chunks
from tickertone.reading.streams import Part, as_utf8, is_url, open_input, without_secrets
from tickertone.settings.reading import ReadingSettings

# An array of objects, an object printed over several lines, or lines that end in a bare CR.
DOCUMENT = re.compile(rb'\s*(\[\s*\{|\{(?:[^\n]*[,\[{])?[ \r]*\n\s*"|[^\n]*\}\r\{)')
MARKUP = re.compile(rb"\s*<[?!a-zA-Z]")
SECOND_LINE_WHOLE = re.compile(rb'[^\n]*\n\{"[^\n]*\}\r?\n(\{"|\Z)')
JSON_LINE = re.compile(rb'(?m)^ *\{ *"|\A\[')
SUFFIX = re.compile(r"(?i)\.(?:(?P<json>json|jsonl|ndjson)|(?P<table>csv|tsv))(?:\.\w+)?$")


def input_size(paths: Sequence[str]) -> int | None:
    """The bytes that `read_chunks` will report, if known. Raises at once for a missing file."""
    files = [Path(path) for path in expand(paths)]
    return sum(file.stat().st_size for file in files) if all(map(Path.is_file, files)) else None


def read_chunks(
    paths: Sequence[str],
    settings: ReadingSettings,
    advance: Callable[[int], None] = lambda amount: None,
) -> Iterator[Chunk | Problem]:
    """Yield every record of every input. A file that fails yields a Problem, and the rest go on.

    Tables, feeds and pages come out in the own post shape, with `settings` already applied.
    """
    for path in expand(paths):
        origin, empty = without_secrets(path) if is_url(path) else path, True
        try:
            with open_input(path, advance) as part:
                for found in _read_part(part, settings, 0):
                    empty = (
                        empty
                        and isinstance(found, Chunk)
                        and not any(map(bytes.strip, found.lines))
                    )
                    yield found
            if empty and path in paths:  # Among a folder's files, an empty one is no surprise.
                yield Problem(part.origin, "it holds no records")
        except FILE_ERRORS as error:
            yield Problem(origin, describe(error).removeprefix(f"{origin}: "))


def expand(paths: Sequence[str]) -> list[str]:
    """Replace folders and patterns with their files, in order of name."""
    files = []
    for path in paths:
        if path == "-" or is_url(path):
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
    return sorted(file for file in inside if not is_hidden(file.relative_to(path).as_posix()))


def _read_part(part: Part, settings: ReadingSettings, depth: int) -> Iterator[Chunk | Problem]:
    try:
        part = decompressed(part)
        inside = members(part)
        if inside is None:
            yield from _read_content(part, settings)
        elif depth == MAX_LAYERS:
            raise ValueError(f"archives nested more than {MAX_LAYERS} deep")
        else:
            for member in inside:
                yield from _read_part(member, settings, depth + 1)
    except FILE_ERRORS as error:
        yield Problem(part.origin, describe(error))


def _read_content(part: Part, settings: ReadingSettings) -> Iterator[Chunk]:
    """Go by the content, and by the name only where the content could be either."""
    head = part.head()
    if head.startswith(b"PAR1"):
        return parquet_chunks(part, settings)
    if SECOND_LINE_WHOLE.match(head):  # So a broken first line cannot mislead.
        return line_chunks(as_utf8(part) if head.startswith(BOM_UTF8) else part)
    part = as_utf8(part)
    head, suffix = part.head(), SUFFIX.search(part.origin)
    kind = suffix.lastgroup if suffix else None
    if MARKUP.match(head):
        return gathered(part.origin, markup_records(part.read_all(MAX_RECORD_BYTES), settings))
    if DOCUMENT.match(head):
        return gathered(part.origin, document_records(part))
    if kind == "json" or not head.strip() or head.lstrip().startswith(b"{"):
        return line_chunks(part)
    if kind != "table" and JSON_LINE.search(head):
        return line_chunks(part)
    if kind != "table" and (b"\0" in head or head.startswith(b"%PDF")):
        raise ValueError("not text: give JSON, CSV, Parquet, a feed or a web page")
    return csv_chunks(part, settings)
