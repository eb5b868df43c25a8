"""Send raw records to the topic, and know that they arrived.

aiokafka sends them, because it takes whole batches and builds them in compiled code.
"""

import asyncio
import logging
import threading
import time
from collections import deque
from collections.abc import Coroutine, Iterable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import suppress
from itertools import count
from random import randrange
from typing import Any, NamedTuple, Self

from aiokafka import AIOKafkaProducer
from aiokafka.errors import KafkaError, KafkaTimeoutError, MessageSizeTooLargeError

from tickertone.broker.admin import ensure_topic
from tickertone.broker.connection import client_options
from tickertone.errors import TickertoneError
from tickertone.settings.kafka import KafkaSettings

MAX_RECORD_BYTES = 1_000_000  # With its envelope, just under what a broker accepts by default.
BATCH_BYTES = 512 * 1024
UNCONFIRMED_BYTES = 16 * 2**20
RETRY_SECONDS = 0.25

logging.getLogger("aiokafka").addHandler(logging.NullHandler())  # Its failures are raised too.


class Batch(NamedTuple):
    encoded: Any
    records: list[bytes]


class Publisher:
    """Delivers at least once, to all in-sync replicas. Creates the topic. For one thread."""

    def __init__(self, settings: KafkaSettings) -> None:
        ensure_topic(settings)
        self.settings = settings
        self.delivered = 0
        self._queued = 0
        self._unconfirmed: deque[tuple[Future[None], int]] = deque()
        self._unconfirmed_bytes = 0
        self._turns = count(randrange(2**16))
        self._loop = asyncio.new_event_loop()
        self._loop.set_exception_handler(lambda *_: None)  # It would repeat abandoned failures.
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        try:
            self._submit(self._connect(client_options(settings, asynchronous=True))).result()
        except KafkaError as error:
            self.close()
            brokers = ",".join(settings.brokers)
            raise TickertoneError(f"cannot use Kafka at {brokers}: {error}") from error

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        try:
            if failure is None:
                self.flush()
        finally:
            self.close()

    def send(self, records: Iterable[bytes]) -> list[int]:
        """Queue each record that is not blank, waiting while too much is unconfirmed.

        Returns the positions of those over `MAX_RECORD_BYTES`, which are left out. Raises
        `TickertoneError` on learning that an earlier record was not delivered.
        """
        records = list(records)
        wanted = [each for each in records if 0 < len(each) <= MAX_RECORD_BYTES]
        for batch in self._batches([each for each in wanted if not each.isspace()]):
            size = batch.encoded.size()
            self._queued += len(batch.records)
            self._unconfirmed.append((self._submit(self._deliver_in_time(batch)), size))
            self._unconfirmed_bytes += size
            self._confirm(down_to=UNCONFIRMED_BYTES)
        if len(wanted) == len(records):
            return []
        return [at for at, record in enumerate(records) if len(record) > MAX_RECORD_BYTES]

    def flush(self) -> None:
        """Wait until every queued record is delivered, or raise `TickertoneError`."""
        self._confirm(down_to=0)

    def close(self) -> None:
        """Give up on whatever is unconfirmed."""
        if not self._loop.is_closed():
            self._submit(self._disconnect()).result()
            self._loop.call_soon_threadsafe(self._loop.stop)
            self._thread.join()
            self._loop.close()

    def _confirm(self, down_to: int) -> None:
        while self._unconfirmed_bytes > down_to:
            receipt, size = self._unconfirmed.popleft()
            self._unconfirmed_bytes -= size
            try:
                receipt.result()
            except (KafkaError, TimeoutError) as error:
                for receipt, _ in self._unconfirmed:
                    receipt.cancel()
                self._unconfirmed.clear()
                lost = self._queued - self.delivered
                self._queued, self._unconfirmed_bytes = self.delivered, 0
                raise TickertoneError(
                    f"Kafka confirmed {self.delivered:,} records and not another {lost:,}: "
                    f"{type(error).__name__}"
                ) from error

    def _batches(self, records: Sequence[bytes]) -> Iterator[Batch]:
        """Encode records in batches of `BATCH_BYTES`. A larger record gets a batch of its own."""
        now = int(time.time() * 1000)
        batch = Batch(self._producer.create_batch(), [])
        for record in records:
            if batch.encoded.append(timestamp=now, key=None, value=record) is None:
                yield batch
                batch = Batch(self._producer.create_batch(), [])
                batch.encoded.append(timestamp=now, key=None, value=record)
            batch.records.append(record)
        if batch.records:
            yield batch

    def _submit(self, work: Coroutine[None, None, None]) -> Future[None]:
        return asyncio.run_coroutine_threadsafe(work, self._loop)

    async def _connect(self, options: dict[str, Any]) -> None:
        self._producer = AIOKafkaProducer(
            **options,
            acks="all",
            max_batch_size=BATCH_BYTES,
            request_timeout_ms=int(min(30, self.settings.delivery_timeout / 2) * 1000),
        )
        await self._producer.start()

    async def _disconnect(self) -> None:
        with suppress(TimeoutError):
            await asyncio.wait_for(asyncio.shield(self._producer.stop()), 1)
        await self._producer.client.close()
        for task in asyncio.all_tasks() - {asyncio.current_task()}:
            task.cancel()

    async def _deliver_in_time(self, batch: Batch) -> None:
        async with asyncio.timeout(self.settings.delivery_timeout):
            await self._deliver(batch)

    async def _deliver(self, batch: Batch) -> None:
        """Send a batch to the next partition, and to the one after that if it fails."""
        topic, records = self.settings.topic, batch.records
        while True:
            try:
                partitions = sorted(await self._producer.partitions_for(topic))
                partition = partitions[next(self._turns) % len(partitions)]
                await (await self._producer.send_batch(batch.encoded, topic, partition=partition))
            except MessageSizeTooLargeError:  # The topic has a limit of its own.
                if not (middle := len(records) // 2):
                    raise
                for half in *self._batches(records[:middle]), *self._batches(records[middle:]):
                    await self._deliver(half)
                return
            except KafkaError as error:
                if not (error.retriable or isinstance(error, KafkaTimeoutError)):
                    raise
                await asyncio.sleep(RETRY_SECONDS)
            else:
                self.delivered += len(records)
                return
