"""One process's share of a replay: gather chunks into large batches, and store or count them."""

from bisect import bisect_right
from collections import Counter
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import accumulate, chain
from typing import TYPE_CHECKING, NamedTuple

import polars as pl

from tickertone.pipeline.batch import Batch, Rules, combine, filter_records, score_batch
from tickertone.pipeline.mentions import SAME_TEXT
from tickertone.pipeline.prefilter import Prefilter
from tickertone.pipeline.summary import Summary
from tickertone.reading import Chunk, PostTable, Problem
from tickertone.replay.tasks import Range, Task, chunks_of, lines_before

if TYPE_CHECKING:
    from tickertone.ingest import Ingest

# Each step has a fixed cost, which these sizes spread thin within a bounded memory.
DECODED_BYTES, DECODED_RECORDS, LINES = 40 * 2**20, 25_000, 400_000
STORED_BYTES, STORED_POSTS = 32 * 2**20, 40_000


@dataclass
class Outcome:
    """What a replay, or one process of it, has done."""

    summary: Summary = field(default_factory=Summary)
    set_aside: int = 0
    first_set_aside: str = ""
    refusals: list[Problem] = field(default_factory=list)
    understood: set[str] = field(default_factory=set)
    """The files that held a post or a delete notice."""
    first_faults: dict[str, str] = field(default_factory=dict)
    seen: list[pl.DataFrame] = field(default_factory=list)
    """In a dry run, each batch's mentions as the `row` of a post and a hashed `key`."""

    @property
    def problems(self) -> list[Problem]:
        """The files that were refused, were cut short or held no post."""
        reported = self.understood | {problem.origin for problem in self.refusals}
        return self.refusals + [
            Problem(origin, f"no readable post ({cause})")
            for origin, cause in self.first_faults.items()
            if origin not in reported
        ]

    def add(self, other: Outcome) -> None:
        self.summary += other.summary
        self.set_aside += other.set_aside
        self.first_set_aside = self.first_set_aside or other.first_set_aside
        self.refusals += other.refusals
        self.understood |= other.understood
        self.first_faults = other.first_faults | self.first_faults
        self.seen += other.seen


class Sifted(NamedTuple):
    """A chunk in which the prefilter has left some lines blank, and why it did."""

    chunk: Chunk
    skipped: Counter[str]


class Loader:
    """Without `ingest` it is a dry run. With `sift`, the prefilter may skip lines."""

    def __init__(self, rules: Rules, ingest: Ingest | None, sift: bool) -> None:
        self._rules, self._ingest = rules, ingest
        self._prefilter = Prefilter(rules) if sift else None
        self._outcome = Outcome()
        self._chunks: list[tuple[Chunk, int]] = []  # With the offset that its lines count from.
        self._batches: list[Batch] = []
        self._bytes = self._lines = 0
        self._skipped = Counter[str]()

    def take(self, task: Task | Sifted) -> None:
        if isinstance(task, Sifted):
            self._gather(*task, offset=0)
            return
        for chunk in chunks_of(task, self._rules.settings.reading):
            if isinstance(chunk, Problem):
                self._outcome.refusals.append(chunk)
                continue
            sifted = self._prefilter.sift(chunk) if self._prefilter else (chunk, Counter[str]())
            self._gather(*sifted, offset=task.start if isinstance(task, Range) else 0)

    def flush(self) -> Outcome:
        """Finish all that was taken, and return what has been done so far."""
        self._filter()
        self._store()
        return self._outcome

    def _gather(self, chunk: Chunk, skipped: Counter[str], offset: int) -> None:
        is_table = isinstance(chunk.lines, PostTable)  # Its rows are decoded as they are, alone.
        if is_table:
            self._filter()
        if skipped:
            self._outcome.understood.add(chunk.origin)
        self._chunks.append((chunk, offset))
        self._skipped += skipped
        self._bytes, self._lines = self._bytes + chunk.size, self._lines + len(chunk.lines)
        records = self._lines - self._skipped.total()
        if chunk.waited:
            self.flush()
        elif (
            is_table
            or self._bytes >= DECODED_BYTES
            or records >= DECODED_RECORDS
            or self._lines >= LINES
        ):
            self._filter()
            size = sum(_size(batch) for batch in self._batches)
            if size >= STORED_BYTES or sum(b.posts.height for b in self._batches) >= STORED_POSTS:
                self._store()

    def _filter(self) -> None:
        if not (chunks := self._chunks):
            return
        starts = [0, *accumulate(len(chunk.lines) for chunk, _ in chunks)]

        def locate(position: int) -> tuple[Chunk, int, int]:
            part = bisect_right(starts, position) - 1
            return *chunks[part], position - starts[part]

        def origin(position: int) -> str:
            chunk, offset, index = locate(position)
            before = lines_before(chunk.origin, offset) if offset else 0
            return f"{chunk.origin}:{before + chunk.first + index}"

        lines = chunks[0][0].lines
        if len(chunks) > 1:
            lines = list(chain.from_iterable(chunk.lines for chunk, _ in chunks))
        batch = filter_records(lines, origin, self._rules, datetime.now(UTC))
        batch.dropped += self._skipped
        batch.dead_letters = [
            letter._replace(raw=letter.raw and letter.raw.rstrip(b"\r\n"))
            for letter in batch.dead_letters
        ]
        outcome = self._outcome
        parts = pl.Series(starts, dtype=pl.UInt32).search_sorted(batch.understood, side="right")
        outcome.understood.update(chunks[part - 1][0].origin for part in parts.unique())
        if any(chunk.origin not in outcome.understood for chunk, _ in chunks):
            for reject in batch.rejects:
                outcome.first_faults.setdefault(locate(reject.record)[0].origin, reject.detail)
        batch.rejects = []
        self._batches.append(batch)
        self._chunks, self._skipped, self._bytes, self._lines = [], Counter(), 0, 0

    def _store(self) -> None:
        if not self._batches:
            return
        batch, outcome, self._batches = combine(self._batches), self._outcome, []
        outcome.set_aside += len(batch.dead_letters)
        if batch.dead_letters and not outcome.first_set_aside:
            first = batch.dead_letters[0]
            outcome.first_set_aside = f"{first.origin}: {first.detail}"
        if self._ingest:
            outcome.summary += self._ingest.store(batch)
        else:
            mentions = score_batch(batch, self._rules).mentions
            outcome.seen.append(mentions.select("row", key=pl.struct(SAME_TEXT).hash()))
            outcome.summary += Summary(
                dropped=batch.dropped + Counter(duplicate=batch.posts.height)
            )


def _size(batch: Batch) -> float:
    """Roughly the memory that it takes."""
    letters = sum(len(letter.raw or b"") + 300 for letter in batch.dead_letters)
    frames = batch.posts, batch.deletes, batch.activity, batch.understood
    return letters + sum(frame.estimated_size() for frame in frames)
