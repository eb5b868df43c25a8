"""Everything that the worker changes in Faust 0.15.3 and aiokafka 0.14.

Stock Faust spends about 100 µs on each message, drops events around a rebalance, and commits
whatever it has acknowledged, which includes the events whose agent failed. Here the agent gets a
whole `Fetch` at a time, which Faust neither tracks nor acknowledges. Positions are kept in the
database; those that the agent marks as stored are also committed to Kafka, for tools that show lag.
"""

import asyncio
import logging
import time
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
from tickertone.worker.fetch import Fetch
from tickertone.worker.reader import WAIT_MS, Reader

log = logging.getLogger("tickertone.worker")  # Faust gives these classes the log of this module.

COMMIT_SECONDS = 2
CHECK_EVERY = 2  # Seconds after which an idle worker checks that the database still has its rows.

# Hand over the compiled record as it is, and let a socket run ahead of its reader.
PartitionRecords._consumer_record = lambda self, tp, record: record
aiokafka.conn.READER_LIMIT = 2**24
_send = aiokafka.conn.AIOKafkaConnection.send


def _send_unless_closed(connection: Any, *arguments: Any, **options: Any) -> Any:
    """Writing to a socket that a broker has just reset raises RuntimeError under uvloop, which
    aiokafka takes as fatal. Closed first, the connection fails in the way that it retries."""
    if connection._writer is not None and connection._writer.is_closing():
        connection.close(reason=aiokafka.conn.CloseReason.CONNECTION_BROKEN)
    return _send(connection, *arguments, **options)


aiokafka.conn.AIOKafkaConnection.send = _send_unless_closed


class ConsumerThread(driver.AIOKafkaConsumerThread):
    """Owns the connections to Kafka, so that heartbeats never wait for the agent."""

    app: App

    def _create_worker_consumer(self, transport: Any) -> AIOKafkaConsumer:
        settings = self.app.settings
        return AIOKafkaConsumer(
            **client_options(settings.kafka, asynchronous=True),
            group_id=self.app.conf.id,
            enable_auto_commit=False,
            auto_offset_reset="none",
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
        return await self.app.reader.fetch(self._ensure_consumer())

    async def commit_positions(self, seek: int, positions: dict[int, int]) -> bool:
        """A failure is no reason to crash: no worker reads what Kafka remembers."""
        if not positions or seek != self.app.reader.seeks:
            return False
        topic = self.app.settings.kafka.topic
        offsets = {TopicPartition(topic, p): offset for p, offset in positions.items()}
        try:
            # aiokafka would retry for ever on a partition that a recreated topic lacks, and each
            # try during a rebalance would start another.
            async with asyncio.timeout(COMMIT_SECONDS):
                await self._ensure_consumer().commit(offsets)
        except (KafkaError, TimeoutError) as error:
            log.info("offsets not committed (%s)", type(error).__name__)
            return False
        return True


class Consumer(driver.Consumer):
    """Feeds the agent whole fetches, and commits what it marks."""

    _thread: ConsumerThread
    _stored: tuple[int, dict[int, int]] = (0, {})
    _committed = _stored
    partitions: list[int] | None = None
    """This worker's share, or None while it is not a member of the group."""

    def _new_consumer_thread(self) -> ConsumerThread:
        return ConsumerThread(
            self, loop=self.loop, thread_loop=uvloop.new_event_loop(), beacon=self.beacon
        )

    async def _drain_messages(self, fetcher: Any) -> None:
        await self.app.agents.wait_until_agents_started()
        channel: Any = next(iter(self.app.topics))
        last: Fetch | None = None
        due = 0.0
        while not fetcher.should_stop:
            fetch: Fetch = await self._thread.call_thread(self._thread.fetch)
            if last and last.seek == fetch.seek:
                unchanged = (fetch.positions, fetch.caught_up) == (last.positions, last.caught_up)
                if unchanged and not fetch.values and time.monotonic() < due:
                    continue
                if not (channel.empty() or last.full):
                    last.extend(fetch)  # The agent has not taken it yet.
                    continue
            await channel.put(last := fetch)
            due = time.monotonic() + CHECK_EVERY

    def mark_stored(self, fetch: Fetch) -> None:
        self._stored = fetch.seek, fetch.positions

    async def force_commit(self, *_: Any, **__: Any) -> bool:
        stored, thread = self._stored, self._thread
        if stored != self._committed and await thread.call_thread(thread.commit_positions, *stored):
            self._committed = stored
        return stored == self._committed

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

    def __init__(self, settings: Settings, group: str, reader: Reader) -> None:
        self.settings, self.reader = settings, reader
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
