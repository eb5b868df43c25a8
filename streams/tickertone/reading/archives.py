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
from typing import IO, Any, Self

from tickertone.errors import TickertoneError
from tickertone.reading.streams import BLOCK_BYTES, HEAD_BYTES, Part, blocks_of

MAX_LAYERS = 6
LONG_WINDOW = {zstd.DecompressionParameter.window_log_max.value: 31}  # As Pushshift's dumps need.
OPENERS: dict[tuple[bytes, ...], Callable[[IO[bytes]], Any]] = {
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


def opener(part: Part) -> Callable[[IO[bytes]], Any] | None:
    """Return what undoes a part's compression, if it has any."""
    head = part.head()
    return next((each for magic, each in OPENERS.items() if head.startswith(magic)), None)


def decompressed(part: Part) -> Part:
    for _ in range(MAX_LAYERS):
        if (open_compressed := opener(part)) is None:
            return part
        file = open_compressed(part.stream())
        # bz2 and lzma would take a damaged stream after the first for padding, and stop silently.
        file._buffer.raw._trailing_error = ()
        part = replace(part, blocks=blocks_of(file), file=None)
    raise ValueError(f"compressed more than {MAX_LAYERS} times over")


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
    options: Any = {"tarinfo": _CheckedHeader, "bufsize": HEAD_BYTES, "stream": True}
    plain = part.file and part.file.seekable()
    file, options["mode"] = (part.seekable(), "r:") if plain else (part.stream(), "r|")
    with tarfile.open(fileobj=file, **options) as archive:
        while member := archive.next():
            if member.isfile() and not HIDDEN.search(member.name):
                yield Part(f"{part.origin}/{member.name}", blocks_of(archive.extractfile(member)))
    deque(part.blocks, 0)  # The checksum of a compressed tar comes after its end.


class _CheckedHeader(tarfile.TarInfo):
    """Left alone, tarfile takes a damaged or missing header for the end of the archive."""

    @classmethod
    def fromtarfile(cls, archive: tarfile.TarFile) -> Self:
        try:
            return super().fromtarfile(archive)
        except tarfile.HeaderError as error:
            if isinstance(error, tarfile.EOFHeaderError):  # type: ignore[attr-defined]
                raise
            raise tarfile.ReadError(error) from None

    def _proc_member(self, archive: tarfile.TarFile) -> Any:
        if not self.isfile() and self.size > BLOCK_BYTES:  # It would be read into memory.
            raise tarfile.ReadError("an oversized header")
        return super()._proc_member(archive)  # type: ignore[misc]
