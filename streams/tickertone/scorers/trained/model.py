"""A trained model's file, which is plain JSON, and the scorer that reads it."""

from pathlib import Path
from typing import Any, Literal

import msgspec
import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_array
from xxhash import xxh3_64_hexdigest

from tickertone.errors import TickertoneError
from tickertone.scorers.base import Scorer
from tickertone.scorers.probabilities import from_probabilities, softmax
from tickertone.scorers.registry import BUILT_IN
from tickertone.scorers.trained.features import Preset, features

MAX_REASONS = 12


class Model(msgspec.Struct, forbid_unknown_fields=True):
    """A multinomial logistic regression. `weights` has a list for each class."""

    format: Literal[1]
    preset: Preset
    targeted: bool
    stop_words: list[str]
    classes: list[Literal[-1, 0, 1]]
    bias: list[float]
    features: list[str]
    rarity: list[float]
    weights: list[list[float]]

    def __post_init__(self) -> None:
        per_feature = {len(set(self.features)), len(self.features), len(self.rarity)}
        per_feature.update(map(len, self.weights))
        if len(per_feature) > 1 or not len(self.classes) == len(self.bias) == len(self.weights) > 1:
            raise ValueError("its lists differ in length")


def matrix(found: pl.DataFrame, height: int, known: pl.DataFrame, preset: Preset) -> Any:
    """A sparse row for each text. `known` has each `feature`, in order, and its `rarity`.

    The study's rows are booleans. Otherwise rare features weigh more, and rows have unit length.
    """
    cells = found.join(known.with_row_index("column"), on="feature").sort("row", "column")
    rows, columns, values = (cells[name].to_numpy() for name in ("row", "column", "rarity"))
    if preset != "study":
        values = values / np.sqrt(np.bincount(rows, values**2))[rows]
    indices = (rows.astype(np.int32), columns.astype(np.int32))
    return csr_array((values, indices), shape=(height, known.height))


class Trained(Scorer):
    def __init__(self, name: str, model: Model) -> None:
        self.name, self.model, self.targeted = name, model, model.targeted
        self.version = "1-" + xxh3_64_hexdigest(msgspec.json.encode(model))
        self.known = pl.DataFrame({"feature": model.features, "rarity": model.rarity})
        self.weights = np.ascontiguousarray(np.transpose(model.weights))

    def score(self, batch: pl.DataFrame) -> pl.DataFrame:
        return from_probabilities(self.probabilities(batch), (-1, 0, 1))

    def probabilities(self, batch: pl.DataFrame) -> NDArray[np.float64]:
        logits = self._matrix(batch) @ self.weights + self.model.bias
        return np.asarray(softmax(logits) @ np.equal.outer(self.model.classes, (-1, 0, 1)))

    def explain(self, batch: pl.DataFrame) -> list[list[tuple[str, float]]]:
        """The features that add most to the log odds of positive against negative."""
        moves = csr_array(self._matrix(batch).multiply(self.weights @ self.model.classes))
        reasons = []
        for row in moves:
            largest = sorted(zip(row.indices, row.data, strict=True), key=lambda m: -abs(m[1]))
            reasons.append(
                [(self.model.features[at], float(by)) for at, by in largest[:MAX_REASONS]]
            )
        return reasons

    def _matrix(self, batch: pl.DataFrame) -> Any:
        if not self.targeted:
            batch = batch.with_columns(tag=pl.lit(None, pl.String))
        found = features(batch, self.model.preset, self.model.stop_words)
        return matrix(found, batch.height, self.known, self.model.preset)


def load_file(path: Path) -> Scorer:
    """The scorer is named after the file."""
    try:
        return Trained(path.stem, msgspec.json.decode(path.read_bytes(), type=Model))
    except (msgspec.DecodeError, UnicodeError) as error:
        raise TickertoneError(f"{path} is not a model from tickertone train: {error}") from error


def check_destination(path: Path) -> None:
    """Refuse, before any training, a file that could not be used or that holds something else."""
    if path.stem in BUILT_IN:
        raise TickertoneError(f"{path.stem} is a built-in scorer: give the model another name")
    if not path.parent.is_dir():
        raise TickertoneError(f"{path.parent}: no such folder")
    if path.exists() and not (path.is_file() and path.stat().st_size == 0):
        try:
            load_file(path)
        except TickertoneError:
            raise TickertoneError(f"{path} is not a model, so it will not be replaced") from None


def save(model: Model, path: Path) -> None:
    """A model that is already there stays whole until the new one is."""
    partial = path.with_name(f".{path.name}.partial")
    partial.write_bytes(msgspec.json.encode(model))
    partial.replace(path)
