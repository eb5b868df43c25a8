"""A file as blocks of bytes, and bytes as text."""

import codecs
import io
import json
import re
import select
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from typing import IO, Any

BLOCK_BYTES = 4 * 2**20
HEAD_BYTES = 2**16
MAX_UNSEEKABLE_BYTES = 2**30
OR_CP1252 = "tickertone.cp1252"  # An error handler: a byte that is not UTF-8 is Windows-1252.
HOST = re.compile(r"([a-zA-Z]{1,10}:/{1,3})(?:[^/?#]*@)?([\w.-]+|\[[\w:.]+\])(:\d+)?(?=[/?#]|$)")


@dataclass
class Part:
    """One file, or one member of an archive. `origin` names it in messages."""

    origin: str
    blocks: Iterator[bytes]
    idle: Callable[[], bool] = lambda: False
    """Says whether a pipe has nothing more to give just now."""
    file: IO[bytes] | None = None
    url_path: str = ""

    @property
    def name(self) -> str:
        """The path, which for a URL may hold a secret and so must not be shown."""
        return self.url_path or self.origin

    def head(self, size: int = HEAD_BYTES) -> bytes:
        """Return the first bytes, which stay to be read."""
        block = next(self.blocks, b"")
        self.blocks = chain([block], self.blocks) if block else self.blocks
        return block[:size]

    def read_all(self, limit: int) -> bytes:
        data = io.BytesIO()
        for block in self.blocks:
            if data.write(block) and data.tell() > limit:
                raise ValueError(f"larger than the limit of {limit >> 20} MiB")
        return data.getvalue()

    def seekable(self) -> IO[bytes]:
        """Return a file for formats whose index is at the end, held in memory if it must be."""
        if self.file and self.file.seekable():
            self.file.seek(0)
            return self.file
        return io.BytesIO(self.read_all(MAX_UNSEEKABLE_BYTES))


def blocks_of(file: Any) -> Iterator[bytes]:
    """Yield what has arrived, so that neither a slow pipe nor a cut file holds anything back."""
    return iter(partial(getattr(file, "read1", file.read), BLOCK_BYTES), b"")


def is_idle(file: Any) -> bool:
    try:
        return not select.select([file], [], [], 0.2)[0]
    except OSError, ValueError:  # Windows cannot wait on a pipe.
        return False


def is_url(path: str) -> bool:
    return path.lower().startswith(("http://", "https://"))


def without_secrets(url: str) -> str:
    """Return a URL fit for messages: a key can be anywhere but in the host.

    >>> without_secrets("https://user:pw@news.example/KEY/feed?apiKey=1"), without_secrets("KEY")
    ('https://news.example/…', '…')
    """
    host = HOST.match(url)
    return "".join(host.groups("")) + "/…" * bool(url[host.end() + 1 :]) if host else "…"


def as_utf8(part: Part) -> Part:
    """Drop a byte-order mark, and convert the UTF-16 that Windows programs write."""
    encoding = json.detect_encoding(part.head())
    if encoding == "utf-8-sig":
        blocks = chain([next(part.blocks).removeprefix(codecs.BOM_UTF8)], part.blocks)
        return replace(part, blocks=filter(None, blocks))
    if encoding != "utf-8":
        texts = codecs.iterdecode(part.blocks, encoding, "replace")
        return replace(part, blocks=map(str.encode, texts))
    return part


def _as_cp1252(error: Any) -> tuple[str, int]:
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error(OR_CP1252, _as_cp1252)
