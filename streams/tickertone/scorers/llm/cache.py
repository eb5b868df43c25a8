"""Remember answers, so that no question is paid for twice."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Lock

import msgspec

from tickertone.errors import TickertoneError
from tickertone.scorers.llm.prompt import Answer

CAPACITY = 1_000_000


class Cache:
    """The latest answers, in a SQLite file. With no path, the file is a temporary one."""

    def __init__(self, path: str) -> None:
        self.lock = Lock()
        with self._access():
            self.db = sqlite3.connect(
                path and Path(path).expanduser(), 60, isolation_level=None, check_same_thread=False
            )
            self.db.execute("CREATE TABLE IF NOT EXISTS answers (key BLOB UNIQUE, answer BLOB)")

    def get(self, key: bytes) -> Answer | None:
        with self._access():
            rows = self.db.execute("SELECT answer FROM answers WHERE key = ?", [key]).fetchall()
        return msgspec.json.decode(rows[0][0], type=Answer) if rows else None

    def put(self, key: bytes, answer: Answer) -> None:
        with self._access():
            row = (key, msgspec.json.encode(answer))
            newest = self.db.execute("REPLACE INTO answers VALUES (?, ?)", row).lastrowid
            self.db.execute("DELETE FROM answers WHERE rowid <= ? - ?", (newest, CAPACITY))

    @contextmanager
    def _access(self) -> Iterator[None]:
        try:
            with self.lock:
                yield
        except sqlite3.Error as error:
            raise TickertoneError(f"cannot keep answers in scoring.llm_cache: {error}") from error
