"""Where posts go, and that none is lost on the way."""

import json
import sqlite3
import threading
from contextlib import closing
from functools import partial
from pathlib import Path

import msgspec
import pytest

from tests.feeds.helpers import query, stored
from tests.feeds.servers import HANG, STREAM, Reply, event, rss, x_line
from tests.support.databases import run_sql
from tests.support.kafka import own_kafka
from tests.support.posts import post
from tests.support.workers import eventually
from tickertone.errors import DatabaseUnavailable, TickertoneError
from tickertone.feeds import Delivery
from tickertone.feeds.bluesky import jetstream
from tickertone.feeds.files import database_folder, kafka_folder
from tickertone.feeds.outbox import Outbox
from tickertone.feeds.run import run_listener
from tickertone.ingest import Ingest
from tickertone.ingest.upkeep import Job
from tickertone.settings import load_settings
from tickertone.store import open_database

NOTICE = b'{"id": "1", "action": "delete"}'


def published(topic):
    from kafka import KafkaConsumer, TopicPartition

    with closing(KafkaConsumer(bootstrap_servers=list(topic.brokers))) as consumer:
        parts = [TopicPartition(topic.topic, each) for each in range(topic.partitions)]
        consumer.assign(parts)
        consumer.seek_to_beginning()
        total = sum(consumer.end_offsets(parts).values())
        return sorted(json.loads(next(consumer).value)["id"] for _ in range(total))


@pytest.fixture
def to_kafka(topic, monkeypatch):
    monkeypatch.setenv("TICKERTONE_KAFKA_CONNECT_TIMEOUT", "60")
    return ["--brokers", topic.brokers[0], "--topic", topic.topic]


def test_kafka_gets_each_item_once_with_no_database(cli, site, topic, to_kafka):
    url = site.add("/feed", rss(1, ETag="v1"), rss(1, 2, ETag="v2"))

    said = [cli("listen", "rss", url, "--once", *to_kafka).stderr for _ in range(3)]

    assert published(topic) == ["n1", "n2"]
    assert [each.headers["If-None-Match"] for each in site.requests] == [None, "v1", "v2"]
    assert f"writing to the Kafka topic {topic.topic}" in said[0]
    assert not list(Path().glob("*.db"))


def test_what_kafka_did_not_confirm_is_sent_again_before_the_cursor_is_saved(
    cli, site, topic, to_kafka, monkeypatch
):
    from tickertone.broker import Publisher

    flush, cursors = Publisher.flush, []

    def unconfirmed_twice(publisher):
        flush(publisher)
        cursors.append(list(Path("state").rglob("*.json")))
        if len(cursors) < 3:
            raise TickertoneError("no confirmation")

    monkeypatch.setattr(Publisher, "flush", unconfirmed_twice)
    said = cli("listen", "rss", site.add("/feed", rss(1)), "--once", *to_kafka).stderr

    assert cursors[:3] == [[], [], []]
    assert published(topic) == ["n1"] * 3
    assert "will keep trying: no confirmation" in said


@pytest.mark.parametrize(
    ("variables", "flags", "database"),
    [
        ({}, [], None),
        ({"DB": "a.db"}, [], "a.db"),
        ({"DB": "a.db"}, ["--topic", "tickertone-posts"], None),
        ({"DB": "a.db", "KAFKA_BROKERS": "127.0.0.1:9092"}, [], None),
        ({"DB": "a.db", "KAFKA_BROKERS": "127.0.0.1:9092"}, ["--db", "b.db"], "b.db"),
    ],
)
def test_a_flag_chooses_the_sink_and_otherwise_kafka_comes_first(
    cli, monkeypatch, variables, flags, database
):
    chosen = []
    monkeypatch.setattr("tickertone.feeds.run.run_listener", lambda got, *_: chosen.append(got.db))
    for name, value in variables.items():
        monkeypatch.setenv(f"TICKERTONE_{name}", value)

    cli("listen", "bluesky", *flags)

    assert chosen == [database]


def test_flags_for_both_sinks_are_refused(cli):
    assert "not both" in cli("listen", "bluesky", "--db", "a.db", "--topic", "t", code=2).stderr


def test_a_filter_that_kafka_would_ignore_is_refused(cli, monkeypatch):
    monkeypatch.setattr("tickertone.feeds.run.run_listener", lambda *_: None)

    assert "worker" in cli("listen", "bluesky", "--tickers", "ACME", code=2).stderr
    cli("listen", "x", "--tickers", "ACME")


def test_a_database_that_drops_its_connections_loses_nothing(postgres_url):
    def source(context):
        for number in range(3):
            yield Delivery([post(number, f"$ACME up {number}")], "test", number)
            eventually(lambda number=number: saved() == [(str(number),)])
            run_sql(
                postgres_url,
                "SELECT pg_terminate_backend(pid) FROM pg_stat_activity"
                " WHERE datname = current_database() AND pid <> pg_backend_pid()",
            )
        yield Delivery([], "test", "end")

    def saved():
        return run_sql(postgres_url, "SELECT value FROM state WHERE key = 'feed test'")

    run_listener(load_settings({"db": postgres_url}), "test", [source])

    assert run_sql(postgres_url, "SELECT count(*) FROM mentions") == [(3,)]


