"""The `tickertone` command with a fault built in. The product itself has no such hooks.

SIGUSR1 makes a worker die just after its next database commit, and SIGUSR2 makes its next batch
raise an error.
"""

import os
import signal

from tickertone.cli import main
from tickertone.ingest import Ingest

received = set()
store = Ingest.store


def rigged_store(self, batch):
    if signal.SIGUSR2 in received:
        raise ValueError(f"could not store {batch.mentions['text'][0]}")
    summary = store(self, batch)
    if signal.SIGUSR1 in received:
        os.kill(os.getpid(), signal.SIGKILL)
    return summary


def run():
    Ingest.store = rigged_store
    for number in (signal.SIGUSR1, signal.SIGUSR2):
        signal.signal(number, lambda number, frame: received.add(number))
    main()


if __name__ == "__main__":
    run()
