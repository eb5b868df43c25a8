"""Our own model: financial news and traders' talk, judged for one target at a time.

A target may be a measure, and then its direction is understood: "costs rose" is negative.
"""

from collections.abc import Iterator
from importlib.resources import files
from io import BytesIO

import numpy as np
import polars as pl
from numpy.typing import NDArray
from xxhash import xxh3_64_hexdigest

from tickertone.scorers.base import Scorer
from tickertone.scorers.tone.explanation import Explainer
from tickertone.scorers.tone.features import Passages, Reader
from tickertone.scorers.tone.network import Network, softmax
from tickertone.settings import Settings

CHARACTERS = 600_000
"""About how much text is read at a time, which bounds the memory that a batch needs."""


class Tone(Scorer):
    name = "tone"
    targeted = True

    def __init__(self, weights: bytes) -> None:
        arrays = np.load(BytesIO(weights), allow_pickle=False)
        self.version = f"2-{xxh3_64_hexdigest(weights)[:8]}"
        self._reader = Reader(arrays["vocabulary"].tobytes().decode().split("\n"))
        self._network = Network(arrays)

    def probabilities(self, batch: pl.DataFrame) -> NDArray[np.float64]:
        """A row's probabilities are the mean over its passages. One with no words is neutral."""
        parts = [self._judge(self._reader.read(part), part.height) for part in _parts(batch)]
        return np.concatenate(parts)

    def score(self, batch: pl.DataFrame) -> pl.DataFrame:
        """The score is P(positive) - P(negative), and the label the likeliest of the three."""
        score, label = _verdicts(self.probabilities(batch))
        return pl.DataFrame({"score": score, "label": label})

    def explain(self, batch: pl.DataFrame) -> list[list[tuple[str, float]]]:
        """Share each score among the phrases that carry it. A neutral row has none."""
        explainer, found = Explainer(self._reader.vocabulary, self._network), []
        for part in _parts(batch):
            read = self._reader.read(part)
            score, label = _verdicts(self._judge(read, part.height))
            found += explainer.explain(read, score * abs(label))
        return found

    def _judge(self, read: Passages, height: int) -> NDArray[np.float64]:
        each = softmax(self._network.logits(read.starts, read.lengths, read.words, read.marks))
        sums = np.column_stack([np.bincount(read.rows, column, height) for column in each.T])
        passages = np.bincount(read.rows, minlength=height)[:, None]
        return np.where(passages, sums / passages.clip(1), [0, 1, 0])


def _parts(batch: pl.DataFrame) -> Iterator[pl.DataFrame]:
    sizes = batch["tagged"].str.len_bytes().fill_null(0).to_numpy().cumsum()
    ends = [*np.flatnonzero(np.diff(sizes // CHARACTERS)) + 1, batch.height]
    for start, end in zip([0, *ends], ends, strict=False):
        yield batch[start:end]


def _verdicts(probabilities: NDArray[np.float64]) -> tuple[NDArray[np.float64], NDArray[np.int8]]:
    negative, neutral, positive = probabilities.T
    score = (positive - negative).round(4) + 0.0  # No negative zero.
    return score, (np.sign(score) * (np.maximum(negative, positive) > neutral)).astype(np.int8)


def load(settings: Settings) -> Scorer:
    return Tone((files(__name__) / "weights.npz").read_bytes())
