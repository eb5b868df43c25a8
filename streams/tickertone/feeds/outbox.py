"""What the feeds have read and the sink has not yet confirmed."""

import threading
from collections import deque
from itertools import islice

from tickertone.feeds import Delivery

MAX_BYTES = 64 * 2**20
OVERHEAD_BYTES = 500
BATCH = 2000


class Outbox:
    """A queue in bounded memory, from the feeds' threads to the one that writes."""

    def __init__(self) -> None:
        self._waiting: deque[Delivery] = deque()
        self._bytes = 0
        self._closed = False
        self._changed = threading.Condition()

    def put(self, delivery: Delivery) -> bool:
        """Add, then wait while the queue is full. False once it is closed."""
        with self._changed:
            self._waiting.append(delivery)
            self._bytes += _size(delivery)
            self._changed.notify_all()
            self._changed.wait_for(lambda: self._bytes < MAX_BYTES or self._closed)
            return not self._closed

    def peek(self) -> list[Delivery]:
        """Wait for the oldest deliveries, which stay queued. Empty once closed and drained."""
        with self._changed:
            self._changed.wait_for(lambda: self._waiting or self._closed)
            return list(islice(self._waiting, BATCH))

    def confirm(self, count: int) -> None:
        with self._changed:
            self._bytes -= sum(_size(self._waiting.popleft()) for _ in range(count))
            self._changed.notify_all()

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()

    def records(self) -> int:
        with self._changed:
            return sum(len(each.records) for each in self._waiting)

    def irreplaceable(self) -> list[Delivery]:
        """Return the queued deliveries that no service would send again."""
        with self._changed:
            return [each for each in self._waiting if not each.replayable]


def _size(delivery: Delivery) -> int:
    return OVERHEAD_BYTES + sum(map(len, delivery.records))
