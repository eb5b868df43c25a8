import gzip
import json

import pytest

from tests.support.data import DATA
from tests.support.databases import free_port, run_sql, temporary_database
from tests.support.kafka import fresh_topic, own_kafka
from tests.support.workers import eventually
from tests.worker.helpers import post
from tickertone.broker import MAX_RECORD_BYTES, Publisher, consumer_lag, ensure_topic
from tickertone.broker.admin import admin_client
from tickertone.errors import TickertoneError


@pytest.fixture
def publish(cli, topic, monkeypatch):
    monkeypatch.setenv("TICKERTONE_KAFKA_CONNECT_TIMEOUT", str(topic.connect_timeout))
    where = ["--brokers", *topic.brokers, "--topic", topic.topic]
    return lambda *arguments, **options: cli("publish", *where, *arguments, **options)


def test_publish_creates_the_topic_and_sends_each_line(publish, topic):
    result = publish("-", "--partitions", 3, stdin=b"%b\r\n\r\n%b\n" % (post(1), post(2)))

    assert result.stdout == f"Published 2 records to {topic.topic}.\n"
    lag = consumer_lag(topic, "new")
    assert (len(lag), sum(lag.values())) == (3, 2)


def test_an_oversized_record_or_a_cut_file_fails_but_the_rest_is_sent(publish, topic, tmp_path):
    def sized(size):
        return post(1, pad="x" * (size - len(post(1, pad=""))))

    lines = [post(0), sized(MAX_RECORD_BYTES), sized(MAX_RECORD_BYTES + 1), post(2)]
    (tmp_path / "big.jsonl").write_bytes(b"\n".join(lines))
    (tmp_path / "cut.jsonl.gz").write_bytes(gzip.compress(post(3) + b"\n")[:-4])

    result = publish("cut.jsonl.gz", "big.jsonl", "--json", code=1)

    report = json.loads(result.stdout)
    assert report["published"] == sum(consumer_lag(topic, "new").values()) == 4
    assert [problem.split(": ")[0] for problem in report["problems"]] == [
        "cut.jsonl.gz",
        "big.jsonl:3",
    ]
    assert len(result.stderr.splitlines()) == 2


def test_a_file_with_no_post_is_refused_as_replay_refuses_it(publish, cli, tmp_path, monkeypatch):
    monkeypatch.setattr("tickertone.broker.archives.DECODE_AT_ONCE", 1)
    (tmp_path / "other.jsonl").write_bytes(b'{"level": 3}\n{"level": 4}\n')
    (tmp_path / "late.jsonl").write_bytes(b'{"level": 3}\n' + post(1))
    (tmp_path / "notices.jsonl").write_bytes(b'{"id": "1", "action": "delete"}\n')

    result = publish("other.jsonl", "late.jsonl", "notices.jsonl", code=1)

    assert result.stdout.startswith("Published 3 records")
    assert "other.jsonl: no readable post" in result.stderr
    assert result.stderr in cli("replay", "other.jsonl", code=1).stderr


def test_a_new_topic_is_replicated_where_there_are_brokers():
    def replicas(topic):
        ensure_topic(topic)
        with admin_client(topic) as admin:
            (described,) = admin.describe_topics([topic.topic])
        return {len(each["replica_nodes"]) for each in described["partitions"]}

    with own_kafka() as first:
        assert replicas(fresh_topic(first.address)) == {1}
        joining = {
            "process.roles": "broker",
            "node.id": 2,
            "listeners": f"PLAINTEXT://127.0.0.1:{free_port()}",
            "controller.quorum.voters": f"1@{first.addresses['CONTROLLER']}",
        }
        with own_kafka((), joining):
            eventually(lambda: replicas(fresh_topic(first.address)) == {2})


def test_a_missing_file_creates_no_topic(publish, topic):
    assert "absent.jsonl" in publish("absent.jsonl", code=1).stderr
    with admin_client(topic) as admin:
        assert topic.topic not in admin.list_topics()


def test_a_record_that_the_broker_refuses_is_an_error(topic):
    with admin_client(topic) as admin:
        spec = {"num_partitions": 1, "configs": {"max.message.bytes": "1000"}}
        admin.create_topics({topic.topic: spec}, wait_for_metadata=True)

    with Publisher(topic) as publisher:
        publisher.send([post(1, pad="x" * 2000)])
        with pytest.raises(TickertoneError, match="Message size too large"):
            publisher.flush()
        publisher.send(map(post, range(100)))  # As one batch, these are too large as well.

    assert publisher.delivered == consumer_lag(topic, "new")[0] == 100


def test_a_mapping_given_to_publish_reaches_the_worker(publish, start_worker, postgres_url, topic):
    record = b'{"said": "$ACME up", "at": "2024-03-01 09:00"}'
    mapping = ["--text-field", "said", "--time-field", "at", "--timezone", "Asia/Tokyo"]

    publish("-", *mapping, stdin=record)
    start_worker(postgres_url, topic, "--until-caught-up").finish()

    stored = "SELECT text FROM mentions WHERE posted_at = '2024-03-01T00:00Z'"
    assert run_sql(postgres_url, stored) == [("$ACME up",)]


@pytest.mark.real_data
def test_replay_to_either_database_and_the_stream_export_the_same(
    cli, publish, start_worker, postgres_server, postgres_url, topic
):
    tweets = DATA / "stocknet" / "tweets-2014.jsonl.zst"
    tickers = ["AAPL", "BA", "GE", "T", "XOM"]
    prices = [DATA / "stocknet" / "prices" / f"{each}.csv" for each in tickers]

    def exports(db):
        cli("prices", "import", *prices, "--db", db)
        wanted = [["sentiment"], ["sentiment_prices", "--tickers", ",".join(tickers)]]
        return [cli("export", *each, "--db", db).stdout_bytes for each in wanted]

    with temporary_database(postgres_server) as replayed:
        for db in ["replayed.db", replayed]:
            cli("replay", tweets, "--db", db)
        publish(tweets)
        start_worker(postgres_url, topic, "--until-caught-up").finish()

        streamed = exports(postgres_url)
        assert streamed == exports(replayed) == exports("replayed.db")
    assert all(each.count(b"\n") > 1000 for each in streamed)
