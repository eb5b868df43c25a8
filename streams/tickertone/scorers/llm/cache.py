"""Remember answers, so that no question is paid for twice."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Lock

import msgspec
from xxhash import xxh3_128_digest

from tickertone.errors import TickertoneError
from tickertone.scorers.llm.prompt import Answer
from tickertone.settings.secrets import cipher

CAPACITY = 1_000_000
# Files from version 0.1 hold answers as plain JSON. Their scores were paid for, and so stay.
ERASE_PLAIN_WORDS = """
UPDATE answers SET answer = CAST(
    json_set(CAST(answer AS TEXT), '$.justification', '', '$.main_entity', '') AS BLOB)
WHERE CAST(answer AS TEXT) LIKE '{%';
VACUUM;
PRAGMA user_version = 1"""


class Cache:
    """The latest answers, in a SQLite file. With no path, the file is a temporary one.

    An answer may quote its post, and no delete notice can reach this file. So each answer is
    encrypted with its request, and can be read only by someone who still has the post's text.
    """

    def __init__(self, path: str) -> None:
        self.lock = Lock()
        with self._access():
            file = path and Path(path).expanduser()
            self.db = sqlite3.connect(file, timeout=60, autocommit=True, check_same_thread=False)
            self.db.execute("CREATE TABLE IF NOT EXISTS answers (key BLOB UNIQUE, answer BLOB)")
            if self.db.execute("PRAGMA user_version").fetchall() == [(0,)]:
                self.db.executescript(ERASE_PLAIN_WORDS)

    def get(self, request: str) -> Answer | None:
        key = xxh3_128_digest(request.encode())
        with self._access():
            rows = self.db.execute("SELECT answer FROM answers WHERE key = ?", [key]).fetchall()
        if not rows:
            return None
        [(stored,)] = rows
        answer = stored if stored.startswith(b"{") else cipher(request).decrypt(stored)
        return msgspec.json.decode(answer, type=Answer)

    def put(self, request: str, answer: Answer) -> None:
        encrypted = cipher(request).encrypt(msgspec.json.encode(answer))
        with self._access():
            row = (xxh3_128_digest(request.encode()), encrypted)
            newest = self.db.execute("REPLACE INTO answers VALUES (?, ?)", row).lastrowid
            self.db.execute("DELETE FROM answers WHERE rowid <= ? - ?", (newest, CAPACITY))

    @contextmanager
    def _access(self) -> Iterator[None]:
        try:
            with self.lock:
                yield
        except sqlite3.Error as error:
            raise TickertoneError(f"cannot keep answers in scoring.llm_cache: {error}") from error
