"""The log of a long-running command: a line an event, and never a record's contents."""

import logging
import re
import time
import traceback
from datetime import UTC, datetime
from pathlib import Path

import orjson

from tickertone.errors import TickertoneError

REPEAT_AFTER = 60  # Seconds before a library may say the same thing again.
CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
LEVELS = {
    "httpx": logging.WARNING,  # It logs whole URLs, which may hold tokens.
    "tickertone": logging.INFO,
    "aiokafka": logging.ERROR,
    "aiokafka.consumer.fetcher": logging.INFO,  # Says when retention has deleted unread records.
    "faust": logging.CRITICAL,  # Its crashes are reported by `describe`.
    "mode": logging.CRITICAL,
    "tickertone.worker.faust_app": logging.CRITICAL,
}


def start_logging(log_format: str) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_Lines(as_json=log_format == "json"))
    handler.addFilter(_NoRepeats())
    logging.basicConfig(handlers=[handler], force=True)
    logging.captureWarnings(True)
    logging.getLogger("kafka").propagate = False  # Its failures are raised too.
    for name, level in LEVELS.items():
        logging.getLogger(name).setLevel(level)


def printable(said: object) -> str:
    """Shorten what a server said to one line of printable characters, fit for a log."""
    return re.sub(r"[^!-~…]+", " ", str(said))[:400].strip()


def plain(text: str) -> str:
    """Replace the control characters that a terminal would act on with spaces."""
    return CONTROL.sub(" ", text)


def describe(error: BaseException) -> str:
    """An unexpected error is given by its type and path, because its text may quote a post."""
    if isinstance(error, TickertoneError):
        return str(error)
    frames = reversed(traceback.extract_tb(error.__traceback__))
    path = " < ".join(f"{Path(frame.filename).name}:{frame.lineno}" for frame in frames)
    return f"{type(error).__name__} at {path}"


class _Lines(logging.Formatter):
    def __init__(self, as_json: bool) -> None:
        super().__init__()
        self._as_json = as_json

    def format(self, record: logging.LogRecord) -> str:
        message = record.getMessage()
        if record.exc_info and record.exc_info[1]:
            message += f": {describe(record.exc_info[1])}"
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "message": " ".join(plain(message).split()),
        }
        if self._as_json:
            extra = getattr(record, "fields", {})
            return orjson.dumps({**line, "logger": record.name, **extra}).decode()
        return "{time} {level:7} {message}".format_map(line)


class _NoRepeats(logging.Filter):
    """During an outage, Kafka's client fails ten times a second."""

    def __init__(self) -> None:
        super().__init__()
        self._next: dict[tuple[str, int], float] = {}

    def filter(self, record: logging.LogRecord) -> bool:
        if record.name.startswith("tickertone"):
            return True
        if "GroupCoordinatorNotAvailable" in record.getMessage():
            return False  # What a new cluster answers while it sets up its first group.
        source, now = (record.pathname, record.lineno), time.monotonic()
        if now < self._next.get(source, 0):
            return False
        self._next[source] = now + REPEAT_AFTER
        return True
