"""The Faust agent: prepare a fetch, store it, and only then let its offsets be committed."""

import asyncio
from collections.abc import Callable

from faust import StreamT
from tenacity import AsyncRetrying, retry_if_exception_type, wait_exponential

from tickertone.errors import DatabaseUnavailable
from tickertone.ingest import Ingest
from tickertone.pipeline.batch import Batch
from tickertone.worker.fetch import Fetch, Place
from tickertone.worker.vitals import Vitals


class Agent:
    """Stores one batch while it prepares the next, and while Faust fetches a third.

    Each stage waits for the one after it, so a database that is slow or away stops the fetching.
    """

    def __init__(self, ingest: Ingest, vitals: Vitals, on_stored: Callable[[Place], None]) -> None:
        self._ingest = ingest
        self._vitals = vitals
        self._on_stored = on_stored
        self._turn = asyncio.Lock()

    async def consume(self, stream: StreamT[Fetch]) -> None:
        async with asyncio.TaskGroup() as tasks:
            async for fetch in stream:
                batch = None
                if fetch.values:
                    self._vitals.received()
                    batch = await asyncio.to_thread(
                        self._ingest.prepare, fetch.values, fetch.origin
                    )
                await self._turn.acquire()
                tasks.create_task(self._finish(batch, fetch.produced_at, fetch.place))

    async def _finish(self, batch: Batch | None, produced_at: float, place: Place) -> None:
        if batch is not None:
            await self._store(batch, produced_at)
        self._on_stored(place)
        self._turn.release()  # Not after a failure: no later batch may overtake this one.

    async def _store(self, batch: Batch, produced_at: float) -> None:
        self._vitals.storing()
        async for attempt in AsyncRetrying(
            retry=retry_if_exception_type(DatabaseUnavailable),
            wait=wait_exponential(0.1, max=2),
        ):
            with attempt, self._vitals.watching("database"):
                summary = await asyncio.to_thread(self._ingest.store, batch)
        self._vitals.stored(summary, batch.newest, produced_at)
