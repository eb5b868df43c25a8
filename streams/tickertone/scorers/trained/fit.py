"""Fit a model to labelled rows."""

import numpy as np
import polars as pl
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits

from tickertone.errors import TickertoneError
from tickertone.scorers.trained.features import Preset, features
from tickertone.scorers.trained.model import Model, matrix

STUDY_FEATURES = 1000  # Of words, and as many of pairs.
MAX_FEATURES = 200_000
DECIMALS = 4
HELD_OUT = 0.2


def split(rows: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Rows to fit and rows to test on, the same every time. Copies of a text stay together."""
    texts = rows["text"].unique().sort()
    chosen = np.random.RandomState(0).permutation(len(texts))[: round(len(texts) * HELD_OUT)]
    tested = pl.col("text").is_in(texts.gather(chosen).implode())
    return rows.filter(~tested), rows.filter(tested)


def fit(rows: pl.DataFrame, preset: Preset) -> Model:
    """`rows` is a scorer's batch with a `label` column."""
    if rows["label"].n_unique() < 2:
        raise TickertoneError("training needs examples of at least two labels")
    stop_words = sorted(ENGLISH_STOP_WORDS) if preset == "study" else []
    found = features(rows, preset, stop_words)
    known = _choose(found, rows.height, preset)
    if known.is_empty():
        raise TickertoneError("the texts have no words to learn from")
    regression = (
        LogisticRegression(alpha=1 / 0.03, max_iter=1000)
        if preset == "study"
        else LogisticRegression(alpha=0.1, class_weight="balanced", max_iter=1000)
    )
    with threadpool_limits(1):  # Faster at this size, and the sums keep one order.
        regression.fit(matrix(found, rows.height, known, preset), rows["label"].to_numpy())
    weights, bias = regression.coef_, regression.intercept_
    if len(weights) == 1:  # Two classes come as one set of log odds.
        weights, bias = (np.concatenate([-each, each]) / 2 for each in (weights, bias))
    return Model(
        format=1,
        preset=preset,
        targeted=preset != "study" and rows["tag"].count() > 0,
        stop_words=stop_words,
        classes=regression.classes_.tolist(),
        bias=bias.round(DECIMALS).tolist(),
        features=known["feature"].to_list(),
        rarity=known["rarity"].to_list(),
        weights=weights.round(DECIMALS).tolist(),
    )


def _choose(found: pl.DataFrame, height: int, preset: Preset) -> pl.DataFrame:
    """The commonest features, by the number of texts that have them."""
    counts = found.group_by("feature").len().sort("len", "feature", descending=[True, False])
    if preset == "study":
        rank = pl.int_range(pl.len()).over(pl.col("feature").str.contains(" "))
        return counts.filter(rank < STUDY_FEATURES).select("feature", rarity=pl.lit(1.0))
    rarity = ((1 + height) / (1 + pl.col("len"))).log() + 1
    return counts.head(MAX_FEATURES).select("feature", rarity=rarity.round(DECIMALS))
