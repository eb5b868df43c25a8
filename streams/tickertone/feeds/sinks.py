"""Where records go, and where each feed's cursor is kept."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, Protocol

import msgspec

from tickertone.broker import MAX_RECORD_BYTES, Publisher
from tickertone.errors import DatabaseUnavailable, TickertoneError
from tickertone.feeds import Delivery, latest_cursors, records_of
from tickertone.feeds.files import database_folder, kafka_folder, read_whole, write_whole
from tickertone.ingest import Ingest, Summary
from tickertone.ingest.upkeep import Job
from tickertone.settings import Settings
from tickertone.store.refresh import refresh
from tickertone.store.state import get_state, put_state

log = logging.getLogger(__name__)

Jobs = Callable[[Ingest], Sequence[Job]]


class Sink(Protocol):
    name: str
    folder: Path
    outage: type[Exception]
    """The error after which a write is worth repeating."""

    def saved(self, key: str) -> Any: ...

    def write(self, deliveries: list[Delivery]) -> None:
        """Make the records durable, and only then the cursors. Safe to repeat."""

    def finish(self) -> None: ...

    def progress(self) -> str: ...


@contextmanager
def open_sink(settings: Settings, feed: str, jobs: Jobs) -> Iterator[Sink]:
    """Open the database if the settings name one, and otherwise Kafka."""
    if settings.db:
        with Ingest(settings) as ingest, ingest.upkeep(*jobs(ingest)):
            yield DatabaseSink(ingest, feed)
    else:
        with closing(Publisher(settings.kafka)) as publisher:
            yield KafkaSink(publisher, settings)


class DatabaseSink:
    """Cursors are kept in the database, so a new database starts afresh."""

    outage: type[Exception] = DatabaseUnavailable

    def __init__(self, ingest: Ingest, feed: str) -> None:
        self.name = f"the database {ingest.db.name}"
        self.folder = database_folder(ingest.rules.settings, ingest.db.id)
        self._ingest, self._feed, self._summary = ingest, feed, Summary()

    def saved(self, key: str) -> Any:
        with self._ingest.db.read() as tx:
            return get_state(tx, f"feed {key}")

    def write(self, deliveries: list[Delivery]) -> None:
        summary = Summary()
        if records := records_of(deliveries):
            summary = self._ingest.store(self._ingest.prepare(records, lambda _: self._feed))
        with self._ingest.db.write() as tx:
            for key, cursor in latest_cursors(deliveries).items():
                put_state(tx, f"feed {key}", cursor)
        self._summary += summary

    def finish(self) -> None:
        refresh(self._ingest.db)

    def progress(self) -> str:
        return "{read} read, {kept} kept, {mentions} mentions".format_map(self._summary.as_dict())


class KafkaSink:
    """Cursors are kept in files, apart for each cluster and topic."""

    outage: type[Exception] = TickertoneError

    def __init__(self, publisher: Publisher, settings: Settings) -> None:
        topic, brokers = settings.kafka.topic, ",".join(sorted(settings.kafka.brokers))
        self.name = f"the Kafka topic {topic} at {brokers}"
        self.folder = kafka_folder(settings)
        self._publisher = publisher

    def saved(self, key: str) -> Any:
        path = self.folder / f"{key}.json"
        return read_whole(path, msgspec.json.decode) if path.exists() else None

    def write(self, deliveries: list[Delivery]) -> None:
        if oversized := self._publisher.send(records_of(deliveries)):
            log.warning("left out %d records of over %d bytes", len(oversized), MAX_RECORD_BYTES)
        self._publisher.flush()
        for key, cursor in latest_cursors(deliveries).items():
            write_whole(self.folder / f"{key}.json", msgspec.json.encode(cursor))

    def finish(self) -> None:
        """Workers do the rest."""

    def progress(self) -> str:
        return f"{self._publisher.delivered} published"
