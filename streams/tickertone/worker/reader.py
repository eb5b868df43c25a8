"""Read a worker's partitions from the positions that the database holds.

What Kafka remembers of the group is never used. After any doubt (new partitions, an offset out of
range, a new topic of the same name, a database that has gone back) the reader seeks again, and
drops what it had gathered. That can only make records arrive twice.
"""

import asyncio
import logging
from typing import Any

from aiokafka import AIOKafkaConsumer
from aiokafka.errors import KafkaError, NoOffsetForPartitionError, OffsetOutOfRangeError
from tenacity import retry, retry_if_exception_type, wait_fixed

from tickertone.broker.admin import admin_client
from tickertone.errors import DatabaseUnavailable, TickertoneError
from tickertone.settings import Settings
from tickertone.settings.kafka import KafkaSettings
from tickertone.store import Database
from tickertone.store.positions import Progress, Span, stored_positions
from tickertone.worker.fetch import Fetch
from tickertone.worker.vitals import Vitals

log = logging.getLogger(__name__)

WAIT_MS = 100  # A broker answers sooner if it has a record.
STEP = 128  # Records unpacked between checks of a fetch's size, which compression can hide.
RETRY_SECONDS = 0.5


def topic_id(settings: KafkaSettings) -> str:
    """Tells a topic from an earlier one of its name, on any broker since Kafka 2.8."""
    with admin_client(settings) as admin:
        (topic,) = admin.describe_topics([settings.topic])
    if not topic["partitions"]:
        raise TickertoneError(f"the topic {settings.topic} does not exist")
    return str(topic.get("topic_id") or settings.topic)


class Reader:
    """`fetch` runs on the consumer's thread. The other methods may be called from any."""

    def __init__(self, settings: Settings, db: Database, vitals: Vitals) -> None:
        self._kafka, self._db, self._vitals = settings.kafka, db, vitals
        self._next = Progress(settings.worker.group or "", settings.kafka.topic, "", {})
        self._assignment: Any = None
        self.seeks = 0

    def seek_again(self) -> None:
        self._assignment = None

    def check_topic(self) -> bool:
        """Seek again, and return false, if the topic is no longer the one that is being read."""
        if self._next.topic_id in ("", topic_id(self._kafka)):
            return True
        self.seek_again()
        return False

    async def fetch(self, consumer: AIOKafkaConsumer) -> Fetch:
        """Return what is waiting, which may be nothing."""
        while True:
            try:
                # Even while in doubt: a member that has left the group rejoins only by fetching.
                fetch = await self._gather(consumer)
            except NoOffsetForPartitionError, OffsetOutOfRangeError:
                # aiokafka would count this fetch as running for ever, and never see a stall.
                consumer._subscription._fetch_count = 0
                self.seek_again()
            else:
                if self._in_step(consumer):
                    self._cover(fetch, consumer)
                    return fetch
            await self._seek(consumer)

    def _in_step(self, consumer: AIOKafkaConsumer) -> bool:
        assignment = consumer._subscription.subscription.assignment
        return assignment is not None and assignment is self._assignment

    async def _gather(self, consumer: AIOKafkaConsumer) -> Fetch:
        fetch, wait = Fetch(self._next, self.seeks), WAIT_MS
        while not fetch.full:
            found = await consumer.getmany(timeout_ms=wait, max_records=STEP)
            if not (found and self._in_step(consumer)):
                break
            wait = 0
            for tp, records in found.items():
                values = [record.value for record in records]
                fetch.values += values
                fetch.offsets += [record.offset for record in records]
                fetch.partitions += [tp.partition] * len(records)
                fetch.size += sum(map(len, filter(None, values)))
                if records[0].timestamp is not None and records[0].timestamp > 0:
                    fetch.produced_at = min(fetch.produced_at, records[0].timestamp / 1000)
        return fetch

    def _cover(self, fetch: Fetch, consumer: AIOKafkaConsumer) -> None:
        """Unlike aiokafka's `position`, this never waits, so no rebalance can come between."""
        assignment = consumer._subscription.subscription.assignment
        states = {tp.partition: assignment.state_value(tp) for tp in assignment.tps}
        spans = {p: span._replace(end=states[p].position) for p, span in self._next.spans.items()}
        fetch.progress = self._next._replace(spans=spans)
        fetch.caught_up = not consumer._subscription.reassignment_in_progress and all(
            state.lso is not None and state.position >= state.lso for state in states.values()
        )
        self._next = self._next._replace(spans={p: Span(s.end, s.end) for p, s in spans.items()})

    async def _seek(self, consumer: AIOKafkaConsumer) -> None:
        """Leaves the reader in doubt if Kafka is away, or the assignment changes meanwhile."""
        if (assignment := consumer._subscription.subscription.assignment) is None:
            return
        partitions, identity = list(assignment.tps), ""
        try:
            if partitions:
                with self._vitals.watching("kafka"):
                    identity = await asyncio.to_thread(topic_id, self._kafka)
            oldest = await consumer.beginning_offsets(partitions)
            newest = await consumer.end_offsets(partitions)
        except KafkaError, TickertoneError:
            await asyncio.sleep(RETRY_SECONDS)
            return
        stored = await self._wait_for_positions(identity)
        if (
            consumer._subscription.subscription.assignment is not assignment
            or not assignment.active
        ):
            return
        if identity and self._next.topic_id not in ("", identity):
            log.warning("the topic %s was recreated; reading the new one", self._kafka.topic)
        spans = {}
        for tp in partitions:
            position = stored.get(tp.partition, -1)
            start = position if oldest[tp] <= position <= newest[tp] else oldest[tp]
            consumer.seek(tp, start)
            spans[tp.partition] = Span(start, start, from_oldest=start != position)
        self._next = self._next._replace(topic_id=identity or self._next.topic_id, spans=spans)
        self._assignment = assignment
        self.seeks += 1

    @retry(retry=retry_if_exception_type(DatabaseUnavailable), wait=wait_fixed(RETRY_SECONDS))
    async def _wait_for_positions(self, identity: str) -> dict[int, int]:
        """Nothing is fetched meanwhile, so a worker that is cut off for long leaves its group."""
        with self._vitals.watching("database"):
            return await asyncio.to_thread(self._stored_positions, identity)

    def _stored_positions(self, identity: str) -> dict[int, int]:
        with self._db.read() as tx:
            return stored_positions(tx, self._next.consumer, identity)
