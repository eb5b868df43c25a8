"""Whole small files as bytes or text, however they were compressed or encoded."""

from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike, fspath

from tickertone.errors import TickertoneError
from tickertone.reading.archives import FILE_ERRORS, decompressed, describe, members
from tickertone.reading.streams import Part, as_utf8, open_input

MAX_FILE_BYTES = 256 * 2**20
FilePath = str | PathLike[str]


def read_bytes(path: FilePath) -> bytes:
    """The content of a file, URL or stdin (`-`), decompressed. Raises TickertoneError."""
    with opened(path) as part:
        return part.read_all(MAX_FILE_BYTES)


def read_text(path: FilePath) -> str:
    """As `read_bytes`, from UTF-8, UTF-16 or Windows-1252, with every line ending in `\\n`."""
    with opened(path) as part:
        data = as_utf8(part).read_all(MAX_FILE_BYTES)
    return data.decode(encoding_of(data), "replace").replace("\r\n", "\n").replace("\r", "\n")


def encoding_of(data: bytes) -> str:
    """UTF-8, unless only Windows-1252 fits. Left to rank them, the detector garbles emoji."""
    from charset_normalizer import from_bytes

    fits = from_bytes(data, cp_isolation=["utf_8", "cp1252"], threshold=float("inf"))
    return "cp1252" if [fit.encoding for fit in fits] == ["cp1252"] else "utf_8"


@contextmanager
def opened(path: FilePath) -> Iterator[Part]:
    """One decompressed file, or an archive's only file. A fault becomes a TickertoneError."""
    try:
        with open_input(fspath(path)) as part:
            part = decompressed(part)
            inside = members(part)
            if inside is None:
                yield part
                return
            if (only := next(inside, None)) is None:
                raise ValueError("the archive is empty")
            yield decompressed(only)
            if next(inside, None):
                raise ValueError("the archive holds several files: unpack it first")
    except TickertoneError:
        raise
    except FILE_ERRORS as error:
        raise TickertoneError(f"{path}: {describe(error)}") from error
