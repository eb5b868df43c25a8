"""Work that repeats in the background while posts are being written."""

import logging
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from tickertone.errors import TickertoneError

log = logging.getLogger(__name__)

LONGEST_BACKOFF = 10
WAIT_AT_EXIT = 2


class Job(NamedTuple):
    name: str
    run: Callable[[], object]
    """Returns a true value when it has more to do at once."""
    every: float
    """The shortest rest between runs, in seconds."""
    share: float = 0.1
    """The largest share of the time that it may take."""


@contextmanager
def in_background(jobs: Iterable[Job]) -> Iterator[None]:
    """Run each job over and over in its own thread. One that fails is logged and tried again."""
    stop = threading.Event()
    threads = [threading.Thread(target=_repeat, args=(job, stop), daemon=True) for job in jobs]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        stop.set()
        deadline = time.monotonic() + WAIT_AT_EXIT
        for thread in threads:
            thread.join(max(0, deadline - time.monotonic()))


def run_to_the_end(jobs: Iterable[Job]) -> None:
    """Run each job here until it has no more to do. What fails is left for a later run."""
    for job in jobs:
        try:
            while job.run():
                pass
        except TickertoneError as error:
            log.warning("%s failed: %s", job.name, error)


def _repeat(job: Job, stop: threading.Event) -> None:
    rest = job.every
    while not stop.wait(rest):
        started = time.monotonic()
        try:
            more = job.run()
        except Exception as error:
            expected = isinstance(error, TickertoneError)
            log.warning("%s failed and will be retried: %s", job.name, error, exc_info=not expected)
            rest = max(job.every, min(max(2 * rest, 1), LONGEST_BACKOFF))
        else:
            took = time.monotonic() - started
            rest = 0 if more else max(job.every, min(took / job.share - took, 30))
