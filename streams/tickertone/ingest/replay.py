"""Archives to the database. Reading, preparing and storing overlap, each in its own threads."""

import threading
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from datetime import UTC, datetime
from queue import Queue

import polars as pl

from tickertone.ingest.ingest import Ingest
from tickertone.ingest.loads import Load, gather_loads
from tickertone.ingest.summary import Summary
from tickertone.ingest.upkeep import Job
from tickertone.pipeline.batch import Batch, Rules, process
from tickertone.pipeline.mentions import SAME_TEXT
from tickertone.pipeline.prefilter import Prefilter
from tickertone.reading import Chunk, Problem

DECODE_ALL_OF = 32 * 2**20  # A small input gets exact reasons, and the prefilter would not pay.
LOOK_EVERY = 64 * 2**20
PREPARING = 2  # Decoding holds the interpreter's lock for half of the time, so more would wait.


class Replay:
    """One pass over some files. Running it again, whole or after a kill, ends in the same rows."""

    def __init__(self, chunks: Iterable[Chunk | Problem], rules: Rules) -> None:
        self._chunks = chunks
        self._rules = rules
        self._prefilter = Prefilter(rules)
        self._read: set[str] = set()
        self._unread: dict[str, str] = {}
        self._problems: list[Problem] = []
        self.set_aside = 0
        self.first_set_aside = ""

    def into(self, ingest: Ingest, *jobs: Job) -> Summary:
        with ingest.upkeep(*jobs, every=15):
            return sum(map(ingest.store, self._batches()), Summary())

    def dry(self) -> Summary:
        """The summary that an empty database would give. Holds 16 bytes for each mention."""
        seen, passed, dropped = list[pl.DataFrame](), 0, Counter[str]()
        for batch in self._batches():
            post = pl.col("row").cast(pl.UInt64) + len(seen) * 2**32
            seen.append(batch.mentions.select(post, key=pl.struct(SAME_TEXT).hash()))
            passed += batch.posts.height
            dropped += batch.dropped
        if not seen:
            return Summary()
        added = pl.concat(seen).unique("key", keep="first")
        kept = added["row"].n_unique()
        return Summary(kept, added.height, dropped + Counter(duplicate=passed - kept))

    @property
    def understood_any(self) -> bool:
        return bool(self._read)

    @property
    def problems(self) -> list[Problem]:
        """The files that were refused, were cut short or held no post."""
        reported = self._read | {problem.origin for problem in self._problems}
        return self._problems + [
            Problem(origin, f"no readable post ({cause})")
            for origin, cause in self._unread.items()
            if origin not in reported
        ]

    def _batches(self) -> Iterator[Batch]:
        with ThreadPoolExecutor(PREPARING) as pool:
            sifted = _ahead(pool, self._sift, self._judged_chunks())
            for batch in _ahead(pool, self._prepare, gather_loads(sifted)):
                self.set_aside += len(batch.dead_letters)
                if batch.dead_letters and not self.first_set_aside:
                    first = batch.dead_letters[0]
                    self.first_set_aside = f"{first.origin}: {first.detail}"
                yield batch

    def _judged_chunks(self) -> Iterator[tuple[Chunk, bool]]:
        """Each chunk, and whether to sift it."""
        read, next_look, sparse = 0, DECODE_ALL_OF, False
        for chunk in self._chunks:
            if isinstance(chunk, Problem):
                self._problems.append(chunk)
                continue
            if read >= next_look:
                next_look, sparse = read + LOOK_EVERY, self._prefilter.pays(chunk)
            read += chunk.size
            yield chunk, sparse

    def _sift(self, judged: tuple[Chunk, bool]) -> tuple[Chunk, int]:
        chunk, sparse = judged
        chunk, skipped = self._prefilter.sift(chunk) if sparse else (chunk, 0)
        if skipped:
            self._read.add(chunk.origin)
        return chunk, skipped

    def _prepare(self, load: Load) -> Batch:
        batch = process(load.lines, load.place, self._rules, datetime.now(UTC))
        batch.dead_letters = [
            letter._replace(raw=letter.raw and letter.raw.rstrip(b"\r\n"))
            for letter in batch.dead_letters
        ]
        batch.dropped += Counter(no_ticker=load.skipped)
        self._read.update(load.origins(batch.understood))
        if load.all_origins - self._read:
            for reject in batch.rejects:
                self._unread.setdefault(load.origin(reject.record), reject.detail)
        return batch


def _ahead[T, R](pool: Executor, work: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """`map`, with the items drawn in another thread and worked on a step ahead of their use."""
    queue: Queue[Future[R] | None] = Queue(1)

    def draw() -> None:
        try:
            for item in items:
                queue.put(pool.submit(work, item))
        except BaseException as error:
            failed = Future[R]()
            failed.set_exception(error)
            queue.put(failed)
        queue.put(None)

    threading.Thread(target=draw, daemon=True).start()
    return (future.result() for future in iter(queue.get, None))
