"""Cut a stream of JSON lines into chunks of whole lines."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import BinaryIO

CHUNK_BYTES = 8 * 2**20


@dataclass(frozen=True)
class Chunk:
    """Whole JSON records, one to a line. `first` is the number of the first line or row."""

    origin: str
    first: int
    data: bytes

    def records(self) -> list[bytes]:
        """One entry for each line, blank ones included."""
        return self.data.split(b"\n")


@dataclass(frozen=True)
class Problem:
    """A file that was refused or cut short. What was read before it stands."""

    origin: str
    message: str


def line_chunks(origin: str, stream: BinaryIO) -> Iterator[Chunk]:
    first = 1
    while data := stream.read(CHUNK_BYTES) + stream.readline():
        yield Chunk(origin, first, data)
        first += data.count(b"\n")
