"""Starting a worker, and watching it."""

import socket
from collections import Counter

import pytest

from tests.support.databases import free_port, run_sql
from tests.support.workers import eventually
from tests.worker.helpers import post, publish, stored_ids
from tickertone.broker import consumer_lag
from tickertone.broker.admin import admin_client
from tickertone.errors import TickertoneError
from tickertone.settings.kafka import KafkaSettings
from tickertone.settings.sections import WorkerSettings
from tickertone.store import open_database
from tickertone.worker.run import default_group


def test_a_lone_post_at_offset_zero_is_stored_and_committed(start_worker, postgres_url, topic):
    worker = start_worker(postgres_url, topic).ready()
    with open_database(postgres_url) as db:
        group = default_group(db)

    publish(topic, post(1))

    worker.until(lambda: not any(consumer_lag(topic, group).values()))
    assert run_sql(postgres_url, "SELECT ticker, posts FROM sentiment") == [("ACME", 1)] * 2

    publish(topic, post(1), post(2, lang="fr"), b"{")
    worker.until(lambda: worker.metric("tickertone_read_total") == 4)
    assert worker.metric("tickertone_kept_total") == 1
    for reason in ["duplicate", "language", "malformed"]:
        assert worker.metric(f'tickertone_dropped_total{{reason="{reason}"}}') == 1
    assert worker.metric("tickertone_latency_seconds_count") >= 2
    assert worker.metric("tickertone_newest_post_age_seconds") > 86_400
    assert worker.terminate().fields("read")["kept"] == 1


def test_a_worker_on_another_database_takes_no_posts_away(
    start_worker, postgres_url, topic, tmp_path
):
    publish(topic, *map(post, range(50)))

    for db in [str(tmp_path / "stray.db"), postgres_url]:
        assert start_worker(db, topic, "--until-caught-up").finish().fields("read")["kept"] == 50
    assert start_worker(db, topic, "--until-caught-up").finish().fields("read")["read"] == 0


def test_workers_started_together_share_the_topic_and_leave_no_litter(
    start_worker, postgres_url, topic
):
    workers = [start_worker(postgres_url, topic, port=None, group=topic.topic) for _ in range(3)]

    eventually(lambda: [len(each.report()["partitions"]) for each in workers] == [2, 2, 2])
    publish(topic, *map(post, range(50)))

    eventually(lambda: stored_ids(postgres_url) == list(range(50)))
    assert {each.fields("port")["host"] for each in workers} == {"127.0.0.1"}
    assert len({each.fields("port")["port"] for each in workers}) == 3
    assert not [path for each in workers for path in each.folder.iterdir()]
    with admin_client(topic) as admin:  # Faust would name its own topics for the group.
        assert [name for name in admin.list_topics() if topic.topic in name] == [topic.topic]


def test_a_worker_must_be_given_a_database(cli):
    assert "must be given a database" in cli("worker", code=2).stderr


def test_an_unreachable_broker_gets_one_line(start_worker, tmp_path):
    nowhere = KafkaSettings(brokers=(f"127.0.0.1:{free_port()}",), connect_timeout=1)

    (line,) = start_worker(str(tmp_path / "x.db"), nowhere).finish(1).log.splitlines()

    assert line.startswith(f"Error: cannot use Kafka at {nowhere.brokers[0]}")
    assert "refused" in line.lower()


def test_an_unreachable_database_gets_one_line_without_its_password(start_worker, topic):
    url = f"postgresql://me:hush@127.0.0.1:{free_port()}/posts"

    (line,) = start_worker(url, topic).finish(1).log.splitlines()

    assert "refused" in line
    assert "hush" not in line


def test_a_port_that_was_asked_for_is_not_swapped_for_another():
    from tickertone.worker.endpoints import listen

    taken = socket.create_server(("127.0.0.1", 0))
    with taken, pytest.raises(TickertoneError, match="in use"):
        listen(WorkerSettings(port=taken.getsockname()[1]))


def test_a_dead_feed_looks_different_from_a_quiet_market(monkeypatch, caplog):
    from tickertone.ingest import Summary
    from tickertone.worker import vitals as module

    class Clock:
        now = 0
        time = monotonic = classmethod(lambda cls: cls.now)

    monkeypatch.setattr(module, "time", Clock)
    vitals = module.Vitals(silence=300)

    def after(seconds, summary=None):
        Clock.now += seconds
        if summary:
            vitals.received()
            vitals.stored(summary, None, Clock.now)
        vitals.log_feed_change()
        return vitals.feed()

    assert after(301, Summary(dropped=Counter(no_ticker=5))) == "quiet"
    assert "silent" not in caplog.text
    assert after(301) == "silent"
    assert "feed: silent" in caplog.text
    assert after(1, Summary(kept=1, mentions=1)) == "flowing"

    vitals.storing()
    assert after(301) == "held"  # The worker is not reading, so it cannot tell.
    assert vitals.problems() == {"database": "a write has taken 301 s"}


def test_a_partition_that_is_gone_shows_no_lag():
    from tickertone.worker.vitals import Vitals

    vitals = Vitals(silence=300)
    vitals.lagging({0: 5, 1: 7})
    vitals.lagging({0: 3})

    lags = [vitals.registry.get_sample_value("tickertone_lag", {"partition": p}) for p in "01"]
    assert lags == [3, None]
