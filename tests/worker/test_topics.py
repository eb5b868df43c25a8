"""Topics as other producers and brokers leave them."""

import json
import random

from kafka import KafkaConsumer, TopicPartition
from kafka.admin import OffsetSpec
from msgspec.structs import replace

from tests.support.databases import run_sql
from tests.support.workers import eventually
from tests.worker.helpers import post, produce, publish, stored_ids
from tickertone.broker import consumer_lag
from tickertone.broker.admin import admin_client


def test_any_producer_is_read_and_broken_records_are_set_aside(start_worker, postgres_url, topic):
    for number, codec in enumerate([None, "gzip", "snappy", "lz4", "zstd"]):

        async def script(producer, number=number):
            pretty = post(10 + number, pad="x" * 2000).replace(b", ", b",\n")
            await producer.send(topic.topic, post(number), key=b"\xff", headers=[("a", b"\xff")])
            await producer.send(topic.topic, pretty, partition=0)

        produce(topic, script, compression_type=codec)

    async def broken(producer):
        for value in [None, b"\xff{", b"", post(20)]:
            await producer.send(topic.topic, value, key=b"k", partition=5)

    with admin_client(topic) as admin:
        tp = TopicPartition(topic.topic, 5)
        start = admin.list_partition_offsets({tp: OffsetSpec.LATEST})[tp].offset
    produce(topic, broken)
    start_worker(postgres_url, topic, "--until-caught-up", group="g").finish()

    assert stored_ids(postgres_url) == [*range(5), *range(10, 15), 20]
    letters = run_sql(postgres_url, "SELECT origin, raw FROM dead_letters ORDER BY origin")
    assert [(origin, raw and bytes(raw)) for origin, raw in letters] == [
        (f"{topic.topic}/5@{start}", None),
        (f"{topic.topic}/5@{start + 1}", b"\xff{"),
    ]
    assert not any(consumer_lag(topic, "g").values())


def test_aborted_transactions_are_skipped_and_leave_no_lag(start_worker, postgres_url, topic):
    async def script(producer):
        for number in range(6):
            await producer.begin_transaction()
            await producer.send_and_wait(topic.topic, post(number), partition=0)
            await (producer.abort_transaction() if number % 2 else producer.commit_transaction())

    produce(topic, script, transactional_id=topic.topic)
    eventually(lambda: consumer_lag(topic, "g")[0] == 12)  # Each has a marker after it.
    start_worker(postgres_url, topic, "--until-caught-up", group="g").finish()

    assert stored_ids(postgres_url) == [0, 2, 4]
    assert consumer_lag(topic, "g")[0] == 0


def test_offsets_are_committed_across_the_gaps_of_compaction(start_worker, postgres_url, topic):
    configs = {"cleanup.policy": "compact", "min.cleanable.dirty.ratio": "0", "segment.ms": "1000"}
    with admin_client(topic) as admin:
        spec = {"num_partitions": 1, "configs": configs}
        admin.create_topics({topic.topic: spec}, wait_for_metadata=True)

    async def script(producer):
        for number in range(100):
            key = b"first" if number == 0 else b"rest"
            await producer.send(topic.topic, post(number), key=key, timestamp_ms=1000)
        await producer.flush()
        await producer.send(topic.topic, post(100), key=b"in the next segment")

    def compacted():
        with KafkaConsumer(bootstrap_servers=list(topic.brokers)) as consumer:
            consumer.assign([tp := TopicPartition(topic.topic, 0)])
            consumer.seek(tp, 1)
            return next(consumer).offset == 99

    produce(topic, script)
    eventually(compacted, every=0.5)
    start_worker(postgres_url, topic, "--until-caught-up", group="g").finish()

    assert stored_ids(postgres_url) == [0, 99, 100]
    assert consumer_lag(topic, "g") == {0: 0}


def test_a_partition_added_while_running_is_read_from_its_start(start_worker, postgres_url, topic):
    topic = replace(topic, partitions=1)
    worker = start_worker(postgres_url, topic).ready()

    with admin_client(topic) as admin:
        admin.create_partitions({topic.topic: 2})
    eventually(lambda: len(consumer_lag(topic, "g")) == 2)
    produce(topic, lambda producer: producer.send_and_wait(topic.topic, post(1), partition=1))

    worker.until(lambda: stored_ids(postgres_url) == [1])


def test_no_poison_record_stalls_its_partition(start_worker, postgres_url, topic):
    noise = random.Random(0).randbytes(10_000).hex()  # Too long for an index, even compressed.
    poison = [
        *(post(0, **{field: noise}) for field in ["id", "source", "author", "tickers", "lang"]),
        *(post(0, **{field: "a\0\ud800"}) for field in ["id", "source", "author", "tickers"]),
        *(post(0, created_at=at) for at in ["0001-01-01", "9999-12-31", 1e300, -1e18, noise]),
        post(0, author_followers=2**63),
        post(0, text="$ACME " + "good " * 150_000),
        json.dumps({"delete": {"status": {"id_str": noise}}}).encode(),
        b"[" * 100_000,
    ]
    # Texts differ, so that none is dropped as a duplicate before it reaches the database.
    poison = [each.replace(b"up 0", b"up 0 %d" % at) for at, each in enumerate(poison)]
    topic = replace(topic, partitions=1)
    publish(topic, *poison, post(1))

    worker = start_worker(postgres_url, topic, "--until-caught-up").finish()

    assert worker.fields("read")["read"] == len(poison) + 1
    assert run_sql(postgres_url, "SELECT text FROM mentions WHERE post_id = '1'") == [
        ("$ACME up 1",)
    ]
