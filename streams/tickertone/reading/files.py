"""Read any file of posts as chunks of JSON lines."""

import bz2
import gzip
import lzma
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from backports import zstd

from tickertone.errors import TickertoneError
from tickertone.reading.chunks import Chunk, Problem, line_chunks
from tickertone.settings.reading import ReadingSettings

OPENERS: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open, ".zst": zstd.open}


def input_size(paths: Sequence[str]) -> int | None:
    for path in paths:
        if path != "-" and not Path(path).exists():
            raise TickertoneError(f"{path}: no such file")
    return None if "-" in paths else sum(Path(path).stat().st_size for path in paths)


def read_chunks(
    paths: Sequence[str],
    settings: ReadingSettings,
    advance: Callable[[int], None] = lambda amount: None,
) -> Iterator[Chunk | Problem]:
    for path in paths:
        try:
            if path == "-":
                yield from line_chunks("stdin", sys.stdin.buffer)
                continue
            with OPENERS.get(Path(path).suffix, open)(path, "rb") as stream:
                yield from line_chunks(path, stream)
            advance(Path(path).stat().st_size)
        except (OSError, EOFError) as error:
            yield Problem(path, str(error))
