"""Number the tokens of a text by the words that the network knows."""

import re
from collections.abc import Iterable, Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tickertone.scorers.tone.characters import Characters, Flags, Ints
from tickertone.scorers.tone.tokens import Tokens

STRETCH = re.compile(r"(.)\1\1+")


class Vocabulary:
    """The words start with `tokens.KINDS`, so 0 is the number of an unknown word."""

    def __init__(self, words: Sequence[str]) -> None:
        self.ids = {word: index for index, word in enumerate(words)}
        self._size = len(words)
        self.ids |= {f"{word[:-1]}'t": self.ids[word] for word in words if word.endswith("nt")}
        known = checksums(pl.Series(list(self.ids)))
        order = known.argsort(kind="stable")
        self._checksums = known[order]
        self._ids = np.fromiter(self.ids.values(), np.int64)[order]

    def encode(self, tokens: Tokens) -> Ints:
        at = self._checksums.searchsorted(tokens.checksums)
        known = self._checksums.take(at, mode="clip") == tokens.checksums
        ids: Ints = np.where(tokens.kinds, tokens.kinds, self._ids.take(at, mode="clip") * known)
        stretched = tokens.stretched[ids[tokens.stretched] == 0]
        ids[stretched] = [self._unstretched(word.lower()) for word in tokens.written(stretched)]
        return ids

    def flags(self, words: Iterable[str]) -> Flags:
        """Return a table, by id, of whether a word is one of these."""
        table = np.zeros(self._size, bool)
        table[[self.ids[word] for word in words if word in self.ids]] = True
        return table

    def _unstretched(self, word: str) -> int:
        """Read "mooooon" as "moon", and "uuuup" as "up"."""
        return self.ids.get(STRETCH.sub(r"\1\1", word)) or self.ids.get(STRETCH.sub(r"\1", word), 0)


def checksums(words: pl.Series) -> NDArray[np.uint64]:
    """Return the checksum that each word would have as a token."""
    chars = Characters(words)
    return chars.checksums(chars.offsets[:-1], chars.offsets[1:] - 1)
