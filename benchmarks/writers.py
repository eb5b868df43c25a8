"""Writers do not take turns on Postgres: `python -m benchmarks.writers`.

Each connection goes through a loopback proxy that limits its rate, as a network would, so that a
writer holds its lock mostly while it waits and not while it needs a core. Batches are prepared
beforehand, and only storing them is timed.
"""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from itertools import batched, product
from random import Random
from string import ascii_uppercase
from threading import Event

import click
import orjson

from tests.faults.posts import START, WORDS
from tests.support.databases import Postgres, run_sql
from tests.support.proxy import proxy
from tickertone.ingest import Ingest
from tickertone.settings import Settings

TICKERS = ["Q" + "".join(letters) for letters in product(ascii_uppercase, repeat=2)][:200]
BATCH = 1000
TARGET = 3
TIMING = Event()


def records(count):
    random = Random(1)
    for number in range(count):
        text = f"${random.choice(TICKERS)} {' '.join(random.choices(WORDS, k=20))} {number}"
        yield orjson.dumps({"id": number, "created_at": START + number // 10, "text": text})


def store(ingest, batches):
    return sum(ingest.store(batch).mentions for batch in batches)


def rate_of(writers, url, posts):
    """Posts stored a second."""
    batches = list(batched(records(posts), BATCH, strict=False))
    with ExitStack() as stack, ThreadPoolExecutor(writers) as pool:
        ingests = [stack.enter_context(Ingest(Settings(db=url))) for _ in range(writers)]
        first = batches.pop()
        for at, ingest in enumerate(ingests):  # So that the writers know of each other.
            store(ingest, [ingest.prepare(first[at::writers], str)])
        shares = [
            [ingest.prepare(batch, str) for batch in batches[at::writers]]
            for at, ingest in enumerate(ingests)
        ]
        TIMING.set()
        started = time.perf_counter()
        stored = sum(pool.map(store, ingests, shares))
        seconds = time.perf_counter() - started
        TIMING.clear()
    assert run_sql(url, "SELECT sum(posts) FROM sentiment WHERE resolution = '1d'") == [(posts,)]
    return stored / seconds


@click.command(context_settings={"show_default": True})
@click.option("--batches", default=16, help=f"Of {BATCH} posts each.")
@click.option("--rate", default=125_000, help="Bytes a second for each connection.")
def main(batches, rate):
    def slowly(target, data):
        if TIMING.is_set():
            time.sleep(len(data) / rate)
        target.sendall(data)

    with Postgres() as server, proxy(("127.0.0.1", server.port), slowly) as port:
        rates = {}
        for writers in 1, 4:
            url = server.new_database().replace(f":{server.port}/", f":{port}/")
            rates[writers] = rate_of(writers, url, (batches + 1) * BATCH)
            click.echo(f"{writers} writing: {rates[writers]:,.0f} posts a second")
    click.echo(f"Four writers store {rates[4] / rates[1]:.2f} times as fast as one.")
    if rates[4] < TARGET * rates[1]:
        raise click.ClickException(f"that is less than {TARGET} times")


if __name__ == "__main__":
    main()
