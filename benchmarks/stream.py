"""The worker beside its peers, and how soon a post can be queried."""

import subprocess
import threading
import time
from contextlib import closing
from datetime import UTC, datetime
from functools import partial
from itertools import count, islice
from statistics import quantiles

import orjson
import psycopg2
from confluent_kafka import Producer

from benchmarks.corpus import corpus
from benchmarks.replay import race_stored
from benchmarks.timing import module, timed
from tests.support.databases import temporary_database
from tests.support.kafka import Kafka, fresh_topic
from tickertone.broker import ensure_topic

TICK = 0.05


def streaming(server, posts, runs):
    dump = corpus("dense", posts)
    with dump.open("rb") as lines:
        total = sum(1 for _ in lines)
    with Kafka() as kafka:
        topic = fresh_topic(kafka.address).topic
        where = ["--brokers", kafka.address, "--topic", topic]
        print(
            f"\nPublished in {timed(module('tickertone', 'publish', dump, *where)).seconds:.1f} s"
        )

        def peer(name, *more, url):
            return module(f"benchmarks.peers.{name}", kafka.address, topic, total, url, *more)

        commands = {
            "tickertone": lambda url: worker(url, *where, "--until-caught-up"),
            "Quix Streams": partial(peer, "quix"),
            "Quix, our sink": partial(peer, "quix", "ours"),
            "Faust take()": partial(peer, "faust_take"),
        }
        times = race_stored("Kafka to Postgres", server, runs, commands)
        ours = times["tickertone"].seconds
        return {
            "stream_vs_quix": times["Quix Streams"].seconds / ours,
            "stream_vs_quix_with_our_sink": times["Quix, our sink"].seconds / ours,
            "stream_vs_faust": times["Faust take()"].seconds / ours,
            "stream_p99_ms": latency(server, kafka, dump, rate=total / ours / 2),
        }


def worker(url, *more):
    return module("tickertone", "worker", "--db", url, "--cashtags-only", *more)


def latency(server, kafka, dump, rate):
    """Publish at `rate`, with a probe post every tick, and time each probe to `sentiment`."""
    settings = fresh_topic(kafka.address)
    ensure_topic(settings)
    producer = Producer({"bootstrap.servers": kafka.address})

    def send(*records):
        for record in records:
            producer.produce(settings.topic, record)
        producer.poll(0)

    sent, seen, finished = {}, {}, threading.Event()
    with temporary_database(server.url) as url:
        timed(module("tickertone", "migrate", "--db", url))
        command = worker(url, "--brokers", kafka.address, "--topic", settings.topic)
        with (
            subprocess.Popen(command, stderr=subprocess.DEVNULL) as process,
            dump.open("rb") as lines,
        ):
            watcher = threading.Thread(target=watch, args=(url, seen, finished))
            watcher.start()
            send(probe("WARMUP"))
            while not seen:
                time.sleep(TICK)
            started, published = time.monotonic(), 0
            for tick in count():
                time.sleep(max(0, started + tick * TICK - time.monotonic()))
                if not (records := list(islice(lines, round(rate * TICK)))):
                    break
                sent[f"PROBE{tick}"] = time.monotonic()
                send(*records, probe(f"PROBE{tick}"))
                published += len(records)
            reached = published / (time.monotonic() - started)
            producer.flush()
            while sent.keys() - seen.keys():
                time.sleep(TICK)
            finished.set()
            watcher.join()
            process.terminate()
    cuts = quantiles(
        [1000 * (seen[name] - at) for name, at in sent.items()], n=100, method="inclusive"
    )
    print(f"\nAt {reached:,.0f} posts a second: median {cuts[49]:.0f} ms, p99 {cuts[98]:.0f} ms")
    return cuts[98]


def probe(ticker):
    return orjson.dumps(
        {"id": ticker, "created_at": datetime.now(UTC), "text": "good", "tickers": [ticker]}
    )


def watch(url, seen, finished):
    sql = "SELECT ticker FROM sentiment WHERE resolution = '1h' AND bucket > now() - interval '2 h'"
    with closing(psycopg2.connect(url)) as connection:
        connection.autocommit = True
        cursor = connection.cursor()
        while not finished.wait(0.02):
            cursor.execute(sql)
            for (ticker,) in cursor:
                seen.setdefault(ticker, time.monotonic())
