"""Archives to the database. Reading, preparing and storing overlap, each in its own threads."""

import threading
from collections import Counter
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from datetime import UTC, datetime
from queue import Queue

import polars as pl

from tickertone.ingest.ingest import Ingest
from tickertone.ingest.loads import Load, gather_loads
from tickertone.ingest.summary import Summary
from tickertone.ingest.upkeep import Job
from tickertone.pipeline.batch import Batch, Rules, process
from tickertone.pipeline.mentions import SAME_TEXT
from tickertone.reading import Chunk, Problem

PREPARING = 2  # Decoding holds the interpreter's lock for half of the time, so more would wait.


class Replay:
    """One pass over some files. Running it again, whole or after a kill, ends in the same rows."""

    def __init__(self, chunks: Iterable[Chunk | Problem], rules: Rules) -> None:
        self._chunks = chunks
        self._rules = rules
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
        seen, passed, dropped = [], 0, Counter[str]()
        for batch in self._batches():
            post = pl.col("post").cast(pl.UInt64) + len(seen) * 2**32
            seen.append(batch.mentions.select(post, key=pl.struct(SAME_TEXT).hash()))
            passed += len(batch.passed)
            dropped += batch.dropped
        if not seen:
            return Summary()
        added = pl.concat(seen).unique("key", keep="first")
        kept = added["post"].n_unique()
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
            loads = gather_loads(self._without_problems(), self._rules)
            for future in _ahead(pool.submit(self._prepare, load) for load in loads):
                batch = future.result()
                self.set_aside += len(batch.dead_letters)
                if batch.dead_letters and not self.first_set_aside:
                    first = batch.dead_letters[0]
                    self.first_set_aside = f"{first.origin}: {first.detail}"
                yield batch

    def _without_problems(self) -> Iterator[Chunk]:
        for chunk in self._chunks:
            if isinstance(chunk, Problem):
                self._problems.append(chunk)
            else:
                yield chunk

    def _prepare(self, load: Load) -> Batch:
        batch = process(load.records, load.place, self._rules, datetime.now(UTC))
        batch.dropped += Counter(no_ticker=load.skipped)
        self._read |= load.origins(batch.understood)
        for reject in batch.rejects:
            self._unread.setdefault(load.origin(reject.record), reject.detail)
        return batch


def _ahead(futures: Iterable[Future[Batch]]) -> Iterator[Future[Batch]]:
    """Draw `futures` in another thread, a step ahead of their use."""
    queue: Queue[Future[Batch] | None] = Queue(1)

    def draw() -> None:
        try:
            for future in futures:
                queue.put(future)
        except BaseException as error:
            failed = Future[Batch]()
            failed.set_exception(error)
            queue.put(failed)
        queue.put(None)

    threading.Thread(target=draw, daemon=True).start()
    return iter(queue.get, None)
