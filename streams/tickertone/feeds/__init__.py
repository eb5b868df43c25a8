"""Live feeds: what every one is given, and what it gives back."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple


class Delivery(NamedTuple):
    """Records, and the feed's cursor after them, which is saved under `key` once they are safe."""

    records: list[bytes]
    key: str
    cursor: Any
    replayable: bool = False
    """The service sends these records again for an older cursor, so they need no spool file."""


def records_of(deliveries: Iterable[Delivery]) -> list[bytes]:
    return [record for each in deliveries for record in each.records]


def latest_cursors(deliveries: Iterable[Delivery]) -> dict[str, Any]:
    return {each.key: each.cursor for each in deliveries}


class Context(NamedTuple):
    saved: Callable[[str], Any]
    """Returns the cursor that was last saved under a key, or None."""
    wait: Callable[[float], bool]
    """Sleeps for some seconds, and returns true if the feed should stop."""


Source = Callable[[Context], Iterator[Delivery]]
