"""Positions are kept with the rows, so no copy, restore or new topic can make a worker skip."""

import json
import signal

import pytest
from kafka import TopicPartition
from msgspec.structs import replace

from tests.support.databases import Postgres, run_sql
from tests.support.kafka import recreate_topic
from tests.worker.helpers import post, publish, stored_ids
from tickertone.broker.admin import admin_client


@pytest.fixture(scope="module")
def server():
    with Postgres(fsync="off") as server:
        yield server


def store(worker, db, topic, start, stop):
    """Publish those posts, and wait until the database has them and all before."""
    publish(topic, *map(post, range(start, stop)))
    worker.until(lambda: stored_ids(db) == list(range(stop)))


def test_what_a_restore_or_a_crash_took_back_is_read_again(start_worker, server, topic, tmp_path):
    db, backup = server.new_database(), tmp_path / "backup"
    worker = start_worker(db, topic).ready()
    store(worker, db, topic, 0, 20)
    server.dump(db, backup)
    store(worker, db, topic, 20, 40)

    server.restore(db, backup)
    worker.until(lambda: stored_ids(db) == list(range(40)))
    assert "was restored" in worker.log

    server.set(synchronous_commit="off", wal_writer_delay="10s")
    store(worker, db, topic, 40, 45)
    worker.signal(signal.SIGSTOP)
    server.configure(synchronous_commit="on")
    server.restart("immediate")
    worker.signal(signal.SIGCONT)
    store(worker, db, topic, 45, 50)

    worker.terminate()
    server.restore(db, backup)
    publish(topic, *map(post, range(50, 60)))
    assert start_worker(db, topic, "--until-caught-up").finish().fields("read")["read"] == 40
    assert run_sql(db, "SELECT posts FROM sentiment") == [(60,)] * 2


def test_a_database_and_its_copy_each_get_every_post(start_worker, server, topic, cli):
    db = server.new_database()
    cli("migrate", "--db", db)
    address, _, name = db.rpartition("/")
    run_sql(server.url, f"CREATE DATABASE copy TEMPLATE {name}")
    workers = {url: start_worker(url, topic) for url in [db, f"{address}/copy"]}
    assert [len(each.ready().report()["partitions"]) for each in workers.values()] == [6, 6]

    publish(topic, *map(post, range(50)))

    for url, worker in workers.items():
        worker.until(lambda url=url: stored_ids(url) == list(range(50)))


def test_a_recreated_topic_is_read_from_its_start(start_worker, postgres_url, topic):
    topic = replace(topic, partitions=1)
    worker = start_worker(postgres_url, topic, session_timeout=60).ready()
    store(worker, postgres_url, topic, 0, 20)

    worker.signal(signal.SIGSTOP)  # So that its old offset is valid again when it next looks.
    recreate_topic(topic)
    publish(topic, *map(post, range(20, 60)))
    worker.signal(signal.SIGCONT)

    worker.until(lambda: stored_ids(postgres_url) == list(range(60)))
    assert "was recreated" in worker.log


def test_records_deleted_unread_show_in_status_and_metrics(start_worker, postgres_url, topic, cli):
    topic = replace(topic, partitions=1)
    publish(topic, post(0))
    start_worker(postgres_url, topic, "--until-caught-up").finish()
    publish(topic, post(1), post(2), post(3))
    with admin_client(topic) as admin:
        admin.delete_records({TopicPartition(topic.topic, 0): 3})

    worker = start_worker(postgres_url, topic)

    worker.until(lambda: worker.metric("tickertone_lost_records") == 2)
    assert stored_ids(postgres_url) == [0, 3]
    assert f"2 records of {topic.topic}/0 were deleted" in worker.log
    assert "Lost: 2 records" in cli("status", "--db", postgres_url).stdout
    status = json.loads(cli("status", "--db", postgres_url, "--json").stdout)
    assert status["lost_records"] == {topic.topic: 2}


def test_a_new_group_backfills_a_ticker_beside_the_usual_worker(start_worker, postgres_url, topic):
    usual = start_worker(postgres_url, topic, "--tickers", "ACME").ready()
    publish(topic, post(100, text="$BOLT up"))
    store(usual, postgres_url, topic, 0, 10)

    backfill = start_worker(postgres_url, topic, "--group", "again", "--until-caught-up").finish()

    assert (backfill.fields("read")["read"], backfill.fields("read")["kept"]) == (11, 1)
    assert stored_ids(postgres_url) == [*range(10), 100]
