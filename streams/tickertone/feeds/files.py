"""The small files that a listener keeps between runs."""

import os
from collections.abc import Callable
from pathlib import Path
from tempfile import NamedTemporaryFile

import msgspec
from platformdirs import user_state_path

from tickertone.errors import TickertoneError
from tickertone.settings.feeds import FeedSettings


def state_folder(settings: FeedSettings, name: str) -> Path:
    """A folder that only its owner can read, made if it is absent."""
    folder = Path(settings.state_dir or user_state_path("tickertone")).expanduser() / name
    folder.mkdir(0o700, parents=True, exist_ok=True)
    return folder


def write_whole(path: Path, data: bytes) -> None:
    """After a crash, the file holds either the old data or the new."""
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
