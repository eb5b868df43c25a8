"""Where records go, and where each feed's cursor is kept."""

import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, Protocol

import msgspec
from xxhash import xxh3_64_hexdigest

from tickertone.broker import MAX_RECORD_BYTES, Publisher
from tickertone.errors import DatabaseUnavailable, TickertoneError
from tickertone.feeds.files import read_whole, state_folder, write_whole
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

    def write(self, records: list[bytes], cursors: Mapping[str, Any]) -> None:
        """Make the records durable, and only then the cursors. Safe to repeat."""

    def finish(self) -> None: ...

    def progress(self) -> str: ...


@contextmanager
def open_sink(settings: Settings, feed: str, jobs: Jobs) -> Iterator[Sink]:
    """The database if the settings name one, and otherwise Kafka."""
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
        self.folder = state_folder(ingest.rules.settings.feeds, f"database-{ingest.db.id}")
        self._ingest, self._feed, self._summary = ingest, feed, Summary()

    def saved(self, key: str) -> Any:
        with self._ingest.db.read() as tx:
            return get_state(tx, f"feed {key}")

    def write(self, records: list[bytes], cursors: Mapping[str, Any]) -> None:
        summary = Summary()
        if records:
            summary = self._ingest.store(self._ingest.prepare(records, lambda _: self._feed))
        with self._ingest.db.write() as tx:
            for key, cursor in cursors.items():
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
        digest = xxh3_64_hexdigest(f"{brokers}/{topic}".encode())
        self.folder = state_folder(settings.feeds, f"kafka-{digest}")
        self._publisher = publisher

    def saved(self, key: str) -> Any:
        path = self.folder / f"{key}.json"
        return read_whole(path, msgspec.json.decode) if path.exists() else None

    def write(self, records: list[bytes], cursors: Mapping[str, Any]) -> None:
        if oversized := self._publisher.send(records):
            log.warning("left out %d records of over %d bytes", len(oversized), MAX_RECORD_BYTES)
        self._publisher.flush()
        for key, cursor in cursors.items():
            write_whole(self.folder / f"{key}.json", msgspec.json.encode(cursor))

    def finish(self) -> None:
        """Workers do the rest."""

    def progress(self) -> str:
        return f"{self._publisher.delivered} published"
