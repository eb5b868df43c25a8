"""What a worker knows about itself, as Prometheus metrics, a readiness report and log lines."""

import logging
import math
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from functools import partial
from typing import Any

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

from tickertone.errors import TickertoneError
from tickertone.ingest import Summary

log = logging.getLogger(__name__)

SLOW_STORE = 30  # Seconds after which a database that says nothing is taken to be in trouble.
LATENCIES = (0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60, 600)
FEED_STATES = {
    "flowing": "mentions are being added",
    "quiet": "records arrive, but none has added a mention lately",
    "silent": "no record of any kind has arrived lately; is the producer up?",
    "held": "unknown until Kafka and the database can both be used",
}


class Vitals:
    """Told of each step by the agent and the lag probe; read by the endpoints."""

    def __init__(self, silence: float) -> None:
        self.registry = CollectorRegistry()
        self._silence = silence
        self._problems: dict[str, str] = {}
        self._lagging: Mapping[int, int] = {}
        self._storing_since = math.inf
        now = time.time()
        self._times = {"last_record": now, "last_mention": now, "newest_post": math.nan}
        self._feed = self.feed()
        ProcessCollector(registry=self.registry)
        ours: dict[str, Any] = {"namespace": "tickertone", "registry": self.registry}
        self._read = Counter("read", "Records read, each post of a page counting.", **ours)
        self._kept = Counter("kept", "Posts that added a mention.", **ours)
        self._mentions = Counter("mentions", "Mentions added.", **ours)
        self._dropped = Counter("dropped", "Posts not kept.", ["reason"], **ours)
        self._failures = Counter("failures", "Failed attempts at a service.", ["service"], **ours)
        self._lag = Gauge("lag", "Offsets that the group has not committed.", ["partition"], **ours)
        self._lost = Gauge("lost_records", "Offsets that retention deleted unread.", **ours)
        self._latency = Histogram(
            "latency_seconds",
            "From the oldest Kafka timestamp in a batch to the database's commit.",
            buckets=LATENCIES,
            **ours,
        )
        for name in self._times:
            age = Gauge(f"{name}_age_seconds", f"Age of the {name.replace('_', ' ')}.", **ours)
            age.set_function(partial(self._age, name))

    def _age(self, name: str) -> float:
        return time.time() - self._times[name]

    def received(self) -> None:
        self._times["last_record"] = time.time()

    def storing(self) -> None:
        self._storing_since = time.monotonic()

    def stored(self, summary: Summary, newest: datetime | None, produced_at: float) -> None:
        self._storing_since = math.inf
        self._read.inc(summary.read)
        self._kept.inc(summary.kept)
        self._mentions.inc(summary.mentions)
        for reason, count in summary.dropped.items():
            self._dropped.labels(reason).inc(count)
        if summary.read:
            self._latency.observe(max(0, time.time() - produced_at))
        if summary.mentions:
            self._times["last_mention"] = time.time()
        if newest:  # In this order, a first value replaces NaN.
            self._times["newest_post"] = max(newest.timestamp(), self._times["newest_post"])

    def lost(self, records: int) -> None:
        self._lost.set(records)

    def lagging(self, lag: Mapping[int, int]) -> None:
        for partition in self._lagging.keys() - lag.keys():  # A recreated topic may have fewer.
            self._lag.remove(partition)
        self._lagging = lag
        for partition, offsets in lag.items():
            self._lag.labels(partition).set(offsets)

    @contextmanager
    def watching(self, service: str) -> Iterator[None]:
        """Note whether an attempt to use `service` works. Only a change is logged."""
        try:
            yield
        except TickertoneError as error:
            self._failures.labels(service).inc()
            if service not in self._problems:
                log.warning("%s; retrying until it is back", error)
            self._problems[service] = str(error)
            raise
        if self._problems.pop(service, None):
            log.info("%s is back", service)

    def problems(self) -> dict[str, str]:
        waited = time.monotonic() - self._storing_since
        slow = {"database": f"a write has taken {waited:.0f} s"} if waited > SLOW_STORE else {}
        return slow | self._problems

    def feed(self) -> str:
        """One of `FEED_STATES`."""
        if self.problems():
            return "held"
        if self._age("last_record") > self._silence:
            return "silent"
        return "quiet" if self._age("last_mention") > self._silence else "flowing"

    def log_feed_change(self) -> None:
        if (feed := self.feed()) != self._feed:
            self._feed = feed
            level = logging.WARNING if feed == "silent" else logging.INFO
            log.log(level, "feed: %s (%s)", feed, FEED_STATES[feed])

    def totals(self) -> dict[str, int]:
        return {
            name: int(self.registry.get_sample_value(f"tickertone_{name}_total") or 0)
            for name in ("read", "kept", "mentions")
        }
