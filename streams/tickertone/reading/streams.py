"""Open a file, a URL or stdin as blocks of bytes."""

import codecs
import io
import json
import re
import select
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import IO, Any

BLOCK_BYTES = 4 * 2**20
HEAD_BYTES = 2**16
MAX_UNSEEKABLE_BYTES = 2**30


@dataclass
class Part:
    """One stream of bytes. `idle` says whether a pipe has nothing more to give just now."""

    origin: str
    blocks: Iterator[bytes]
    idle: Callable[[], bool] = lambda: False
    file: IO[bytes] | None = None

    def head(self) -> bytes:
        """The first bytes, which stay to be read."""
        block = next(self.blocks, b"")
        self.blocks = chain([block], self.blocks) if block else self.blocks
        return block[:HEAD_BYTES]

    def read_all(self, limit: int) -> bytes:
        data = io.BytesIO()
        for block in self.blocks:
            if data.write(block) and data.tell() > limit:
                raise ValueError(f"larger than the limit of {limit >> 20} MiB")
        return data.getvalue()

    def seekable(self) -> IO[bytes]:
        """For formats whose index is at the end. All but a plain file are held in memory."""
        if self.file and self.file.seekable():
            self.file.seek(0)
            return self.file
        return io.BytesIO(self.read_all(MAX_UNSEEKABLE_BYTES))


class _Watched(io.FileIO):
    advance: Callable[[int], None]

    def read(self, size: int | None = -1) -> bytes:
        data = super().read(size)
        self.advance(len(data))
        return data


def blocks_of(file: IO[bytes]) -> Iterator[bytes]:
    return iter(partial(file.read, BLOCK_BYTES), b"")


@contextmanager
def open_input(path: str, advance: Callable[[int], None] = lambda amount: None) -> Iterator[Part]:
    """Open a file, a URL that the user typed, or stdin (`-`). `advance` counts a file's bytes."""
    if is_url(path):
        from tickertone.reading.fetching import fetch

        yield Part(without_secrets(path), blocks_of(io.BytesIO(fetch(path, typed=True).body)))
    elif path == "-":
        # Unbuffered, a read returns what has arrived rather than wait for a whole block.
        stdin = getattr(sys.stdin.buffer, "raw", sys.stdin.buffer)
        yield Part("stdin", blocks_of(stdin), partial(_idle, stdin))
    else:
        with _Watched(path) as file:
            file.advance = advance
            yield Part(path, blocks_of(file), partial(_idle, file), file)


def is_url(path: str) -> bool:
    return path.lower().startswith(("http://", "https://"))


def without_secrets(url: str) -> str:
    """A URL fit for messages: keys travel in the query or before the host.

    >>> without_secrets("https://user:pw@news.example/feed?apiKey=1")
    'https://news.example/feed'
    """
    return re.sub(r"(?<=//)[^/?#]*@|[?#].*", "", url)


def as_utf8(part: Part) -> Part:
    """Drop a byte-order mark, and convert the UTF-16 that Windows programs write."""
    encoding = json.detect_encoding(part.head())
    if encoding == "utf-8-sig":
        blocks = chain([next(part.blocks).removeprefix(codecs.BOM_UTF8)], part.blocks)
        return Part(part.origin, filter(None, blocks), part.idle)
    if encoding != "utf-8":
        texts = codecs.iterdecode(part.blocks, encoding, "replace")
        return Part(part.origin, map(str.encode, texts), part.idle)
    return part


def _idle(file: Any) -> bool:
    try:
        return not select.select([file], [], [], 0.2)[0]
    except OSError, ValueError:  # Windows cannot wait on a pipe.
        return False
