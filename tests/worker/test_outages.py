"""Stock Faust loses records, or hangs, in each of these."""

import asyncio
import signal
import threading
from contextlib import closing

import pytest
from msgspec.structs import replace

from tests.support.databases import Postgres, run_sql
from tests.support.kafka import fresh_topic, own_kafka
from tests.worker.helpers import post, produce, publish, stored_ids
from tickertone.broker import Publisher, consumer_lag
from tickertone.errors import TickertoneError


@pytest.fixture(scope="module")
def server():
    with Postgres(fsync="off") as server:
        yield server


@pytest.fixture
def db(server):
    yield server.new_database()
    if not (server.data / "postmaster.pid").exists():
        server.start()


def test_a_long_outage_holds_back_fetching_then_ends_unaided(start_worker, server, db, topic):
    """It hits a new group's first batch, and lasts until the worker has left the group."""

    async def backlog(producer):
        for number in range(15_000):  # 450 MB, once unpacked.
            await producer.send(topic.topic, post(number, pad="x" * 30_000))

    worker = start_worker(db, topic, group="g", stall_timeout=3).ready()
    memory = worker.metric("process_resident_memory_bytes")
    server.stop("immediate")
    produce(topic, backlog, compression_type="zstd", max_batch_size=900_000, linger_ms=50)
    worker.until(lambda: {"database", "group"} <= set(worker.report()["problems"]))
    worker.until(lambda: worker.metric("tickertone_lag") == 15_000)

    assert (worker.get("/readyz")[0], worker.get("/healthz")[0]) == (503, 200)
    assert worker.metric("process_resident_memory_bytes") - memory < 250e6

    server.start()
    worker.until(lambda: not any(consumer_lag(topic, "g").values()))
    assert stored_ids(db) == list(range(15_000))
    assert worker.ready().log.count("retrying until it is back") >= 1


def test_sigterm_while_retrying_commits_nothing_unstored(start_worker, server, db, topic):
    worker = start_worker(db, topic, group="g").ready()
    server.stop()
    publish(topic, post(1))
    worker.until(lambda: "database" in worker.report()["problems"])

    worker.terminate()

    assert sum(consumer_lag(topic, "g").values()) == 1


def test_sigterm_ends_a_worker_whose_write_hangs(start_worker, db, topic):
    import psycopg2

    worker = start_worker(db, topic, group="g").ready()
    with closing(psycopg2.connect(db)) as blocker:
        blocker.cursor().execute("LOCK TABLE dead_letters")
        publish(topic, b"broken")
        waiting = "SELECT 1 FROM pg_locks WHERE NOT granted AND locktype = 'relation'"
        worker.until(lambda: run_sql(db, waiting))

        worker.terminate()

    assert sum(consumer_lag(topic, "g").values()) == 1


def test_an_agent_that_raises_stops_the_worker_and_its_batch_is_kept(start_worker, db, topic):
    topic = replace(topic, partitions=1)
    worker = start_worker(db, topic, module="tests.faults.rigged").ready()
    worker.signal(signal.SIGUSR2)
    worker.ready()  # It has answered, so it has seen the signal.
    publish(topic, post(1, text="$ACME private words"))

    worker.finish(1)
    assert "ValueError at rigged.py" in worker.log
    assert "private words" not in worker.log

    start_worker(db, topic, "--until-caught-up").finish()
    assert stored_ids(db) == [1]


def test_a_kafka_outage_is_reported_and_ends_unaided(start_worker, db):
    with own_kafka() as kafka:
        topic = fresh_topic(kafka.address)
        leaving, staying = (start_worker(db, replace(topic, connect_timeout=15)) for _ in range(2))
        leaving.ready()
        staying.ready()
        with Publisher(replace(topic, delivery_timeout=5)) as publisher:
            kafka.stop(kill=True)
            with pytest.raises(TickertoneError):
                publisher.send([post(1)])
                publisher.flush()

        threads = set(threading.enumerate())
        with pytest.raises(TickertoneError, match="ECONNREFUSED"):
            consumer_lag(replace(topic, connect_timeout=1), "g")
        assert set(threading.enumerate()) <= threads  # A worker asks this for as long as it lasts.

        leaving.terminate()
        staying.until(lambda: "kafka" in staying.report()["problems"])
        kafka.start()
        publish(topic, post(2))
        staying.until(lambda: stored_ids(db) == [2])
        staying.ready()


def test_a_request_on_a_socket_that_was_just_reset_can_be_retried(kafka_address):
    import uvloop
    from aiokafka.conn import create_conn
    from aiokafka.errors import KafkaConnectionError
    from aiokafka.protocol.metadata import MetadataRequest

    import tickertone.worker.faust_app  # noqa: F401

    async def send_after_reset():
        host, port = kafka_address.split(":")
        connection = await create_conn(host, int(port))
        connection._writer.transport.abort()
        await asyncio.sleep(0)
        connection.send(MetadataRequest([]))

    with pytest.raises(KafkaConnectionError):
        uvloop.run(send_after_reset())
