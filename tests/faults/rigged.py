"""The `tickertone` command with faults built in. The product itself has no such hooks.

SIGUSR1 makes a worker die just after it has stored its next batch, SIGHUP between two shards of
one, and SIGUSR2 makes its next batch of posts raise an error.
"""

import os
import signal
import threading

from tickertone.cli import main
from tickertone.ingest import Ingest
from tickertone.store import Database

received = set()
store, write_shard = Ingest.store, Database.write_shard
is_only_writer = Database.is_only_writer
storing = threading.local()


def die_after(number):
    if number in received:
        os.kill(os.getpid(), signal.SIGKILL)


def rigged_store(self, batch, progress=None):
    if signal.SIGUSR2 in received and batch.posts.height:
        raise ValueError(f"could not store {batch.posts['text'][0]}")
    storing.shards = 0
    try:
        summary = store(self, batch, progress)
    finally:
        del storing.shards
    die_after(signal.SIGUSR1)
    return summary


def rigged_write_shard(self, *arguments, **options):
    if hasattr(storing, "shards"):
        if storing.shards:
            die_after(signal.SIGHUP)
        storing.shards += 1
    return write_shard(self, *arguments, **options)


def rigged_is_only_writer(self, connection):
    """A writer that is alone has no moment between shards."""
    return is_only_writer(self, connection) and signal.SIGHUP not in received


def run(store=rigged_store):
    Ingest.store, Database.write_shard = store, rigged_write_shard
    Database.is_only_writer = rigged_is_only_writer
    for number in (signal.SIGUSR1, signal.SIGUSR2, signal.SIGHUP):
        signal.signal(number, lambda number, frame: received.add(number))
    main()


if __name__ == "__main__":
    run()
