"""Texts to arrays of numbered tokens."""

import re
import struct
import zlib
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from tickertone.scorers.tone import tokens

LOWER, CAPITAL, UPPER, GREATER, LESSER = range(SHAPES := 5)

TOKEN = np.dtype([("word", "i4"), ("shape", "i4"), ("value", "f8")])
"""`value` is a number's amount, or a cashtag's `checksum`."""
_pack = struct.Struct("iid").pack
_HANDLE = re.compile(r"@[A-Z0-9_]*[a-z]\w*:?")
_PLAIN = re.compile(r"([$#(]?)([A-Za-z]+)([,:;!?)…]?)")
_AMOUNT = re.compile(r"[0-9]*\.?[0-9]+")

MOST_CHUNKS = 200_000
LONGEST_CHUNK = 40


def checksum(cashtag: str) -> int:
    return zlib.crc32(cashtag.upper().encode())


class Vocabulary(dict[str, bytes]):
    """Maps a chunk of text to its packed tokens, and remembers the answer."""

    def __init__(self, words: Sequence[str]) -> None:
        self.ids = {word: index for index, word in enumerate(words)}
        self._link, self._user = self._word("", tokens.LINK), self._word("", "<user>")

    def encode(self, texts: Iterable[str]) -> tuple[NDArray[np.void], NDArray[np.int64]]:
        """Every text's tokens end to end, and how many each text has."""
        packed = [b"".join(map(self.__getitem__, tokens.chunks(text))) for text in texts]
        sizes = np.fromiter(map(len, packed), np.int64)
        return np.frombuffer(b"".join(packed), TOKEN), sizes // TOKEN.itemsize

    def flags(self, words: Iterable[str]) -> NDArray[np.bool_]:
        """A table, by id, of whether a word is one of these."""
        table = np.zeros(len(self.ids), bool)
        table[[self.ids[word] for word in words]] = True
        return table

    def __missing__(self, chunk: str) -> bytes:
        """The first branches are short cuts, for the commonest chunks, to what the last gives."""
        if chunk.isalpha():
            packed = self._word(chunk, chunk.lower())
        elif chunk.startswith(tokens.LINKS):
            return self._link
        elif _HANDLE.fullmatch(chunk):
            return self._user
        elif plain := _PLAIN.fullmatch(chunk):
            sign, letters, mark = plain.groups()
            packed = self._token(sign + letters, tokens.COMPANY) if sign == "$" else self[letters]
            packed += self[mark]
        else:
            packed = b"".join([self._token(*each) for each in tokens.tokens(chunk)])
        if len(self) >= MOST_CHUNKS:
            self.clear()
        if len(chunk) <= LONGEST_CHUNK:
            self[chunk] = packed
        return packed

    def _token(self, written: str, word: str) -> bytes:
        if word == tokens.COMPANY:
            return _pack(self.ids[word], UPPER, checksum(written))
        if word in tokens.NUMBERS:
            return _pack(self.ids[word], LOWER, _amount(written) * (-1 if word == "<minus>" else 1))
        return self._word(written, word)

    def _word(self, written: str, word: str) -> bytes:
        index = self.ids.get(word)
        if index is None:
            known = [self.ids[each] for each in tokens.unstretched(word) if each in self.ids]
            index = known[0] if known else self.ids[tokens.UNKNOWN]
        shape = (LOWER, CAPITAL, UPPER)[written[:1].isupper() + written[1:].isupper()]
        return _pack(index, shape, 0)


def _amount(written: str) -> float:
    """
    >>> _amount("$1,250.50"), _amount("1.2.3")
    (1250.5, 1.2)
    """
    return float(_AMOUNT.findall(written.replace(",", ""))[0])
