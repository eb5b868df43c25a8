"""Gather chunks into batches that are large enough to be worth their fixed costs."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

import polars as pl

from tickertone.pipeline.batch import Rules
from tickertone.reading import Chunk

MOST_RECORDS = 40_000
MOST_BYTES = 64 * 2**20
A_FULL_PIPE = 2**20


@dataclass
class Load:
    """Records, and where each came from."""

    records: list[bytes] = field(default_factory=list)
    size: int = 0
    skipped: int = 0
    """How many more lines the prefilter ruled out undecoded."""
    _starts: list[int] = field(default_factory=list)
    _parts: list[tuple[str, Sequence[int]]] = field(default_factory=list)

    def add(self, origin: str, lines: Sequence[int], records: list[bytes]) -> None:
        self._starts.append(len(self.records))
        self._parts.append((origin, lines))
        self.records += records
        self.size += sum(map(len, records))

    def origin(self, position: int) -> str:
        return self._parts[bisect_right(self._starts, position) - 1][0]

    def origins(self, positions: pl.Series) -> set[str]:
        parts = pl.Series(self._starts, dtype=pl.UInt32).search_sorted(positions, side="right")
        return {self._parts[part - 1][0] for part in parts.unique()}

    def place(self, position: int) -> str:
        part = bisect_right(self._starts, position) - 1
        origin, lines = self._parts[part]
        return f"{origin}:{lines[position - self._starts[part]]}"


def gather_loads(chunks: Iterable[Chunk], rules: Rules) -> Iterator[Load]:
    load = Load()
    for chunk in chunks:
        records = chunk.records()
        load.add(chunk.origin, range(chunk.first, chunk.first + len(records)), records)
        pipe_ran_dry = chunk.origin == "stdin" and len(chunk.data) < A_FULL_PIPE
        if len(load.records) >= MOST_RECORDS or load.size >= MOST_BYTES or pipe_ran_dry:
            yield load
            load = Load()
    if load.records or load.skipped:
        yield load
