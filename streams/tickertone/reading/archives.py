"""Undo compression and open archives, known by their first bytes rather than by their names."""

import bz2
import io
import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from compression import zstd
from functools import partial
from itertools import chain
from pathlib import PurePosixPath
from typing import Any

from tickertone.errors import TickertoneError
from tickertone.reading.streams import BLOCK_BYTES, Part, blocks_of

MAX_LAYERS = 6
LONG_WINDOW = {zstd.DecompressionParameter.window_log_max.value: 31}  # As Pushshift's dumps need.
DECOMPRESSORS: dict[tuple[bytes, ...], Callable[[], Any]] = {
    (b"\x1f\x8b",): partial(zlib.decompressobj, wbits=31),
    tuple(b"BZh%d" % level for level in range(1, 10)): bz2.BZ2Decompressor,
    (b"\xfd7zXZ\0",): lzma.LZMADecompressor,
    (b"\x28\xb5\x2f\xfd", b"\x50\x2a\x4d\x18"): partial(zstd.ZstdDecompressor, options=LONG_WINDOW),
}
DAMAGE = (zlib.error, lzma.LZMAError, zstd.ZstdError, tarfile.TarError, zipfile.BadZipFile)
# What reading a damaged, missing or unsuitable file can raise.
FILE_ERRORS = (*DAMAGE, OSError, EOFError, ValueError, NotImplementedError, TickertoneError)


def describe(error: Exception) -> str:
    """One of `FILE_ERRORS` as a user should read it."""
    if isinstance(error, EOFError):
        return "truncated: the archive ends early"
    if isinstance(error, DAMAGE):
        return f"the archive is truncated or damaged ({error})"
    return (isinstance(error, OSError) and error.strerror) or str(error)


def decompressed(part: Part) -> Part:
    for _ in range(MAX_LAYERS):
        head = part.head()
        new = next((new for magic, new in DECOMPRESSORS.items() if head.startswith(magic)), None)
        if new is None:
            return part
        part = Part(part.origin, _inflate(part.blocks, new), part.idle)
    raise ValueError(f"compressed more than {MAX_LAYERS} times over")


def _inflate(blocks: Iterator[bytes], new: Callable[[], Any]) -> Iterator[bytes]:
    """Decompress megabytes at a call.

    `gzip.open` and its like take 8 KB at a time, and after each would wait for the interpreter's
    lock, which the decoding threads hold.
    """
    frame: Any = None
    for data in blocks:
        while frame or (data := data.lstrip(b"\0")):
            frame = frame or new()
            if block := frame.decompress(data, BLOCK_BYTES):
                yield block
            data = getattr(frame, "unconsumed_tail", b"")
            if frame.eof:
                data, frame = frame.unused_data, None
            elif not block and not data:
                break
    if frame:
        raise EOFError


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
                    yield Part(f"{part.origin}/{member.filename}", blocks_of(file))


def _tar_members(part: Part) -> Iterator[Part]:
    stream = _Forward(part.blocks)
    with tarfile.open(fileobj=stream, mode="r:") as archive:
        for member in archive:
            if member.isfile() and not is_hidden(member.name):
                yield Part(f"{part.origin}/{member.name}", stream.take(member.size))
    # tarfile takes a damaged header for the end, after which a whole tar has only zeros.
    if any(block.strip(b"\0") for block in stream.rest()):
        raise tarfile.ReadError("more follows what seems to be the end")


class _Forward(io.BytesIO):
    """Blocks as a file that only moves forward, so that a tar can come through a pipe."""

    def __init__(self, blocks: Iterator[bytes]) -> None:
        self._blocks, self._block, self._position = blocks, memoryview(b""), 0

    def take(self, size: int) -> Iterator[bytes]:
        while size > 0:
            self._block = self._block or memoryview(next(self._blocks, b""))
            if not self._block:
                raise EOFError
            piece, self._block = self._block[:size], self._block[size:]
            size, self._position = size - len(piece), self._position + len(piece)
            yield bytes(piece)

    def rest(self) -> Iterator[bytes]:
        return chain([bytes(self._block)], self._blocks)

    def read(self, size: int | None = None) -> bytes:
        if size is None or size > BLOCK_BYTES:
            raise tarfile.ReadError("an oversized header")
        return b"".join(self.take(size))

    def seek(self, offset: int, whence: int = 0) -> int:
        for _ in self.take(offset - self._position):
            pass
        return self._position

    def tell(self) -> int:
        return self._position
