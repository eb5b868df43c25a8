"""Cut streams of JSON into chunks of whole records, one to a line."""

import io
import json
import re
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import msgspec

from tickertone.reading.streams import FILE_ERRORS, Part

CHUNK_BYTES = 8 * 2**20
BLOCK_BYTES = 2**20
MAX_RECORD_BYTES = 32 * 2**20
TOO_LONG = f"a record longer than the limit of {MAX_RECORD_BYTES >> 20} MiB"
MAX_WAIT_SECONDS = 2
BETWEEN_RECORDS = re.compile(r"[][,\s]*")


@dataclass(frozen=True)
class Chunk:
    """Whole JSON records, one to a line. `first` is the number of the first line or row."""

    origin: str
    first: int
    data: bytes

    def records(self) -> list[bytes]:
        """One entry for each line, blank ones included."""
        # Iterating finds line ends with memchr, in a fraction of the time of `split` or `count`.
        return [line.rstrip(b"\r\n") for line in io.BytesIO(self.data)]


@dataclass(frozen=True)
class Problem:
    """A file that was refused or cut short. What was read before it stands."""

    origin: str
    message: str


def unreadable(detail: str, content: object = None) -> bytes:
    """A line that stands for input that could not be read, and is counted as malformed."""
    return msgspec.json.encode({"unreadable": detail, "content": content})


def line_chunks(part: Part) -> Iterator[Chunk]:
    """JSON Lines. If reading fails, the whole lines before the fault still come first."""
    first = 1
    for data in _whole_lines(part):
        yield Chunk(part.origin, first, data)
        first += sum(1 for _ in io.BytesIO(data))


def _whole_lines(part: Part) -> Iterator[bytes]:
    ready: list[bytes | memoryview] = []  # Ends at a line's end.
    begun: list[bytes] = []  # The line after that.
    size, length, due = 0, 0, time.monotonic() + MAX_WAIT_SECONDS
    try:
        while block := part.stream.read1(BLOCK_BYTES):
            if end := block.rfind(b"\n") + 1:
                start = block.find(b"\n") if length > MAX_RECORD_BYTES else 0
                ready += [*begun, memoryview(block)[start:end]]
                size += length + end
                begun, length = [], 0
            length += len(block) - end
            if length > MAX_RECORD_BYTES:
                begun = [unreadable(TOO_LONG)]
            else:
                begun.append(block[end:])
            if ready and (size >= CHUNK_BYTES or time.monotonic() > due or part.idle()):
                yield b"".join(ready)
                ready, size, due = [], 0, time.monotonic() + MAX_WAIT_SECONDS
    except FILE_ERRORS:
        if ready:
            yield b"".join(ready)
        raise
    if rest := b"".join([*ready, *begun]):
        yield rest


def document_records(part: Part) -> Iterator[bytes]:
    """The entries of a JSON array, or values printed over several lines, in constant memory."""
    stream = io.TextIOWrapper(part.stream, "utf-8", "surrogateescape")
    scan = json.JSONDecoder(strict=False).raw_decode
    text, start, count = "", 0, 0
    while True:
        start = BETWEEN_RECORDS.match(text, start).end()  # type: ignore[union-attr]
        try:
            end = scan(text, start)[1]
        except RecursionError:
            raise ValueError(f"record {count + 1} is nested too deeply") from None
        except json.JSONDecodeError as error:
            pending = len(text) - start
            if pending <= MAX_RECORD_BYTES and (more := stream.read(max(pending, 2**16))):
                text, start = text[start:] + more, 0
                continue
            if not pending:
                return
            cause = f"broken or {TOO_LONG}" if pending > MAX_RECORD_BYTES else "truncated or broken"
            raise ValueError(f"JSON record {count + 1} is {cause} ({error.msg})") from None
        yield text[start:end].replace("\n", " ").encode("utf-8", "surrogateescape")
        start, count = end, count + 1


def gathered(origin: str, records: Iterable[bytes], first: int = 1) -> Iterator[Chunk]:
    """Put records into chunks. If reading fails, those before the fault still come first."""
    lines: list[bytes] = []
    size = 0
    try:
        for record in records:
            lines.append(record)
            size += len(record)
            if size >= CHUNK_BYTES:
                yield Chunk(origin, first, b"\n".join(lines))
                lines, size, first = [], 0, first + len(lines)
    except FILE_ERRORS:
        if size:
            yield Chunk(origin, first, b"\n".join(lines))
        raise
    if size:
        yield Chunk(origin, first, b"\n".join(lines))
