"""What classifiers share: the names of classes, and scores from their probabilities."""

from collections.abc import Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tickertone.scorers.base import LABELS

SIGNS = {
    **dict.fromkeys(("positive", "pos", "bullish", "very positive"), 1),
    **dict.fromkeys(("neutral", "neu"), 0),
    **dict.fromkeys(("negative", "neg", "bearish", "very negative"), -1),
}


def normalised(rows: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.asarray(rows / rows.sum(axis=1, keepdims=True))


def softmax(logits: NDArray[np.float64]) -> NDArray[np.float64]:
    return normalised(np.exp(logits - logits.max(axis=1, keepdims=True)))


def from_probabilities(probabilities: NDArray[np.float64], signs: Sequence[int]) -> pl.DataFrame:
    """Score positive minus negative, and label with the likeliest. `signs` labels the columns.

    >>> from_probabilities(np.array([[0.25, 0.75]]), [1, -1]).row(0)
    (-0.5, -1, '{"positive":0.25,"neutral":0.0,"negative":0.75}')
    """
    order = np.array(list(LABELS), np.int8)
    merged = np.stack([probabilities[:, np.equal(signs, sign)].sum(axis=1) for sign in order], 1)
    return pl.DataFrame(merged, list(LABELS.values()), orient="row").select(
        score=pl.col("positive") - pl.col("negative"),
        label=pl.Series(order[merged.argmax(axis=1)]),
        detail=pl.struct(pl.all().round(4)).struct.json_encode(),
    )
