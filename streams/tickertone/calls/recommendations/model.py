"""A saved model is JSON: its training rows and how to fit them. Loading one runs no code."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal

import msgspec

from tickertone.calls.recommendations.classifiers import CLASSIFIERS, fit_predict
from tickertone.calls.recommendations.examples import Example, Features
from tickertone.calls.recommendations.grades import CLASSES
from tickertone.errors import TickertoneError


class Model(msgspec.Struct, frozen=True):
    classifier: str
    features: Literal["argumentation", "baseline"]
    tones: str
    tones_version: str
    examples: Annotated[list[Example], msgspec.Meta(min_length=1)]

    def __post_init__(self) -> None:
        if self.classifier not in CLASSIFIERS:
            raise ValueError(f"unknown classifier {self.classifier!r}")

    def predict(self, calls: Sequence[Features]) -> list[str]:
        ranks = fit_predict(self.classifier, self.features, self.examples, calls)
        return [CLASSES[rank] for rank in ranks]

    def save(self, path: Path) -> None:
        path.write_bytes(msgspec.json.encode(self))

    @classmethod
    def load(cls, path: Path) -> Model:
        try:
            return msgspec.json.decode(path.read_bytes(), type=cls)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            raise TickertoneError(f"{path} is not a model from recommend train: {error}") from error
