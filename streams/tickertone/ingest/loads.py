"""Gather chunks into batches that are large enough to be worth their fixed costs."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, chain

import polars as pl

from tickertone.reading import Chunk, PostTable

MOST_BYTES = 96 * 2**20
MOST_RECORDS = 60_000


class Load:
    """The lines of some chunks, and where each came from."""

    def __init__(self, chunks: list[Chunk], skipped: int) -> None:
        self._chunks = chunks
        self._starts = [0, *accumulate(len(chunk.lines) for chunk in chunks)]
        self.lines: Sequence[bytes] = chunks[0].lines
        if len(chunks) > 1:
            self.lines = list(chain.from_iterable(chunk.lines for chunk in chunks))
        self.all_origins = {chunk.origin for chunk in chunks}
        self.skipped = skipped
        """How many of the lines the prefilter left blank."""

    def origin(self, position: int) -> str:
        return self._chunks[bisect_right(self._starts, position) - 1].origin

    def origins(self, positions: pl.Series) -> set[str]:
        parts = pl.Series(self._starts, dtype=pl.UInt32).search_sorted(positions, side="right")
        return {self._chunks[part - 1].origin for part in parts.unique()}

    def place(self, position: int) -> str:
        part = bisect_right(self._starts, position) - 1
        chunk = self._chunks[part]
        return f"{chunk.origin}:{chunk.first + position - self._starts[part]}"


def gather_loads(sifted: Iterable[tuple[Chunk, int]]) -> Iterator[Load]:
    """Each chunk comes with the number of its lines that were ruled out."""
    chunks: list[Chunk] = []
    size = lines = skipped = 0
    for chunk, ruled_out in sifted:
        if isinstance(chunk.lines, PostTable):  # Its rows are decoded as they are.
            yield Load([chunk], 0)
            continue
        chunks.append(chunk)
        size, lines, skipped = size + chunk.size, lines + len(chunk.lines), skipped + ruled_out
        if size >= MOST_BYTES or lines - skipped >= MOST_RECORDS or chunk.waited:
            yield Load(chunks, skipped)
            chunks, size, lines, skipped = [], 0, 0, 0
    if chunks:
        yield Load(chunks, skipped)
