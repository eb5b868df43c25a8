"""Start a worker, keep watch over it, and stop it."""

import asyncio
import atexit
import gc
import logging
import os
import signal
import socket
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

import uvloop
from xxhash import xxh3_64_hexdigest

from tickertone.broker import consumer_lag, ensure_topic
from tickertone.errors import TickertoneError
from tickertone.ingest import Ingest
from tickertone.ingest.rescore import catch_up
from tickertone.ingest.upkeep import Job, run_to_the_end
from tickertone.logs import describe, start_logging
from tickertone.settings import Settings
from tickertone.store import Database
from tickertone.store.positions import lost_records
from tickertone.worker.agent import Agent
from tickertone.worker.endpoints import listen, serving
from tickertone.worker.faust_app import App
from tickertone.worker.fetch import Fetch
from tickertone.worker.reader import Reader
from tickertone.worker.vitals import Vitals

log = logging.getLogger(__name__)

GRACE = 6  # Seconds from a signal or a crash to the end of the process, whatever hangs.
PROBE_EVERY = 5
REPORT_EVERY = 60


def run_worker(
    settings: Settings,
    jobs: Callable[[Ingest], Sequence[Job]],
    *,
    until_caught_up: bool = False,
) -> None:
    """Consume until SIGTERM or SIGINT. This takes over the process: its log, signals and exit.

    `jobs` makes periodic jobs to run beside the agent, once the database is open.
    """
    start_logging(settings.worker.log_format)
    with listen(settings.worker) as listener:
        ensure_topic(settings.kafka)
        with Ingest(settings) as ingest:
            extra = jobs(ingest)
            gc.freeze()  # What is loaded by now stays, so no collection need visit it.
            with ingest.upkeep(*extra):
                uvloop.run(_work(settings, ingest, listener, until_caught_up))
            if until_caught_up:
                catch_up(ingest)
                run_to_the_end(extra)


def default_group(db: Database) -> str:
    """Named for the database, so that a worker on another, or on a copy, takes no posts from it."""
    return f"tickertone-{db.id}-{xxh3_64_hexdigest(db.address().encode())[:8]}"


async def _work(
    settings: Settings, ingest: Ingest, listener: socket.socket, until_caught_up: bool
) -> None:
    group = settings.worker.group or default_group(ingest.db)
    host, port = listener.getsockname()[:2]
    fields = {"topic": settings.kafka.topic, "group": group, "host": host, "port": port}
    log.info(
        "consuming %(topic)s as %(group)s; metrics on %(host)s:%(port)s",
        fields,
        extra={"fields": fields},
    )
    vitals = Vitals(settings.worker.silence)
    reader = Reader(settings, ingest.db, vitals)
    app = App(settings, group, reader)
    done = asyncio.Event()

    async def on_stored(fetch: Fetch) -> None:
        app.consumer.mark_stored(fetch)
        if until_caught_up and fetch.caught_up and fetch.seek == reader.seeks:
            with suppress(TickertoneError), vitals.watching("kafka"):
                if await asyncio.to_thread(reader.check_topic):
                    done.set()

    def on_signal() -> None:
        log.info("stopping")
        _exit_soon(0)
        done.set()

    async def run_app() -> None:
        try:
            await app.start()
            await app.wait_until_stopped()
        except Exception as error:
            app.crash_reason = error
        done.set()

    app.agent(app.topic(settings.kafka.topic), name="ingest")(
        Agent(ingest, vitals, reader, on_stored).consume
    )
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, on_signal)
    watch = partial(_keep_watch, settings, group, ingest.db, reader, vitals)
    threading.Thread(target=watch, daemon=True).start()
    async with serving(listener, vitals, lambda: app.consumer.partitions):
        running = asyncio.create_task(run_app())
        await done.wait()
        if failure := app.crash_reason:
            while isinstance(failure, BaseExceptionGroup):
                failure = failure.exceptions[0]
            log.error("stopping: %s", describe(failure))
            _exit_soon(1)
        await app.stop()
        running.cancel()
    _report(vitals)
    if failure:
        raise TickertoneError("the worker failed; what it had not stored is still in Kafka")


def _exit_soon(status: int) -> None:
    """A thread stuck in the database cannot be stopped, and being killed loses nothing."""

    def leave() -> None:
        log.warning("not stopped after %d s, so leaving now; nothing is lost", GRACE)
        os._exit(status)

    timer = threading.Timer(GRACE, leave)
    timer.daemon = True
    timer.start()
    atexit.register(os._exit, status)  # No timer can cut short the interpreter's own teardown.


def _keep_watch(
    settings: Settings, group: str, db: Database, reader: Reader, vitals: Vitals
) -> None:
    """Ask for what the consumer cannot see: its lag while it is held up, and a new topic."""
    while True:
        for _ in range(REPORT_EVERY // PROBE_EVERY):
            time.sleep(PROBE_EVERY)
            with suppress(TickertoneError), vitals.watching("kafka"):
                reader.check_topic()
                vitals.lagging(consumer_lag(settings.kafka, group))
            with suppress(TickertoneError), db.read() as tx:
                vitals.lost(lost_records(tx).get(settings.kafka.topic, 0))
            vitals.log_feed_change()
        _report(vitals)


def _report(vitals: Vitals) -> None:
    totals = vitals.totals()
    message = "since the start: %(read)d read, %(kept)d kept, %(mentions)d mentions"
    log.info(message, totals, extra={"fields": totals})
