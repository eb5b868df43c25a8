"""Memory, rate and latency of workers on a real Kafka and Postgres: `python -m benchmarks.soak`.

Small generated posts, nearly all of which are stored, are published first. Workers then drain them
while their memory and the database's write lock are sampled. Last, posts arrive alone and at half
the drain's rate, and each probe among them is timed from `send` until a query finds it.
"""

import statistics
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from itertools import islice, pairwise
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
PROBES, TICK = 300, 0.05
LONE_PROBES = 30


def drain(workers, cursor, posts):
    """Samples of (time, records stored, largest worker's MB, whether the write lock is held)."""
    samples, read = [], 0
    while read < posts:
        time.sleep(0.2)
        cursor.execute("SELECT count(*) > 0 FROM pg_locks WHERE locktype = 'advisory' AND granted")
        read = sum(worker.metric("tickertone_read_total") for worker in workers)
        memory = max(worker.metric("process_resident_memory_bytes") for worker in workers)
        samples.append((time.monotonic(), read, memory / 1e6, cursor.fetchone()[0]))
    return samples


def latencies(publisher, cursor, ticker, probes, tick, load=(), per_tick=0):
    """Milliseconds until each probe is visible, counted from when it was due."""
    start = time.monotonic()

    def send():
        for number in range(probes):
            time.sleep(max(0, start + number * tick - time.monotonic()))
            probe = {"id": number, "created_at": START, "text": f"${ticker} {number}"}
            publisher.send([*islice(load, per_tick), orjson.dumps(probe)])

    seen = {}
    with ThreadPoolExecutor(1) as pool:
        sending = pool.submit(send)
        while len(seen) < probes and not (sending.done() and sending.result()):
            time.sleep(0.01)
            cursor.execute("SELECT post_id FROM mentions WHERE ticker = %s", [ticker])
            for (number,) in cursor:
                seen.setdefault(number, 1000 * (time.monotonic() - start - int(number) * tick))
    return sorted(seen.values())


@click.command(context_settings={"show_default": True})
@click.option("--posts", default=5_000_000)
@click.option("--workers", "count", default=1)
def main(posts, count):
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        db = stack.enter_context(Postgres()).new_database()
        topic = fresh_topic(stack.enter_context(Kafka()).address)
        publisher = stack.enter_context(Publisher(topic))
        stream = records(posts + 2_000_000, seed=1)
        publisher.send(islice(stream, posts))
        publisher.flush()
        connection = stack.enter_context(closing(psycopg2.connect(db)))
        connection.autocommit = True
        cursor = connection.cursor()

        workers = [
            stack.enter_context(Worker(folder, db, topic, group="soak")) for _ in range(count)
        ]
        for worker in workers:
            worker.ready()
        times, read, memory, locked = zip(*drain(workers, cursor, posts), strict=True)
        rate = (read[-1] - read[0]) / (times[-1] - times[0])
        workers[0].until(lambda: not any(consumer_lag(topic, "soak").values()))
        lone = latencies(publisher, cursor, "LONE", LONE_PROBES, tick=0.5)
        loaded = latencies(publisher, cursor, "LOAD", PROBES, TICK, stream, int(rate / 2 * TICK))

    fifths = [len(memory) * part // 5 for part in range(6)]
    result = {
        "posts": posts,
        "workers": count,
        "posts_per_second": round(rate),
        "write_lock_held": round(statistics.mean(locked), 2),
        "peak_mb_by_fifth": [round(max(memory[a:b])) for a, b in pairwise(fifths)],
        "lone_ms": {"median": round(statistics.median(lone)), "max": round(lone[-1])},
        "half_load_ms": {
            "median": round(statistics.median(loaded)),
            "p99": round(statistics.quantiles(loaded, n=100)[-1]),
        },
    }
    click.echo(orjson.dumps(result))
    if max(memory) > LIMIT_MB:
        raise click.ClickException(f"a worker used more than {LIMIT_MB} MB")


if __name__ == "__main__":
    main()
