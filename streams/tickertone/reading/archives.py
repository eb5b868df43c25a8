"""Undo compression and open archives, known by their first bytes rather than by their names."""

import bz2
import gzip
import lzma
import re
import tarfile
import zipfile
import zlib
from collections import deque
from collections.abc import Callable, Iterator
from compression import zstd
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Any

from tickertone.errors import TickertoneError
from tickertone.reading.streams import Part, blocks_of

MAX_LAYERS = 6
MAX_HEADER_BYTES = 2**22
LONG_WINDOW = {zstd.DecompressionParameter.window_log_max.value: 31}  # As Pushshift's dumps need.
OPENERS: dict[tuple[bytes, ...], Callable[[Any], Any]] = {
    (b"\x1f\x8b",): gzip.open,
    tuple(b"BZh%d" % level for level in range(1, 10)): bz2.open,
    (b"\xfd7zXZ\0",): lzma.open,
    (b"\x28\xb5\x2f\xfd", b"\x50\x2a\x4d\x18"): partial(zstd.open, options=LONG_WINDOW),
}
DAMAGE = (
    *(zlib.error, gzip.BadGzipFile, lzma.LZMAError, zstd.ZstdError),
    *(tarfile.TarError, zipfile.BadZipFile),
)
# What reading a damaged, missing or unsuitable file can raise.
FILE_ERRORS = (*DAMAGE, OSError, EOFError, ValueError, NotImplementedError, TickertoneError)
# The files that systems and tools leave beside the data.
HIDDEN = re.compile(
    r"(^|/)(\.(?!\.?/)|~\$|__MACOSX|_SUCCESS|_(common_)?metadata$|(Thumbs\.db|desktop\.ini)$)"
)


def describe(error: Exception) -> str:
    """Word one of `FILE_ERRORS` for a user."""
    if isinstance(error, EOFError):
        return "truncated: the archive ends early"
    if isinstance(error, DAMAGE):
        return f"the archive is truncated or damaged ({error})"
    return (isinstance(error, OSError) and error.strerror) or str(error)


def opener(part: Part) -> Callable[[Any], Any] | None:
    """Return what undoes a part's compression, if it has any."""
    head = part.head()
    return next((each for magic, each in OPENERS.items() if head.startswith(magic)), None)


def decompressed(part: Part) -> Part:
    for _ in range(MAX_LAYERS):
        if (open_compressed := opener(part)) is None:
            return part
        file = open_compressed(_Stream(part.blocks))
        # bz2 and lzma would take a damaged stream after the first for padding, and stop silently.
        file._buffer.raw._trailing_error = ()
        part = replace(part, blocks=_unbuffered(file), file=None)
    raise ValueError(f"compressed more than {MAX_LAYERS} times over")


def _unbuffered(file: Any) -> Iterator[bytes]:
    """Read past a decompressor's buffer, which would copy every byte once more."""
    with file:
        yield from blocks_of(file._buffer.raw)


def members(part: Part) -> Iterator[Part] | None:
    """Return the files inside a zip or a tar, or None for anything else, a workbook included."""
    head = part.head()
    if head.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        part.file = part.seekable()
        archive = zipfile.ZipFile(part.file)
        is_office = {"[Content_Types].xml", "mimetype"} & set(archive.namelist())
        part.blocks = iter([head])
        return None if is_office else _zip_members(part.origin, archive)
    return _tar_members(part) if head[257:263] in (b"ustar\0", b"ustar ") else None


def _zip_members(origin: str, archive: zipfile.ZipFile) -> Iterator[Part]:
    for member in archive.infolist():
        if member.flag_bits & 1:
            raise ValueError("the zip needs a password: unpack it first")
        if not member.is_dir() and not HIDDEN.search(member.filename):
            with archive.open(member) as file:
                yield Part(f"{origin}/{member.filename}", blocks_of(file))


def _tar_members(part: Part) -> Iterator[Part]:
    """Let tarfile read only the headers: its own streams copy each member three times."""
    stream: Any = _TarStream(part.blocks)
    with tarfile.TarFile(fileobj=stream, stream=True) as archive:
        while member := archive.next():
            stream.header_bytes = 0
            if member.isfile() and not HIDDEN.search(member.name):
                yield Part(f"{part.origin}/{member.name}", stream.take(member.size))
    # tarfile takes a damaged header for the end, after which a whole tar has only zeros.
    if any(block.strip(b"\0") for block in chain([bytes(stream.block)], part.blocks)):
        raise tarfile.ReadError("more follows what seems to be the end")


class _Stream:
    """Blocks as a file that only moves forward, so that an archive can come through a pipe."""

    def __init__(self, blocks: Iterator[bytes]) -> None:
        self.blocks, self.block, self.position = blocks, memoryview(b""), 0

    def take(self, size: int) -> Iterator[bytes]:
        while size > 0:
            self.block = self.block or memoryview(next(self.blocks, b""))
            if not self.block:
                raise EOFError
            piece, self.block = self.block[:size], self.block[size:]
            size, self.position = size - len(piece), self.position + len(piece)
            yield bytes(piece)

    def read(self, size: int) -> bytes:
        """Return what has arrived, but never half of the two bytes that start a gzip member."""
        self.block = self.block or memoryview(next(self.blocks, b""))
        if len(self.block) == 1 < size:
            self.block = memoryview(bytes(self.block) + next(self.blocks, b""))
        return b"".join(self.take(min(size, len(self.block))))


class _TarStream(_Stream):
    header_bytes = 0

    def read(self, size: int) -> bytes:
        self.header_bytes += size
        if self.header_bytes > MAX_HEADER_BYTES:  # tarfile would hold it all.
            raise tarfile.ReadError("an oversized header")
        return b"".join(self.take(size))

    def seek(self, offset: int) -> None:
        deque(self.take(offset - self.position), 0)

    def tell(self) -> int:
        return self.position
