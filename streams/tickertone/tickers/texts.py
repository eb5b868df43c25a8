"""A batch's texts as one buffer, so that NumPy scans them all at once."""

import string
from collections.abc import Iterable
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

Indexes = NDArray[np.intp]
Hashes = NDArray[np.uint64]
Edit = tuple[int, int, bytes]
"""The start and end of some bytes, and what replaces them."""

SPACE = ord(" ")
BETWEEN = b" \0 "
PADDING = b" " * 16  # Eight bytes can be read from anywhere in the last text.
WORD_BYTES = (string.ascii_letters + string.digits + "$@_&\0").encode()
FOLD = bytes(byte if byte in WORD_BYTES else SPACE for byte in range(256)).lower()
FIRST_BYTES = np.array([(1 << 8 * count) - 1 for count in range(9)], np.uint64)
MIX = np.uint64(0x9E3779B97F4A7C15)


def fold(text: str) -> bytes:
    """Lower-case a text, with a space for each byte that ends a word, so that offsets are kept.

    Handles and cashtags keep their sign, and so never look like a name.

    >>> fold("@Acme's $ACME: R&D")
    b'@acme s $acme  r&d'
    """
    return text.encode().translate(FOLD)


def eight_bytes(data: bytes, starts: Indexes) -> Hashes:
    """Read the eight bytes at each offset as one number, the first byte lowest."""
    everywhere: Hashes = np.ndarray(len(data) - 7, "<u8", data, strides=(1,))
    return everywhere[starts]


def words(folded: bytes) -> tuple[Indexes, Hashes]:
    """Return the offset of each word, and a hash of its length and its first eight bytes.

    The text starts with a space and ends with at least eight.
    """
    inside = np.frombuffer(folded, np.uint8) != SPACE
    edges = np.flatnonzero(inside[1:] != inside[:-1])
    starts, lengths = edges[::2] + 1, edges[1::2] - edges[::2]
    hashes = eight_bytes(folded, starts)
    hashes &= FIRST_BYTES.take(lengths, mode="clip")
    hashes ^= lengths.view(np.uint64) << np.uint64(58)
    hashes *= MIX
    return starts, hashes


class Texts:
    """UTF-8 texts, each with a NUL and a space on either side."""

    def __init__(self, data: bytes) -> None:
        self.data = data
        self.bytes = np.frombuffer(data, np.uint8)

    @classmethod
    def of(cls, texts: pl.Series) -> Self:
        """Join a column of texts. A null is an empty text, and a NUL is left out."""
        parts = (texts.fill_null("") if texts.has_nulls() else texts).cast(pl.Binary).to_list()
        joined = cls(BETWEEN.join([b"", *parts, PADDING]))
        if len(joined.bounds) == len(parts) + 1:
            return joined
        return cls.of(texts.str.replace_all("\0", "", literal=True))

    @cached_property
    def bounds(self) -> Indexes:
        """The offset of the NUL before each text, and of the one after the last."""
        return np.flatnonzero(self.bytes == 0)

    @cached_property
    def folded(self) -> bytes:
        return self.data.translate(FOLD)

    def rows(self, offsets: Indexes) -> Indexes:
        """Return the position of the text that holds each offset."""
        return self.bounds.searchsorted(offsets) - 1

    def edited(self, edits: Iterable[Edit]) -> Texts:
        """Apply edits that are in order. One that overlaps an earlier one is left out."""
        pieces: list[bytes] = []
        data, done = self.data, 0
        for start, end, replacement in edits:
            if start >= done:
                pieces += data[done:start], replacement
                done = end
        return Texts(b"".join([*pieces, data[done:]])) if pieces else self

    def series(self, name: str) -> pl.Series:
        return pl.Series(name, self.data.split(BETWEEN)[1:-1], pl.Binary).cast(pl.String)
