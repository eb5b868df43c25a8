"""The paper's experiment: every weighting of the thirds with every window."""

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby, product
from typing import NamedTuple

import numpy as np
import polars as pl

from tickertone.aspects.paper import Ints, Windows, contribution, deciding_features, label, weigh
from tickertone.aspects.questions import Question
from tickertone.aspects.results import WEIGHTS
from tickertone.aspects.sentiwordnet import Reader
from tickertone.scorers.evaluation import compare
from tickertone.settings.aspects import WINDOWS

WEIGHTINGS = ["".join(letters) for letters in product(WEIGHTS, repeat=3)]


class Cell(NamedTuple):
    weights: str
    window: str
    accuracy: float
    precision: float
    recall: float
    f1: float


def run_grid(
    questions: Sequence[Question], truth: pl.Series, method: str, advance: Callable[[int], None]
) -> Iterator[Cell]:
    """`advance` counts the questions read, which is nearly all of the work."""
    rows, thirds = _analyse(questions, advance)
    for weights in WEIGHTINGS:
        documents = np.zeros((len(questions), len(WINDOWS), 3), np.int64)
        np.add.at(documents, rows, contribution(weigh(thirds, weights, method)))
        for window, labels in zip(WINDOWS, label(documents).T, strict=True):
            found = compare(method, truth, pl.Series(labels))
            yield Cell(weights, window, found.accuracy, found.precision, found.recall, found.f1)


def _analyse(questions: Sequence[Question], advance: Callable[[int], None]) -> tuple[Ints, Ints]:
    """For each feature, its question's number and its scores by window and third."""
    reader, rows, thirds = Reader(), [], []
    by_text = sorted(enumerate(questions), key=lambda pair: pair[1].text)
    for text, group in groupby(by_text, lambda pair: pair[1].text):
        windows = Windows(reader.read(text))
        for row, question in group:
            for feature in deciding_features(question):
                rows.append(row)
                thirds.append(np.array([windows.by_third(question, feature, w) for w in WINDOWS]))
            advance(1)
    return np.array(rows, np.int64), np.array(thirds, np.int64).reshape(-1, len(WINDOWS), 3, 3)
