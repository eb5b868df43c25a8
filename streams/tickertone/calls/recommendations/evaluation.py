"""The paper's 80/20 split and five folds, with a majority class, macro-F1 and a split by time."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta
from statistics import fmean, pstdev

from sklearn.metrics import f1_score

from tickertone.calls.recommendations.classifiers import FEATURE_SETS, MAJORITY, SEED, fit_predict
from tickertone.calls.recommendations.examples import Example

FOLDS = 5
Split = tuple[list[Example], list[Example]]
Outcomes = list[tuple[int, int]]
"""Pairs of the true and the predicted class."""


@dataclass(frozen=True)
class Row:
    """Shares from 0 to 1. The time figures are None if no call is old enough to train on."""

    classifier: str
    features: str
    split_accuracy: float
    split_f1: float
    folds: list[float]
    cv_accuracy: float
    cv_interval: float
    """Two standard deviations of the folds, which is the paper's "confidence interval"."""
    cv_f1: float
    cv_classes: int
    """How many different classes it predicted. 1 means that it ignored the calls."""
    time_accuracy: float | None
    time_f1: float | None


def evaluate(examples: Sequence[Example], classifiers: Sequence[str], days: int) -> Iterator[Row]:
    """The majority class, then each classifier with each set of features, on the same splits."""
    shuffled = random.Random(SEED).sample(examples, len(examples))
    classes = sorted({each.rank for each in examples})
    splits = [_last_fifth(shuffled), by_time(examples, days), *stratified_folds(shuffled)]
    runs = [(name, features) for name in classifiers for features in FEATURE_SETS]
    for name, features in [(MAJORITY, FEATURE_SETS[0]), *runs]:
        held_out, later, *folds = (_outcomes(name, features, split) for split in splits)
        pooled = [pair for fold in folds for pair in fold]
        accuracies = [_accuracy(fold) for fold in folds]
        yield Row(
            classifier=name,
            features="none" if name == MAJORITY else features,
            split_accuracy=_accuracy(held_out),
            split_f1=_macro_f1(held_out, classes),
            folds=accuracies,
            cv_accuracy=fmean(accuracies),
            cv_interval=2 * pstdev(accuracies),
            cv_f1=_macro_f1(pooled, classes),
            cv_classes=len({predicted for _, predicted in pooled}),
            time_accuracy=_accuracy(later) if later else None,
            time_f1=_macro_f1(later, classes) if later else None,
        )


def by_time(examples: Sequence[Example], days: int) -> Split:
    """Test on the latest fifth. Train on calls whose ratings were all out before it began."""
    earlier, latest = _last_fifth(sorted(examples, key=lambda each: each.day))
    return [each for each in earlier if each.day + timedelta(days) < latest[0].day], latest


def stratified_folds(examples: Sequence[Example]) -> list[Split]:
    """Deal each class round the folds. Unlike scikit-learn's, this allows tiny classes."""
    dealt = sorted(examples, key=lambda each: each.rank)
    return [
        ([each for n, each in enumerate(dealt) if n % FOLDS != fold], dealt[fold::FOLDS])
        for fold in range(FOLDS)
    ]


def _last_fifth(examples: list[Example]) -> Split:
    cut = len(examples) * 4 // 5
    return examples[:cut], examples[cut:]


def _outcomes(classifier: str, features: str, split: Split) -> Outcomes:
    train, test = split
    if not train:
        return []
    predicted = fit_predict(classifier, features, train, [each.features for each in test])
    return list(zip((each.rank for each in test), predicted, strict=True))


def _accuracy(outcomes: Outcomes) -> float:
    return fmean(true == predicted for true, predicted in outcomes)


def _macro_f1(outcomes: Outcomes, classes: list[int]) -> float:
    true, predicted = zip(*outcomes, strict=True)
    return float(f1_score(true, predicted, labels=classes, average="macro", zero_division=0))
