"""Memory, rate and latency of workers on a real Kafka and Postgres: `python -m benchmarks.soak`.

Small generated posts, nearly all of which are stored, are published first. Workers then drain them
while their memory and the database's write lock are sampled. Last, posts arrive one at a time, and
each is timed from `send` until a query finds it.
"""

import statistics
import tempfile
import time
from contextlib import ExitStack, closing
from itertools import pairwise
from pathlib import Path

import click
import orjson
import psycopg2

from tests.faults.posts import START, records
from tests.support.databases import Postgres
from tests.support.kafka import Kafka, fresh_topic
from tests.support.workers import Worker
from tickertone.broker import Publisher, consumer_lag

LIMIT_MB = 500
PROBES = 30


def drain(workers, posts):
    """Samples of (time, records stored, largest worker's MB)."""
    samples, read = [], 0
    while read < posts:
        time.sleep(0.2)
        read = sum(worker.metric("tickertone_read_total") for worker in workers)
        memory = max(worker.metric("process_resident_memory_bytes") for worker in workers)
        samples.append((time.monotonic(), read, memory / 1e6))
    return samples


def latency(publisher, cursor, number):
    """Milliseconds until a lone post is visible."""
    time.sleep(0.5)
    start = time.monotonic()
    publisher.send([orjson.dumps({"id": number, "created_at": START, "text": f"$LONE {number}"})])
    while True:
        cursor.execute("SELECT count(*) FROM mentions WHERE ticker = 'LONE'")
        if cursor.fetchone()[0] > number:
            return 1000 * (time.monotonic() - start)
        time.sleep(0.01)


@click.command(context_settings={"show_default": True})
@click.option("--posts", default=5_000_000)
@click.option("--workers", "count", default=1)
def main(posts, count):
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        db = stack.enter_context(Postgres()).new_database()
        topic = fresh_topic(stack.enter_context(Kafka()).address)
        publisher = stack.enter_context(Publisher(topic))
        publisher.send(records(posts, seed=1))
        publisher.flush()
        connection = stack.enter_context(closing(psycopg2.connect(db)))
        connection.autocommit = True
        cursor = connection.cursor()

        workers = [
            stack.enter_context(Worker(folder, db, topic, group="soak")) for _ in range(count)
        ]
        for worker in workers:
            worker.ready()
        times, read, memory = zip(*drain(workers, posts), strict=True)
        rate = (read[-1] - read[0]) / (times[-1] - times[0])
        workers[0].until(lambda: not any(consumer_lag(topic, "soak").values()))
        lone = [latency(publisher, cursor, number) for number in range(PROBES)]

    fifths = [len(memory) * part // 5 for part in range(6)]
    result = {
        "posts": posts,
        "workers": count,
        "posts_per_second": round(rate),
        "peak_mb_by_fifth": [round(max(memory[a:b])) for a, b in pairwise(fifths)],
        "lone_ms": {"median": round(statistics.median(lone)), "max": round(max(lone))},
    }
    click.echo(orjson.dumps(result))
    if max(memory) > LIMIT_MB:
        raise click.ClickException(f"a worker used more than {LIMIT_MB} MB")


if __name__ == "__main__":
    main()
