"""What a listener keeps on disk between runs: cursors, and a spool of unsent records."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import NamedTemporaryFile
from uuid import uuid4

import msgspec
from platformdirs import user_state_path
from xxhash import xxh3_64_hexdigest

from tickertone.errors import TickertoneError
from tickertone.feeds.source import Delivery
from tickertone.settings import Settings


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
