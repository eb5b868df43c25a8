"""What a method answers."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, Protocol

from tickertone.aspects.annotation import Occurrence
from tickertone.aspects.questions import Question

WEIGHTS = {"H": 100, "M": 50, "L": 25}


class Verdict(NamedTuple):
    score: float
    label: int


class Aspect(NamedTuple):
    occurrences: Sequence[Occurrence]
    verdict: Verdict
    words: str
    """The words that did most to decide it."""


class Answer(NamedTuple):
    verdict: Verdict
    aspects: list[Aspect]


class Method(Protocol):
    version: str

    def answer(self, questions: Sequence[Question]) -> list[Answer]: ...

    def explain(self, questions: Sequence[Question]) -> list[list[tuple[str, float]]]:
        """Return the words that carry each verdict, and none for a neutral one."""


def weights_of(letters: Iterable[str]) -> list[int]:
    return [WEIGHTS[letter] for letter in letters]
