"""Cut streams of JSON into chunks of whole records."""

import io
import json
import re
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import msgspec

from tickertone.reading.archives import FILE_ERRORS
from tickertone.reading.streams import Part

CHUNK_BYTES = 4 * 2**20
MAX_RECORD_BYTES = 32 * 2**20
TOO_LONG = f"a record longer than the limit of {MAX_RECORD_BYTES >> 20} MiB"
MAX_WAIT_SECONDS = 2
UNREADABLE = b'{"unreadable":'
BETWEEN_RECORDS = re.compile(r"[][,; \t\r\n]*")
LIST_OF_OBJECTS = re.compile(r'"\s*:\s*(?=\[\s*\{)')


class Packed(Sequence[bytes]):
    """Rows that are held in a frame, and become JSON records only when one is asked for."""

    size: int

    @cached_property
    def unpacked(self) -> list[bytes]:
        raise NotImplementedError

    def __getitem__(self, at: Any) -> Any:
        return self.unpacked[at]

    def __iter__(self) -> Iterator[bytes]:
        return iter(self.unpacked)


@dataclass(frozen=True)
class Chunk:
    """A few megabytes of one file's records. `first` is the number of the first line or row."""

    origin: str
    first: int
    lines: Sequence[bytes]
    """Give this to `decode` as it is: a table's rows then never become JSON."""
    waited: bool = False
    """The input is slow, so these records should not be held back for more."""

    @cached_property
    def size(self) -> int:
        return self.lines.size if isinstance(self.lines, Packed) else sum(map(len, self.lines))

    def records(self) -> list[bytes]:
        """Return one JSON record for each line or row, and an empty one for a blank."""
        return [line.rstrip(b"\r\n") for line in self.lines]


@dataclass(frozen=True)
class Problem:
    """A file that was refused or cut short. What was read before it stands."""

    origin: str
    message: str


def unreadable(detail: str, content: object = None) -> bytes:
    """Make a record that stands for input that could not be read, and is counted as malformed.

    Bytes follow on a line of their own, exactly as they were.
    """
    if isinstance(content, bytes):
        return b"%b\n%b" % (msgspec.json.encode({"unreadable": detail}), content)
    return msgspec.json.encode({"unreadable": detail, "content": content}, enc_hook=str)


def line_chunks(part: Part) -> Iterator[Chunk]:
    """Cut JSON Lines. If reading fails, the whole lines before the fault still come first."""
    first = 1
    for lines, waited in whole_lines(part):
        yield Chunk(part.origin, first, lines, waited)
        first += len(lines)


def whole_lines(part: Part) -> Iterator[tuple[list[bytes], bool]]:
    """Yield a few megabytes of whole lines at a time, and whether slow input cut them short.

    A line over the limit is replaced, and never held.
    """
    ready: list[bytes] = []
    begun: list[bytes] = []  # The pieces of the line after those.
    size, length, due = 0, 0, time.monotonic() + MAX_WAIT_SECONDS
    try:
        for block in filter(None, part.blocks):
            lines = io.BytesIO(block).readlines()  # By memchr: several times faster than `split`.
            rest = b"" if block.endswith(b"\n") else lines.pop()
            if lines:
                lines[0] = b"".join([*begun, b"\n" if length > MAX_RECORD_BYTES else lines[0]])
                ready += lines
                size += length + len(block) - len(rest)
                begun, length = [], 0
            length += len(rest)
            if length > MAX_RECORD_BYTES:
                begun = [unreadable(TOO_LONG)]
            elif rest:
                begun.append(rest)
            if ready and (size >= CHUNK_BYTES or time.monotonic() > due or part.idle()):
                yield ready, size < CHUNK_BYTES
                ready, size, due = [], 0, time.monotonic() + MAX_WAIT_SECONDS
    except FILE_ERRORS:
        if ready:
            yield ready, False
        raise
    if begun:
        ready.append(b"".join(begun))
    if ready:
        yield ready, False


def document_records(part: Part) -> Iterator[bytes]:
    """Yield the entries of a JSON array, or values printed over several lines, in bounded memory.

    An object that is cut short or too long to hold is read as the lists of objects inside it.
    """
    blocks = batched(part.blocks, CHUNK_BYTES)
    scan = json.JSONDecoder(strict=False).raw_decode
    text, start, number, open_arrays, wrapped = "", 0, 1, 0, False
    while True:
        gap = BETWEEN_RECORDS.match(text, start)[0]  # type: ignore[index]
        start, open_arrays = start + len(gap), open_arrays + gap.count("[") - gap.count("]")
        try:
            if wrapped and not open_arrays:
                raise json.JSONDecodeError("between lists", "", 0)
            end = scan(text, start)[1]
        except RecursionError:
            raise ValueError(f"JSON record {number} is nested too deeply") from None
        except json.JSONDecodeError as error:
            too_long = len(text) - start > MAX_RECORD_BYTES
            if not too_long and (more := next(blocks, None)):
                # Latin-1 keeps each byte as it is, whatever character a block ends in.
                text, start = text[start:] + b"".join(more).decode("latin-1"), 0
            elif not open_arrays and (inner := LIST_OF_OBJECTS.search(text, start)):
                start, wrapped = inner.end(), True
            elif too_long:
                raise ValueError(f"JSON record {number} is broken, or {TOO_LONG}") from None
            elif not open_arrays and (text.rstrip()[-1] == "}" if wrapped else not text[start:]):
                return
            else:
                cause = f"JSON record {number} is truncated or broken ({error.msg})"
                raise ValueError(cause) from None
            continue
        yield text[start:end].replace("\n", " ").encode("latin-1")
        start, number = end, number + 1


def gathered(origin: str, records: Iterable[bytes]) -> Iterator[Chunk]:
    first = 1
    for lines in batched(records, CHUNK_BYTES):
        yield Chunk(origin, first, lines)
        first += len(lines)


def batched[T](
    items: Iterable[T], limit: int, size: Callable[[Any], int] = len
) -> Iterator[list[T]]:
    """Yield lists of about `limit` in size. If reading fails, what was read still comes first."""
    batch: list[T] = []
    total = 0
    try:
        for item in items:
            batch.append(item)
            total += size(item)
            if total >= limit:
                yield batch
                batch, total = [], 0
    except FILE_ERRORS:
        if batch:
            yield batch
        raise
    if batch:
        yield batch
