"""Open any input as plain bytes: files, URLs and stdin, compressed or in archives."""

import bz2
import gzip
import io
import json
import lzma
import re
import select
import sys
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from typing import Any

from tickertone.errors import TickertoneError

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

MAX_LAYERS = 6
HEAD_BYTES = 2**16
LONG_WINDOW = {zstd.DecompressionParameter.window_log_max: 31}  # Pushshift's dumps need it.
DECOMPRESSORS: dict[tuple[bytes, ...], Callable[[Any], Any]] = {
    (b"\x1f\x8b",): gzip.open,
    tuple(b"BZh%d" % level for level in range(1, 10)): bz2.open,
    (b"\xfd7zXZ\0",): lzma.open,
    (b"\x28\xb5\x2f\xfd", b"\x50\x2a\x4d\x18"): lambda file: zstd.open(file, options=LONG_WINDOW),
}
# What reading a damaged, missing or unsuitable file can raise.
FILE_ERRORS = (
    *(OSError, EOFError, ValueError, TickertoneError, NotImplementedError),
    *(zlib.error, lzma.LZMAError, zstd.ZstdError, tarfile.TarError, zipfile.BadZipFile),
)


@dataclass(frozen=True)
class Part:
    """One stream of bytes. `idle` says whether a pipe has nothing more to give just now."""

    origin: str
    stream: io.BufferedReader
    idle: Callable[[], bool] = lambda: False

    def head(self) -> bytes:
        return self.stream.peek(HEAD_BYTES)

    def read_all(self, limit: int) -> bytes:
        blocks = []
        while block := self.stream.read(2**20):
            blocks.append(block)
            if len(blocks) * 2**20 > limit:
                raise ValueError(f"larger than the limit of {limit >> 20} MiB")
        return b"".join(blocks)

    def seekable(self) -> io.BufferedIOBase:
        """For formats whose index is at the end. Only a plain file is left on disk."""
        return self.stream if self.stream.seekable() else io.BytesIO(self.read_all(2**30))


class Tap(io.RawIOBase):
    """Passes on whatever its source has ready, so that a later fault loses none of it."""

    def __init__(self, source: Any, advance: Callable[[int], None] | None = None) -> None:
        self.source, self.advance = source, advance

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        size: int = self.source.readinto1(buffer)
        if self.advance:
            self.advance(size)
        return size

    def seekable(self) -> bool:
        return self.advance is not None and self.source.seekable()

    def seek(self, offset: int, whence: int = 0) -> int:
        return int(self.source.seek(offset, whence))


def buffered(source: Any, advance: Callable[[int], None] | None = None) -> io.BufferedReader:
    return io.BufferedReader(Tap(source, advance), HEAD_BYTES)


def is_url(path: str) -> bool:
    return path.lower().startswith(("http://", "https://"))


def without_secrets(url: str) -> str:
    """A URL fit for messages: keys travel in the query or before the host.

    >>> without_secrets("https://ann:pw@news.example/feed?apiKey=1")
    'https://news.example/feed'
    """
    return re.sub(r"(?<=//)[^/?#]*@|[?#].*", "", url)


@contextmanager
def open_input(path: str, advance: Callable[[int], None] = lambda amount: None) -> Iterator[Part]:
    """Open a file, a URL that the user typed, or stdin (`-`)."""
    if is_url(path):
        from tickertone.reading.fetching import fetch

        body = fetch(path, typed=True).body
        yield Part(without_secrets(path), buffered(io.BytesIO(body), advance))
    elif path == "-":
        yield Part("stdin", buffered(sys.stdin.buffer, advance), lambda: _idle(sys.stdin))
    else:
        with Path(path).open("rb") as file:
            yield Part(path, buffered(file, advance), lambda: _idle(file))


def _idle(file: Any) -> bool:
    try:
        return not select.select([file], [], [], 0.2)[0]
    except (OSError, ValueError):  # Windows cannot wait on a pipe.
        return False


def decompressed(part: Part) -> Part:
    """Undo any compression, known by its first bytes rather than by the file's name."""
    for _ in range(MAX_LAYERS):
        head = part.head()
        opener = next((f for magic, f in DECOMPRESSORS.items() if head.startswith(magic)), None)
        if opener is None:
            return part
        part = replace(part, stream=buffered(opener(part.stream)))
    raise ValueError(f"compressed more than {MAX_LAYERS} times over")


def members(part: Part) -> Iterator[Part] | None:
    """The files inside a zip or a tar; None for anything else."""
    head = part.head()
    if head.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return _zip_members(part)
    return _tar_members(part) if head[257:263] in (b"ustar\0", b"ustar ") else None


def is_hidden(name: str) -> bool:
    """Whether this is one of the files that systems and tools leave beside the data."""
    parts = PurePosixPath(name).parts
    return any(part != ".." and part.startswith((".", "__MACOSX", "_SUCCESS")) for part in parts)


def _zip_members(part: Part) -> Iterator[Part]:
    with zipfile.ZipFile(part.seekable()) as archive:
        if {"[Content_Types].xml", "mimetype"} & set(archive.namelist()):
            raise ValueError("an office document: save it as CSV")
        for member in archive.infolist():
            if member.flag_bits & 1:
                raise ValueError("the zip needs a password: unpack it first")
            if not member.is_dir() and not is_hidden(member.filename):
                with archive.open(member) as file:
                    yield Part(f"{part.origin}/{member.filename}", buffered(file))


def _tar_members(part: Part) -> Iterator[Part]:
    with tarfile.open(fileobj=part.stream, mode="r|", bufsize=HEAD_BYTES) as archive:
        for member in archive:
            if member.isfile() and not is_hidden(member.name):
                yield Part(f"{part.origin}/{member.name}", buffered(archive.extractfile(member)))


def as_utf8(part: Part) -> Part:
    """Drop a byte-order mark, and convert the UTF-16 that Windows programs write."""
    encoding = json.detect_encoding(part.head())
    if encoding == "utf-8-sig":
        part.stream.read(3)
    elif encoding != "utf-8":
        return replace(part, stream=buffered(_Recoded(part.stream, encoding)))
    return part


class _Recoded:
    def __init__(self, stream: io.BufferedReader, encoding: str) -> None:
        self.text = io.TextIOWrapper(stream, encoding, "replace", newline="")

    def readinto1(self, buffer: Any) -> int:
        data = self.text.read(len(buffer) // 4).encode()
        buffer[: len(data)] = data
        return len(data)


def describe(error: Exception) -> str:
    """One of `FILE_ERRORS` as a user should read it."""
    if isinstance(error, EOFError | tarfile.ReadError):
        return "truncated: the archive ends early"
    if isinstance(error, zipfile.BadZipFile):
        return f"a truncated or damaged zip ({error})"
    if isinstance(error, zlib.error | lzma.LZMAError | zstd.ZstdError | gzip.BadGzipFile):
        return f"the archive is damaged ({error})"
    return (isinstance(error, OSError) and error.strerror) or str(error)
