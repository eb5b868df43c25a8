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
from tickertone.scorers.tone import tokens
from tickertone.scorers.tone.features import Ints, Passages, Reader
from tickertone.scorers.tone.network import Network
from tickertone.settings import Settings

NOT_WORDING = rf"{NOT_WORDS}|[¶….,;:&|—–-]+$"
NOTICEABLE = 0.05
"""The least change in a score that `explain` reports."""


class Tone(Scorer):
    name = "tone"
    targeted = True

    def __init__(self, weights: bytes) -> None:
        arrays = np.load(BytesIO(weights), allow_pickle=False)
        self.version = f"1-{xxh3_64_hexdigest(weights)[:8]}"
        self._reader = Reader(arrays["vocabulary"].tobytes().decode().split("\n"))
        self._network = Network(arrays)

    def score(self, batch: pl.DataFrame) -> pl.DataFrame:
        """The score is P(positive) - P(negative), and the label the likeliest of the three."""
        read = self._reader.read(batch)
        each = self._network.probabilities(read)
        sums = np.zeros((batch.height, 3))
        np.add.at(sums, read.rows, each)
        passages = np.bincount(read.rows, minlength=batch.height).clip(1)
        score = (_balance(sums) / passages).round(4) + 0.0  # No negative zero.
        label = np.sign(score) * (np.maximum(sums[:, 0], sums[:, 2]) > sums[:, 1])
        return pl.DataFrame({"score": score, "label": label.astype(np.int8)})

    def explain(self, batch: pl.DataFrame) -> list[list[tuple[str, float]]]:
        """How far a passage's score falls when a word is blanked out, strongest first."""
        read = self._reader.read(batch)
        written = [
            token
            for text in batch["tagged"].drop_nulls()
            for chunk in tokens.chunks(text)
            for token, _ in tokens.tokens(chunk)
        ]
        found = super().explain(batch)
        for row, start, length in zip(read.rows, read.starts, read.lengths, strict=True):
            span = slice(start, start + length)
            effects = self._effects(read.words[span], read.marks[span])
            found[row] += [
                (token, round(effect, 4))
                for token, effect in zip(written[span], effects, strict=True)
                if abs(effect) >= NOTICEABLE and not re.match(NOT_WORDING, token)
            ]
        return [sorted(words, key=lambda each: -abs(each[1])) for words in found]

    def _effects(self, words: Ints, marks: Ints) -> list[float]:
        copies = np.arange(len(words) + 1)
        blanked = np.tile(words, (len(copies), 1))
        np.fill_diagonal(blanked, self._reader.unknown)  # The last copy stays whole.
        lengths = np.full(len(copies), len(words))
        read = Passages(copies, copies * lengths, lengths, blanked, np.tile(marks, len(copies)))
        scores = _balance(self._network.probabilities(read))
        return [float(scores[-1] - score) for score in scores[:-1]]


def _balance(probabilities: NDArray[np.float64]) -> NDArray[np.float64]:
    return probabilities[:, 2] - probabilities[:, 0]


def load(settings: Settings) -> Scorer:
    return Tone((files(__name__) / "weights.npz").read_bytes())
