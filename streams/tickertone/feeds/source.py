"""What every feed is given, and what it gives back."""

import re
from collections.abc import Callable, Iterator, Mapping
from importlib.metadata import version
from typing import Any, NamedTuple

from urllib3 import Retry
from urllib3.exceptions import InvalidHeader

USER_AGENT = f"tickertone/{version('tickertone')}"
LONGEST_WAIT = 24 * 3600


class Delivery(NamedTuple):
    """Records, and the feed's place after them, which is saved under `key` once they are safe."""

    records: list[bytes]
    key: str
    place: Any


class Context(NamedTuple):
    saved: Callable[[str], Any]
    """The place last saved under a key, or None."""
    wait: Callable[[float], bool]
    """Sleeps for some seconds, and is true if the feed should stop."""


Source = Callable[[Context], Iterator[Delivery]]


def retry_after(headers: Mapping[str, str]) -> float:
    """The seconds for which a server asks to be left alone, given as a number or a date."""
    try:
        return Retry(retry_after_max=LONGEST_WAIT).parse_retry_after(
            headers.get("Retry-After", "0")
        )
    except InvalidHeader, ValueError:
        return 0


def printable(said: object) -> str:
    """A server's words, fit for one line of a log."""
    return re.sub(r"[^!-~]+", " ", str(said))[:400].strip()


def may_pass(status: int) -> bool:
    """Whether a request that was answered so could succeed later."""
    return status in (408, 429) or status >= 500
