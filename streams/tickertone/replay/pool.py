"""A process per core, each with a `Loader` of its own.

They are started afresh and talk through their standard input and output. Unlike those of
`multiprocessing`, they never import the caller's script, so they work in any notebook or script.
"""

import gc
import os
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from queue import Empty, Queue
from typing import IO, Any, NamedTuple

import polars as pl
from msgspec.structs import replace

from tickertone.errors import TickertoneError
from tickertone.pipeline.batch import Rules
from tickertone.replay.loader import Loader, Outcome
from tickertone.scorers.base import Scorer
from tickertone.scorers.registry import load_scorers
from tickertone.settings import Settings
from tickertone.tickers import Watchlist

FLUSH, FINISH = "flush", "finish"
IDLE_SECONDS = 2
ENVIRONMENT = {
    **dict.fromkeys(["POLARS_MAX_THREADS", "OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS"], "1"),
    # Left alone, glibc hands back each batch's memory, and faults it in again for the next.
    "MALLOC_TRIM_THRESHOLD_": str(2**28),
    "MALLOC_MMAP_THRESHOLD_": str(2**25),
}


class Postponed(Scorer):
    """Stands for a costly scorer, which only the parent loads and runs."""

    costly = True

    def __init__(self, scorer: Scorer) -> None:
        self.name, self.version = scorer.name, scorer.version

    def score(self, batch: pl.DataFrame) -> pl.DataFrame:
        raise TickertoneError(f"{self.name} is not loaded in this process")


class Briefing(NamedTuple):
    """What a child needs before its first task."""

    settings: Settings
    watchlist: Watchlist
    scorers: dict[str, Postponed | None]
    """By location. The child loads those that are None."""
    dry_run: bool


@contextmanager
def started(jobs: int) -> Iterator[list[subprocess.Popen[bytes]]]:
    """Start the children, which import the program while the parent gets ready."""
    environment = os.environ | ENVIRONMENT | {"PYTHONPATH": os.pathsep.join(sys.path)}
    program = f"import gc; gc.disable(); from {__name__} import serve; serve({os.getpid()})"
    command = [sys.executable, "-P", "-c", program]
    pipes: Any = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "pipesize": 2**20}
    children: list[subprocess.Popen[bytes]] = []
    try:
        for _ in range(jobs):  # In a session of their own, Ctrl-C reaches only the parent.
            children.append(
                subprocess.Popen(command, env=environment, start_new_session=True, **pipes)
            )
        yield children
    finally:
        for child in children:
            child.kill()
            with suppress(OSError), child:
                pass


def share_out(
    children: list[subprocess.Popen[bytes]], briefing: Briefing, tasks: Iterable[object]
) -> list[Outcome]:
    """Give each task to whichever child is free. The first failure ends them all."""
    queue: Queue[object] = Queue(len(children))
    failures: list[BaseException] = []

    def produce() -> None:
        try:
            for task in tasks:
                queue.put(task)
        except BaseException as error:
            failures.append(error)
        for _ in children:
            queue.put(FINISH)

    def feed(child: subprocess.Popen[bytes]) -> Outcome:
        outcome: Outcome | None = _ask(child, briefing)
        while outcome is None:
            try:
                task = queue.get(timeout=IDLE_SECONDS)
            except Empty:
                task = FLUSH  # The input is slow, so what has come should not wait for more.
            outcome = _ask(child, task)
        return outcome

    threading.Thread(target=produce, daemon=True).start()
    with ThreadPoolExecutor(len(children)) as feeders:
        try:
            running, outcomes = {feeders.submit(feed, child) for child in children}, []
            while running:  # Once Polars is loaded, Ctrl-C cannot interrupt a wait with no timeout.
                done, running = wait(running, timeout=0.2)
                outcomes += [each.result() for each in done]
        finally:
            for child in children:
                child.kill()
    if failures:
        raise failures[0]
    return outcomes


def _ask(child: subprocess.Popen[bytes], message: object) -> Any:
    assert child.stdin and child.stdout
    try:
        _send(message, child.stdin)
        reply = pickle.load(child.stdout)
    except OSError, EOFError, pickle.UnpicklingError:
        raise TickertoneError(
            f"a replay process ended with status {child.wait()}; what was stored stands, "
            "so run the replay again"
        ) from None
    if isinstance(reply, TickertoneError):
        raise reply
    return reply


def _send(message: object, pipe: IO[bytes]) -> None:
    pickle.dump(message, pipe)
    pipe.flush()


def serve(parent: int) -> None:
    """A child's life: answer each message with None, and the last with an Outcome or an error."""
    requests, replies = sys.stdin.buffer, os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    threading.Thread(target=_exit_with, args=(parent,), daemon=True).start()
    with suppress(EOFError, BrokenPipeError, pickle.UnpicklingError):
        try:
            loader = _loader(pickle.load(requests))
            gc.freeze()
            gc.set_threshold(1_000_000)
            gc.enable()
            _send(None, replies)
            while (task := pickle.load(requests)) != FINISH:
                loader.flush() if task == FLUSH else loader.take(task)
                _send(None, replies)
            _send(loader.flush(), replies)
        except TickertoneError as error:
            _send(error, replies)
    os._exit(0)


def _loader(briefing: Briefing) -> Loader:
    settings, watchlist = briefing.settings, briefing.watchlist
    scorers = {
        location: postponed or load_scorers(replace(settings, scorers=(location,)))[0]
        for location, postponed in briefing.scorers.items()
    }
    rules = Rules(settings, watchlist, list(scorers.values()))
    if briefing.dry_run:
        return Loader(rules, None, sift=True)
    from tickertone.ingest import Ingest

    return Loader(rules, Ingest(settings, recorded=rules), sift=True)


def _exit_with(parent: int) -> None:
    while os.getppid() == parent or sys.platform == "win32":
        time.sleep(0.2)
    os._exit(1)
