"""The Faust agent: prepare a fetch, and store it together with its offsets."""

import asyncio
import logging
from collections.abc import Awaitable, Callable

from faust import StreamT
from tenacity import retry, retry_if_exception_type, wait_exponential

from tickertone.errors import DatabaseUnavailable
from tickertone.ingest import Ingest, Summary
from tickertone.pipeline.batch import Batch
from tickertone.store.positions import PositionBehind
from tickertone.worker.fetch import Fetch
from tickertone.worker.reader import Reader
from tickertone.worker.vitals import Vitals

log = logging.getLogger(__name__)


class Agent:
    """Stores one batch while it prepares the next, and while Faust fetches a third.

    Each stage waits for the one after it, so a database that is slow or away stops the fetching.
    """

    def __init__(
        self,
        ingest: Ingest,
        vitals: Vitals,
        reader: Reader,
        on_stored: Callable[[Fetch], Awaitable[None]],
    ) -> None:
        self._ingest = ingest
        self._vitals = vitals
        self._reader = reader
        self._on_stored = on_stored
        self._turn = asyncio.Lock()

    async def consume(self, stream: StreamT[Fetch]) -> None:
        async with asyncio.TaskGroup() as tasks:
            async for fetch in stream:
                if fetch.values:
                    self._vitals.received()
                batch = await asyncio.to_thread(self._ingest.prepare, fetch.values, fetch.origin)
                await self._turn.acquire()
                tasks.create_task(self._finish(batch, fetch))

    async def _finish(self, batch: Batch, fetch: Fetch) -> None:
        self._vitals.storing()
        try:
            summary = await self._store(batch, fetch)
        except PositionBehind:
            self._vitals.stored(Summary(), None, fetch.produced_at)
            if fetch.seek == self._reader.seeks:
                log.warning("the database has lost rows, or was restored; reading them again")
                self._reader.seek_again()
        else:
            self._vitals.stored(summary, batch.newest, fetch.produced_at)
            await self._on_stored(fetch)
        self._turn.release()  # Not after a failure: no later batch may overtake this one.

    @retry(retry=retry_if_exception_type(DatabaseUnavailable), wait=wait_exponential(0.1, max=2))
    async def _store(self, batch: Batch, fetch: Fetch) -> Summary:
        with self._vitals.watching("database"):
            return await asyncio.to_thread(self._ingest.store, batch, fetch.progress)
