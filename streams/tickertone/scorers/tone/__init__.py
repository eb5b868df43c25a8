"""Our own model: financial news and traders' talk, judged for one target at a time.

A target may be a measure, and then its direction is understood: "costs rose" is negative.
"""

import re
from importlib.resources import files
from io import BytesIO

import numpy as np
import polars as pl
from numpy.typing import NDArray
from xxhash import xxh3_64_hexdigest

from tickertone.scorers.base import NOT_WORDS, Scorer
from tickertone.scorers.tone import features, tokens
from tickertone.scorers.tone.network import Network
from tickertone.settings import Settings

NOT_WORDING = rf"{NOT_WORDS}|[\s.,;&|-]+$"
NOTICEABLE = 0.05
"""The least change in a score that `explain` reports."""


class Tone(Scorer):
    name = "tone"
    targeted = True

    def __init__(self, weights: bytes) -> None:
        arrays = np.load(BytesIO(weights), allow_pickle=False)
        self.version = f"1-{xxh3_64_hexdigest(weights)[:8]}"
        self._vocabulary = pl.Enum(arrays["vocabulary"].tobytes().decode().split("\n"))
        self._network = Network(arrays)

    def score(self, batch: pl.DataFrame) -> pl.DataFrame:
        """The score is P(positive) - P(negative), and the label the likeliest of the three."""
        read = features.read(batch, self._vocabulary)
        each = self._network.probabilities(read.words, read.marks, read.lengths)
        sums = np.zeros((batch.height, 3))
        np.add.at(sums, read.rows, each)
        passages = np.bincount(read.rows, minlength=batch.height).clip(1)
        score = (_balance(sums) / passages).round(4) + 0.0  # No negative zero.
        label = np.sign(score) * (np.maximum(sums[:, 0], sums[:, 2]) > sums[:, 1])
        return pl.DataFrame({"score": score, "label": label.astype(np.int8)})

    def explain(self, batch: pl.DataFrame) -> list[list[tuple[str, float]]]:
        """How far a passage's score falls when a word is blanked out, strongest first."""
        read = features.read(batch, self._vocabulary)
        blank = self._vocabulary.categories.index_of(tokens.UNKNOWN)
        found = super().explain(batch)
        for row, end, length in zip(read.rows, read.lengths.cumsum(), read.lengths, strict=True):
            span = slice(end - length, end)
            words = np.tile(read.words[span], (length + 1, 1))
            np.fill_diagonal(words, blank)  # The last copy stays whole.
            marks, lengths = np.tile(read.marks[span], length + 1), np.full(length + 1, length)
            scores = _balance(self._network.probabilities(words.ravel(), marks, lengths))
            written = read.written.gather(read.positions[span])
            found[row] += [
                (word, round(float(effect), 4))
                for word, effect in zip(written, scores[-1] - scores[:-1], strict=True)
                if abs(effect) >= NOTICEABLE and not re.match(NOT_WORDING, word)
            ]
        return [sorted(words, key=lambda each: -abs(each[1])) for words in found]


def _balance(probabilities: NDArray[np.float64]) -> NDArray[np.float64]:
    return probabilities[:, 2] - probabilities[:, 0]


def load(settings: Settings) -> Scorer:
    return Tone((files(__name__) / "weights.npz").read_bytes())
