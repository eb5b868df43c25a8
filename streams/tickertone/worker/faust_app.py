"""Everything that the worker changes in Faust 0.15.3 and aiokafka 0.14.

Stock Faust spends about 100 µs on each message, drops events around a rebalance, and commits
whatever it has acknowledged, which includes the events whose agent failed. Here the agent gets a
whole `Fetch` at a time, which Faust neither tracks nor acknowledges. Two rules keep every record:

1. No fetch is ever dropped or reordered on its way to the agent, whoever owns its partitions now.
2. Only positions that the agent has passed to `mark_durable` are committed.

Reading starts from a committed offset, so all that lies before a marked position is stored.
"""

import asyncio
import logging
from collections.abc import Iterable
from typing import Any

import aiokafka.conn
import faust
import uvloop
from aiokafka import AIOKafkaConsumer, TopicPartition
from aiokafka.consumer.fetcher import PartitionRecords
from aiokafka.errors import KafkaError
from faust.tables import TableManager
from faust.transport.drivers import aiokafka as driver
from mode import CrashingSupervisor
from mode.utils.queues import FlowControlEvent, ThrowableQueue

from tickertone.broker import client_options
from tickertone.settings import Settings
from tickertone.worker.fetch import Fetch, Place

log = logging.getLogger("tickertone.worker")  # Faust gives these classes the log of this module.

WAIT_MS = 100  # A broker answers sooner if it has a record.
STEP = 128  # Records unpacked between checks of a fetch's size, which compression can hide.

# Hand over the compiled record as it is, and let a socket run ahead of its reader.
PartitionRecords._consumer_record = lambda self, tp, record: record
aiokafka.conn.READER_LIMIT = 2**24


class ConsumerThread(driver.AIOKafkaConsumerThread):
    """Owns the connections to Kafka, so that heartbeats never wait for the agent."""

    app: App

    def _create_worker_consumer(self, transport: Any) -> AIOKafkaConsumer:
        settings = self.app.settings
        return AIOKafkaConsumer(
            **client_options(settings.kafka),
            group_id=self.app.conf.id,
            enable_auto_commit=False,
            auto_offset_reset="earliest",
            isolation_level="read_committed",
            fetch_max_wait_ms=WAIT_MS,
            fetch_max_bytes=4 * 2**20,
            max_partition_fetch_bytes=2 * 2**20,
            session_timeout_ms=int(settings.worker.session_timeout * 1000),
            heartbeat_interval_ms=int(settings.worker.session_timeout * 100),
            max_poll_interval_ms=int(settings.worker.stall_timeout * 1000),
            metadata_max_age_ms=5000,  # How soon added partitions are noticed.
        )

    async def fetch(self) -> Fetch:
        consumer = self._ensure_consumer()
        fetch = Fetch(self.app.settings.kafka.topic)
        wait = WAIT_MS
        while not fetch.full and (
            found := await consumer.getmany(timeout_ms=wait, max_records=STEP)
        ):
            wait = 0
            for tp, records in found.items():
                values = [record.value for record in records]
                fetch.values += values
                fetch.offsets += [record.offset for record in records]
                fetch.partitions += [tp.partition] * len(records)
                fetch.size += sum(map(len, filter(None, values)))
                if records[0].timestamp is not None and records[0].timestamp > 0:
                    fetch.produced_at = min(fetch.produced_at, records[0].timestamp / 1000)
        fetch.place = self._place()
        return fetch

    def _place(self) -> Place:
        """Unlike aiokafka's `position`, this never waits, so no rebalance can come between."""
        subscriptions = self._ensure_consumer()._subscription
        assignment = subscriptions.subscription.assignment
        states = {tp.partition: assignment.state_value(tp) for tp in assignment.tps}
        positions = {p: state.position for p, state in states.items() if state.has_valid_position}
        caught_up = not subscriptions.reassignment_in_progress and all(
            state.lso is not None and positions.get(p, -1) >= state.lso
            for p, state in states.items()
        )
        return Place(self.app.consumer_generation_id, positions, caught_up)

    async def commit_place(self, place: Place) -> bool:
        """Failure is no reason to crash: it can only make records arrive again."""
        # Since an earlier assignment, another worker may have gone further.
        if not place.positions or place.generation != self.app.consumer_generation_id:
            return False
        topic = self.app.settings.kafka.topic
        offsets = {TopicPartition(topic, p): offset for p, offset in place.positions.items()}
        try:
            await self._ensure_consumer().commit(offsets)
        except KafkaError as error:
            log.info("offsets not committed (%s)", type(error).__name__)
            return False
        return True


class Consumer(driver.Consumer):
    """Feeds the agent whole fetches, and commits what it marks."""

    _thread: ConsumerThread
    _durable = _committed = Place()
    partitions: list[int] | None = None
    """This worker's share, or None while it is not a member of the group."""

    def _new_consumer_thread(self) -> ConsumerThread:
        return ConsumerThread(
            self, loop=self.loop, thread_loop=uvloop.new_event_loop(), beacon=self.beacon
        )

    async def _drain_messages(self, fetcher: Any) -> None:
        await self.app.agents.wait_until_agents_started()
        channel: Any = next(iter(self.app.topics))
        last = Fetch("")
        while not fetcher.should_stop:
            fetch: Fetch = await self._thread.call_thread(self._thread.fetch)
            if not fetch.values and fetch.place == last.place:
                continue
            if channel.empty() or last.full:
                await channel.put(last := fetch)
            else:
                last.extend(fetch)  # The agent has not taken it yet.

    def mark_durable(self, place: Place) -> None:
        self._durable = place

    async def force_commit(self, *_: Any, **__: Any) -> bool:
        place, thread = self._durable, self._thread
        if place != self._committed and await thread.call_thread(thread.commit_place, place):
            self._committed = place
        return place == self._committed

    # Faust would now pause the flow, clear its queues and seek. A worker past its poll interval
    # rejoins only by fetching, so paused it would stay out for good.
    async def on_partitions_revoked(self, revoked: Any) -> None:
        self.partitions = None

    async def on_partitions_assigned(self, assigned: Any, generation_id: int = 0) -> None:
        self.partitions = sorted(tp.partition for tp in assigned)
        log.info("reading partitions %s", self.partitions)


class Transport(driver.Transport):
    Consumer = Consumer


class NoTables(TableManager):
    """The database is the only state, so there is no recovery to wait for."""

    async def wait_until_tables_registered(self) -> None:
        pass


class App(faust.App):
    """A consumer and its agent: no producer, web server, leader or reply topic, or folder."""

    consumer: Consumer

    def __init__(self, settings: Settings, group: str) -> None:
        self.settings = settings
        super().__init__(
            group,
            loop=asyncio.get_running_loop(),
            TableManager=NoTables,
            agent_supervisor=CrashingSupervisor,
            broker_commit_interval=0.5,
            stream_buffer_maxsize=1,
            stream_wait_empty=False,
            topic_allow_declare=False,
        )

    def on_init_dependencies(self) -> Iterable[Any]:
        return [self.consumer, self.agents, self.topics, self._fetcher]

    def _new_transport(self) -> Transport:
        return Transport([], self)

    def on_rebalance_start(self) -> None:
        pass

    def _create_directories(self) -> None:
        pass

    def FlowControlQueue(self, maxsize: Any = None, **_: Any) -> ThrowableQueue[Any]:
        """A queue that nothing suspends or clears."""
        flowing = FlowControlEvent(initially_suspended=False)
        return ThrowableQueue(maxsize=maxsize, flow_control=flowing)
