"""X's filtered stream, reconnected as X asks and held to a daily cap."""

import logging
import time
from collections import Counter, deque
from collections.abc import Callable, Iterator, Mapping
from datetime import UTC, datetime

import orjson

from tickertone.feeds import Context, Delivery
from tickertone.feeds.x_api import WINDOW, Api, Interrupted
from tickertone.feeds.x_rules import set_rules

log = logging.getLogger(__name__)

KEY = "x"
CONNECTS_PER_WINDOW = 50


def x_stream(api: Api, rules: Mapping[str, str], cap: int, context: Context) -> Iterator[Delivery]:
    """Yield X's posts. The day's count is saved as the cursor, so no restart renews `cap`."""
    counts: dict[str, int] = context.saved(KEY) or {}
    count = counts.get(_today(), 0)
    log.info("X charges per post: %d of today's cap of %d are used", count, cap)
    if count < cap:
        for line, is_post in _records(api, rules, context.wait):
            count = counts.get(today := _today(), 0) + is_post
            counts = {today: count}
            yield Delivery([line], KEY, counts)
            if count >= cap:
                break
    if count >= cap:
        log.warning("today's cap of %d posts is reached: raise --max-posts for more", cap)


def _today() -> str:
    return datetime.now(UTC).date().isoformat()


def _records(
    api: Api, rules: Mapping[str, str], wait: Callable[[float], bool]
) -> Iterator[tuple[bytes, bool]]:
    """Yield each line to pass on, and whether it is a post, reconnecting as often as needed."""
    backoff, pause, ruled = Backoff(), 0.0, False
    while not wait(pause):
        try:
            if not ruled:
                set_rules(api, rules)
                log.info("connecting to X with %d rules", len(rules))
                ruled = True
            for line in api.lines():
                keys = _keys(line)
                if "data" not in keys and keys & {"errors", "title"}:
                    log.warning("X says: %s", api.quote(line))
                    continue
                backoff.reset()
                if line:
                    yield line, "data" in keys
        except Interrupted as error:
            pause = backoff.after(error)
            log.warning("%s; trying again in %g s", error, round(pause, 2))


def _keys(line: bytes) -> set[str]:
    try:
        value = orjson.loads(line)
    except orjson.JSONDecodeError:
        return set()
    return set(value) if isinstance(value, dict) else set()


class Backoff:
    """X's schedule for each kind of failure, within its limit on connections."""

    def __init__(self) -> None:
        self._failures = Counter[str]()
        self._times = deque[float](maxlen=CONNECTS_PER_WINDOW)

    def reset(self) -> None:
        self._failures.clear()

    def after(self, error: Interrupted) -> float:
        kind = {None: "network", 429: "limit"}.get(error.status, "http")
        before = self._failures[kind]
        self._failures[kind] += 1
        pauses = {
            "network": min(0.25 * before, 16),
            "http": min(5 << before, 320),
            "limit": min(60 << before, 960),
        }
        self._times.append(now := time.monotonic())
        used_up = len(self._times) == CONNECTS_PER_WINDOW and self._times[0] + WINDOW - now
        return max(pauses[kind], error.asked, used_up)
