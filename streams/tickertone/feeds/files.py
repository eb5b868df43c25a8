"""What a listener keeps on disk between runs: cursors, and a spool of unsent records."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import TYPE_CHECKING
from uuid import uuid4

import msgspec
from platformdirs import user_state_path
from xxhash import xxh3_64_hexdigest

from tickertone.errors import TickertoneError
from tickertone.feeds import Delivery, records_of
from tickertone.reading import decode
from tickertone.settings import Settings
from tickertone.settings.reading import ReadingSettings

if TYPE_CHECKING:
    from tickertone.broker import Publisher
    from tickertone.ingest import Ingest


def database_folder(settings: Settings, database_id: str) -> Path:
    return _state_dir(settings) / f"database-{database_id}"


def kafka_folder(settings: Settings) -> Path:
    where = f"{','.join(sorted(settings.kafka.brokers))}/{settings.kafka.topic}"
    return _state_dir(settings) / f"kafka-{xxh3_64_hexdigest(where.encode())}"


def _state_dir(settings: Settings) -> Path:
    return Path(settings.feeds.state_dir or user_state_path("tickertone")).expanduser()


def spool(folder: Path, deliveries: list[Delivery]) -> None:
    """Write deliveries to a file, for a later run to send."""
    write_whole(folder / f"{uuid4().hex}.unsent", msgspec.msgpack.encode(deliveries))


def unspool(folder: Path) -> Iterator[list[Delivery]]:
    """Yield what earlier runs left. A file is removed when the caller comes back for the next."""
    for path in list(folder.glob("*.unsent")):
        yield read_whole(path, msgspec.msgpack.Decoder(list[Delivery]).decode)
        path.unlink(missing_ok=True)


def erase_spooled(ingest: Ingest) -> None:
    """Take the posts that have a delete notice out of this database's spool, and count them.

    X's notices come as files, so `replay` calls this once it has stored what it read.
    """
    from tickertone.store.erasures import erased  # `publish` should not load the store.

    folder = database_folder(ingest.rules.settings, ingest.db.id)
    for deliveries in unspool(folder):
        records = records_of(deliveries)
        posts = decode(records, ReadingSettings()).posts
        with ingest.db.read() as tx:
            deleted = {records[at] for at in posts.filter(erased(tx, posts))["record"]}
        if deleted:
            ingest.store(ingest.prepare(list(deleted), lambda _: "spool"))
        for delivery in deliveries:
            delivery.records[:] = [each for each in delivery.records if each not in deleted]
        spool(folder, deliveries)


def publish_spool(publisher: Publisher, settings: Settings) -> None:
    """Send what a stopped listener left for this topic, so that delete notices can reach it."""
    for deliveries in unspool(kafka_folder(settings)):
        from tickertone.feeds.sinks import KafkaSink  # It loads the store, and is seldom needed.

        KafkaSink(publisher, settings).write(deliveries)


def write_whole(path: Path, data: bytes) -> None:
    """Write a file for its owner alone. After a crash, it holds either the old data or the new."""
    with NamedTemporaryFile(dir=path.parent, delete=False) as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())
    Path(file.name).replace(path)


def read_whole[T](path: Path, decode: Callable[[bytes], T]) -> T:
    try:
        return decode(path.read_bytes())
    except msgspec.DecodeError:
        raise TickertoneError(f"{path} is damaged: remove it to go on without it") from None
