"""Carry what feeds read to a sink. Both run in threads, so that neither can block a stop."""

import logging
import signal
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from queue import Empty, SimpleQueue

from tenacity import RetryCallState, Retrying, retry_if_exception_type, wait_exponential

from tickertone.errors import TickertoneError
from tickertone.feeds import Context, Delivery, Source, records_of
from tickertone.feeds.files import spool, unspool
from tickertone.feeds.outbox import BATCH, Outbox
from tickertone.feeds.sinks import Jobs, Sink, open_sink
from tickertone.settings import Settings

log = logging.getLogger(__name__)

GRACE = 4  # Seconds that the sink gets after a signal. Closing it can take two more.
LINGER = 0.2  # Seconds between writes, so that a busy feed is written in batches.
REPORT_EVERY = 60


def run_listener(
    settings: Settings, feed: str, sources: Sequence[Source], jobs: Jobs = lambda ingest: ()
) -> None:
    """Listen until every source has ended, or until SIGTERM or SIGINT. Call on the main thread.

    With a database, `jobs` makes periodic jobs to run beside the feed.
    """
    with open_sink(settings, feed, jobs) as sink:
        sink.folder.mkdir(0o700, parents=True, exist_ok=True)
        log.info("listening to %s; writing to %s", feed, sink.name)
        Relay(sink).run(sources)


class Relay:
    def __init__(self, sink: Sink) -> None:
        self._sink = sink
        self._outbox = Outbox()
        self._stop = threading.Event()
        self._wake = SimpleQueue[str]()  # Unlike an Event, it is safe in a signal handler.
        self._failures: list[Exception] = []

    def run(self, sources: Sequence[Source]) -> None:
        with _on_signals(lambda: self._wake.put("signal")):
            writer = self._start(partial(self._write_all, sources))
            if self._until_woken() == "signal":
                self._failures.clear()  # A feed that ended while others went on has said why.
            self._stop.set()
            self._outbox.close()
            writer.join(GRACE)
            deliveries = self._outbox.irreplaceable()
            if unsent := len(records_of(deliveries)):
                spool(self._sink.folder, deliveries)
                log.warning("%d records wait in %s for the next run", unsent, self._sink.folder)
        log.info("stopped: %s", self._sink.progress())
        for failure in self._failures:
            if not isinstance(failure, TickertoneError):
                raise failure
        if self._failures:
            raise TickertoneError("; ".join(map(str, self._failures)))

    def _until_woken(self) -> str:
        while True:
            try:
                return self._wake.get(timeout=REPORT_EVERY)
            except Empty:
                log.info("so far: %s; %d waiting", self._sink.progress(), self._outbox.records())

    def _start(self, work: Callable[[], None]) -> threading.Thread:
        def run() -> None:
            try:
                work()
            except Exception as error:
                self._failures.append(error)

        thread = threading.Thread(target=run, daemon=True)
        thread.start()
        return thread

    def _read_all(self, sources: Sequence[Source]) -> None:
        for reader in [self._start(partial(self._read, source)) for source in sources]:
            reader.join()
        self._outbox.close()

    def _read(self, source: Source) -> None:
        for delivery in source(Context(self._sink.saved, self._stop.wait)):
            if not self._outbox.put(delivery):
                return

    def _write_all(self, sources: Sequence[Source]) -> None:
        try:
            for deliveries in unspool(self._sink.folder):  # First, as their cursors are newest.
                self._write(deliveries)
            self._start(partial(self._read_all, sources))
            while deliveries := self._outbox.peek():
                self._write(deliveries)
                self._outbox.confirm(len(deliveries))
                if len(deliveries) < BATCH:
                    time.sleep(LINGER)
            self._sink.finish()
        except Exception as error:
            self._failures.append(error)
        self._wake.put("done")

    def _write(self, deliveries: list[Delivery]) -> None:
        Retrying(
            retry=retry_if_exception_type(self._sink.outage),
            wait=wait_exponential(0.25, max=GRACE / 2),
            before_sleep=_log_outage,
        )(self._sink.write, deliveries)


def _log_outage(state: RetryCallState) -> None:
    if state.outcome and state.attempt_number.bit_count() == 1:  # Ever more rarely.
        log.warning("cannot write, and will keep trying: %s", state.outcome.exception())


@contextmanager
def _on_signals(act: Callable[[], None]) -> Iterator[None]:
    numbers = (signal.SIGINT, signal.SIGTERM)
    before = {number: signal.signal(number, lambda *_: act()) for number in numbers}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
