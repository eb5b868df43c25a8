"""Measure a scorer against labels."""

import time
from dataclasses import dataclass, replace

import numpy as np
import polars as pl
from numpy.typing import NDArray
from sklearn.metrics import confusion_matrix, precision_recall_fscore_support

from tickertone.scorers.base import LABELS, Scorer
from tickertone.scorers.rows import Report

AT_ONCE = 10_000
BINS = 10
FAILED = 2  # Stands for a null label, which is never right.


@dataclass(frozen=True)
class ClassResult:
    precision: float
    recall: float
    f1: float
    rows: int


@dataclass(frozen=True)
class Evaluation:
    """Precision, recall and F1 are plain means over the labels that the rows have."""

    scorer: str
    accuracy: float
    precision: float
    recall: float
    f1: float
    failed: int
    per_second: float | None
    classes: dict[str, ClassResult]
    confusion: dict[str, dict[str, int]]
    """Counts by true label, then by the scorer's."""
    calibration_error: float | None = None


def evaluate_scorer(scorer: Scorer, rows: pl.DataFrame, report: Report) -> Evaluation:
    """`rows` is a scorer's batch with a `label` column."""
    started = time.perf_counter()
    results = pl.concat(map(scorer.score, rows.drop("label").iter_slices(AT_ONCE)))
    per_second = rows.height / (time.perf_counter() - started)
    if failed := results["label"].null_count():
        report(f"{scorer.name} gave no score for {failed:,} rows, which count as wrong")
    result = compare(scorer.name, rows["label"], results["label"], per_second)
    if (probabilities := scorer.probabilities(rows.drop("label"))) is None:
        return result
    return replace(result, calibration_error=calibration_error(rows["label"], probabilities))


def calibration_error(truth: pl.Series, probabilities: NDArray[np.float64]) -> float:
    """Measure the expected calibration error: how far confidence is from accuracy.

    Rows are binned by the probability of their likeliest label, and bins count by their size.

    >>> calibration_error(pl.Series([1, -1]), np.array([[0, 0.25, 0.75]] * 2))
    0.25
    """
    confidence, right = probabilities.max(1), probabilities.argmax(1) - 1 == truth.to_numpy()
    bins = (confidence * BINS).astype(int).clip(max=BINS - 1)
    return float(abs(np.bincount(bins, confidence - right)).sum() / len(truth))


def majority(truth: pl.Series) -> Evaluation:
    """What always guessing the commonest label achieves."""
    return compare("majority class", truth, pl.Series([truth.mode().max()] * len(truth)))


def compare(
    name: str, truth: pl.Series, predicted: pl.Series, per_second: float | None = None
) -> Evaluation:
    pairs = truth.to_numpy(), predicted.fill_null(FAILED).to_numpy()
    present = [sign for sign in LABELS if sign in truth]
    precision, recall, f1, counts = precision_recall_fscore_support(
        *pairs, labels=present, average=None, zero_division=0
    )
    table = dict(zip(LABELS, confusion_matrix(*pairs, labels=list(LABELS)).tolist(), strict=True))
    return Evaluation(
        scorer=name,
        accuracy=float((pairs[0] == pairs[1]).mean()),
        precision=float(precision.mean()),
        recall=float(recall.mean()),
        f1=float(f1.mean()),
        failed=predicted.null_count(),
        per_second=per_second,
        classes={
            LABELS[sign]: ClassResult(float(p), float(r), float(f), int(n))
            for sign, p, r, f, n in zip(present, precision, recall, f1, counts, strict=True)
        },
        confusion={
            LABELS[sign]: dict(zip(LABELS.values(), table[sign], strict=True)) for sign in present
        },
    )