def test_a_cursor_is_not_saved_when_its_records_are_not(cli, site, monkeypatch):
    failures = [DatabaseUnavailable("away"), TickertoneError("permission denied")]

    def refuse(ingest, batch):
        raise failures.pop(0)

    url = site.add("/feed", rss(1, ETag="v1"))
    with monkeypatch.context() as patch:
        patch.setattr(Ingest, "store", refuse)
        said = cli("listen", "rss", url, "--once", "--db", "live.db", code=1).stderr

    assert "permission denied" in said
    assert query("SELECT count(*) FROM state WHERE key LIKE 'feed%'") == [0]
    cli("listen", "rss", url, "--once", "--db", "live.db")
    assert stored() == ["n1"]


def stop_during_an_outage(start, x, flags, begin_outage):
    """The log of a listener that got two posts after its sink had failed, and then SIGTERM."""
    failed = threading.Event()

    def late_posts():
        failed.wait()
        yield from [x_line(1), x_line(2)]

    x.add(STREAM, Reply(200, late_posts()), Reply(200, [HANG]))
    process = start("x", "--tickers", "ACME", *flags)
    eventually(lambda: x.asked(STREAM) or process.poll() is not None)
    begin_outage()
    failed.set()
    eventually(lambda: len(x.asked(STREAM)) > 1 or process.poll() is not None)
    process.terminate()
    log = process.communicate(timeout=10)[1]
    assert process.returncode == 0, log
    return log


def test_a_stop_while_kafka_is_down_is_clean_and_saves_no_cursor(start, x, monkeypatch):
    monkeypatch.setenv("TICKERTONE_KAFKA_CONNECT_TIMEOUT", "60")
    with own_kafka() as kafka:
        flags = ["--brokers", kafka.address]
        log = stop_during_an_outage(start, x, flags, lambda: kafka.stop(kill=True))

    assert "2 records wait in" in log
    assert [path.suffix for path in Path("state").glob("*/*")] == [".unsent"]


def test_paid_posts_outlive_a_stop_while_the_database_is_stuck(start, cli, x):
    with closing(sqlite3.connect("live.db", timeout=60)) as other:
        flags = ["--db", "live.db"]
        log = stop_during_an_outage(start, x, flags, lambda: other.execute("BEGIN IMMEDIATE"))

    assert stored() == []
    assert "2 records wait in" in log
    cli("listen", "x", "--tickers", "ACME", "--db", "live.db", "--max-posts", 2)
    assert stored() == ["1", "2"]
    assert len(x.asked(STREAM)) == 2  # They counted towards the cap.
    assert not list(Path("state").rglob("*.unsent"))


def old_spool(folder, *records):
    """Write a spool file as version 0.1 did."""
    folder.mkdir(parents=True)
    (folder / "old.unsent").write_bytes(msgspec.msgpack.encode([[records, "x", {}]]))


def spooled():
    return b"".join(path.read_bytes() for path in Path("state").rglob("*.unsent"))


def test_a_notice_that_is_replayed_reaches_the_spool(cli, site):
    cli("replay", "-", "--db", "live.db", stdin=post(9, "$ACME up"))
    with open_database("live.db") as db:
        folder = database_folder(load_settings(), db.id)
    old_spool(folder, x_line(1, "$ACME regretted"), x_line(2, "$ACME meant"))

    cli("replay", "-", "--db", "live.db", stdin=NOTICE)

    assert b"regretted" not in spooled() and b"meant" in spooled()
    cli("listen", "rss", site.add("/feed", rss()), "--once", "--db", "live.db")
    assert query("SELECT text FROM mentions ORDER BY post_id") == [None, "$ACME meant", "$ACME up"]


def test_publishing_a_notice_empties_the_topics_spool(cli, topic, to_kafka):
    settings = load_settings({"kafka.brokers": topic.brokers, "kafka.topic": topic.topic})
    old_spool(kafka_folder(settings), post(2, "$ACME regretted"))

    cli("publish", "-", *to_kafka, stdin=NOTICE)

    assert published(topic) == ["1", "2"] and not spooled()


def test_blueskys_posts_are_asked_for_again_and_never_spooled(jet, monkeypatch):
    def refuse(ingest, batch):
        raise TickertoneError("permission denied")

    monkeypatch.setattr(Ingest, "store", refuse)
    jet.events = [event(1), event(2, "delete", rkey=1)]
    with pytest.raises(TickertoneError, match="permission"):
        run_listener(load_settings({"db": "live.db"}), "bluesky", [partial(jetstream, jet.url)])

    assert not spooled()
    assert query("SELECT count(*) FROM state WHERE key LIKE 'feed%'") == [0]


def test_a_full_outbox_holds_the_feed_back(monkeypatch):
    monkeypatch.setattr("tickertone.feeds.outbox.MAX_BYTES", 25_000)
    outbox, got = Outbox(), []

    def feed():
        for number in range(100):
            outbox.put(Delivery([b"x" * 10_000], "test", number))
        outbox.close()

    threading.Thread(target=feed, daemon=True).start()
    while batch := outbox.peek():
        got.append([each.cursor for each in batch])
        outbox.confirm(len(batch))

    assert max(map(len, got)) <= 3
    assert [cursor for batch in got for cursor in batch] == list(range(100))


def test_extra_jobs_run_beside_the_feed():
    ran = threading.Event()

    def source(context):
        ran.wait(60)
        yield from ()

    settings = load_settings({"db": "live.db"})
    run_listener(settings, "test", [source], lambda ingest: [Job("test", ran.set, 0.01)])

    assert ran.is_set()
