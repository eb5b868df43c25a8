"""Cut inputs into tasks that another process can take, and turn each task into chunks.

A large JSON Lines file is handed out as byte ranges, and one of many files or a compressed member
of an archive as a whole. Anything else is read here, and handed out as chunks.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from os import PathLike, fspath
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tickertone.reading import Chunk, Input, PostTable, Problem, expand, read_chunks
from tickertone.reading.chunks import line_chunks
from tickertone.reading.files import Member
from tickertone.reading.rows import NO_RECORDS, read_chunks_or_members
from tickertone.reading.streams import Part
from tickertone.settings.reading import ReadingSettings

RANGE_BYTES = 32 * 2**20
BLOCK_BYTES = 2**20  # Small enough to stay in the processor's cache.


class Range(NamedTuple):
    """Whole lines of a file. Their chunks count lines from the start of the range."""

    path: str
    start: int
    stop: int


class WholeFile(NamedTuple):
    path: str
    may_be_empty: bool
    """It is one file of a folder or a pattern."""


type Task = Chunk | Problem | Range | WholeFile | Member


def plan(
    inputs: Sequence[Input], settings: ReadingSettings, jobs: int, advance: Callable[[int], None]
) -> Iterator[Task]:
    """Yield the tasks of large inputs, and tell `advance` of their bytes."""
    files = [
        (file, isinstance(each, str | PathLike) and file != fspath(each))
        for each in inputs
        for file in expand([each])
    ]
    sizes = [_size(file) for file, _ in files]
    for (file, may_be_empty), size in zip(files, sizes, strict=True):
        if size > RANGE_BYTES and _is_json_lines(file, settings):
            for each in _ranges(file, size):
                advance(each.stop - each.start)
                yield each
        elif 0 < size <= 1.2 * sum(sizes) / jobs:
            advance(size)
            yield WholeFile(file, may_be_empty)
        else:
            found = read_chunks_or_members([file], settings, advance)
            yield from (each for each in found if not (may_be_empty and _is_empty(each)))


def chunks_of(task: Task, settings: ReadingSettings) -> Iterator[Chunk | Problem]:
    match task:
        case Range():
            try:
                yield from line_chunks(Part(task.path, _blocks(*task)))
            except OSError as error:
                yield Problem(task.path, str(error.strerror))
        case WholeFile(path, may_be_empty):
            found = read_chunks([path], settings)
            yield from (each for each in found if not (may_be_empty and _is_empty(each)))
        case Member():
            yield from (each for each in read_chunks([task], settings) if not _is_empty(each))
        case _:
            yield task


def lines_before(path: str, offset: int) -> int:
    """Count a file's lines up to an offset. Only a dead letter's origin needs them."""
    whole = offset // RANGE_BYTES * RANGE_BYTES
    counts = (_lines(path, start, start + RANGE_BYTES) for start in range(0, whole, RANGE_BYTES))
    return sum(counts) + _lines(path, whole, offset)


@cache
def _lines(path: str, start: int, stop: int) -> int:
    blocks = (np.frombuffer(block, np.uint8) for block in _blocks(path, start, stop))
    return sum(int(np.count_nonzero(block == ord("\n"))) for block in blocks)


def _size(file: Input) -> int:
    return Path(file).stat().st_size if isinstance(file, str) and Path(file).is_file() else 0


def _is_empty(found: object) -> bool:
    return isinstance(found, Problem) and found.message == NO_RECORDS


def _is_json_lines(path: str, settings: ReadingSettings) -> bool:
    """Whether the reader gives the file's first lines exactly as they are written."""
    first = next(read_chunks([path], settings))
    if not isinstance(first, Chunk) or isinstance(first.lines, PostTable):
        return False
    read = b"".join(first.lines)
    return read.endswith(b"\n") and read == b"".join(_blocks(path, 0, len(read)))


def _ranges(path: str, size: int) -> Iterator[Range]:
    with Path(path).open("rb") as file:
        start = 0
        while start < size:
            file.seek(min(start + RANGE_BYTES, size) - 1)
            while (rest := file.readline(BLOCK_BYTES)) and not rest.endswith(b"\n"):
                pass
            yield Range(path, start, start := file.tell())


def _blocks(path: str, start: int, stop: int) -> Iterator[bytes]:
    with Path(path).open("rb", buffering=0) as file:
        file.seek(start)
        while block := file.read(min(BLOCK_BYTES, stop - file.tell())):
            yield block
