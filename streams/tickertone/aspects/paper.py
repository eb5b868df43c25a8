"""The paper's method: SentiWordNet's scores of the words near each occurrence of a feature."""

from bisect import bisect, bisect_left
from collections.abc import Sequence
from operator import attrgetter

import numpy as np
from numpy.typing import NDArray

from tickertone.aspects.annotation import Occurrence
from tickertone.aspects.questions import Question
from tickertone.aspects.results import Answer, Aspect, Verdict, weights_of
from tickertone.aspects.sentiwordnet import Reader, Sentence
from tickertone.settings.aspects import AspectSettings

Ints = NDArray[np.int64]
SIGNS = np.array([1, -1, 0])
MAX_WORDS = 40
START, END = attrgetter("start"), attrgetter("end")


class Windows:
    """One text, analysed once, from which any window around any occurrence can be taken."""

    def __init__(self, sentences: Sequence[Sentence]) -> None:
        self._sentences = sentences
        self._words = [word for sentence in sentences for word in sentence.words]
        self._firsts = np.cumsum([0, *(len(each.words) for each in sentences)]).tolist()
        self._sums = np.cumsum([(0, 0, 0), *(word.scores for word in self._words)], axis=0)

    def scores(self, occurrence: Occurrence, window: str) -> Ints:
        """The positive, negative and neutral sums of the window's words."""
        first, start, end, last = self._sums[self._bounds(occurrence, window)]
        sums: Ints = start - first + last - end
        return sums

    def lemmas(self, occurrence: Occurrence, window: str) -> str:
        first, start, end, last = self._bounds(occurrence, window)
        first, last = max(first, start - MAX_WORDS), min(last, end + MAX_WORDS)
        return " ".join(word.lemma for word in self._words[first:start] + self._words[end:last])

    def _bounds(self, occurrence: Occurrence, window: str) -> list[int]:
        """The window is the words from first to start and from end to last, in one sentence."""
        sentence = bisect(self._sentences, occurrence.start, key=START) - 1
        first, last = self._firsts[sentence : sentence + 2]
        start = bisect(self._words, occurrence.start, first, last, key=END)
        end = bisect_left(self._words, occurrence.end, start, last, key=START)
        side, _, size = window.partition("-")
        if size:
            first = start if side == "after" else max(first, start - int(size))
            last = end if side == "before" else min(last, end + int(size))
        return [first, start, end, last]

    def by_third(self, question: Question, feature: Sequence[Occurrence], window: str) -> Ints:
        """A feature's three scores in each third of the text, before any weight."""
        sums = np.zeros((3, 3), np.int64)
        for each in feature:
            sums[question.third(each)] += self.scores(each, window)
        return sums


class Paper:
    version = "1"

    def __init__(self, settings: AspectSettings) -> None:
        self._reader, self._settings = Reader(), settings

    def answer(self, questions: Sequence[Question]) -> list[Answer]:
        texts = {question.text for question in questions}
        windows = {text: Windows(self._reader.read(text)) for text in texts}
        return [self._answer(question, windows[question.text]) for question in questions]

    def explain(self, questions: Sequence[Question]) -> list[list[tuple[str, float]]]:
        """Return the window of each aspect that agrees with the verdict, with its score."""
        return [
            [
                (each.words, each.verdict.score)
                for each in aspects
                if each.verdict.label * verdict.label > 0
            ]
            for verdict, aspects in self.answer(questions)
        ]

    def _answer(self, question: Question, windows: Windows) -> Answer:
        method, window = self._settings.method, self._settings.window

        def scores(feature: Sequence[Occurrence]) -> Ints:
            thirds = windows.by_third(question, feature, window)
            return weigh(thirds, self._settings.weights, method)

        aspects = []
        for feature in question.features():
            strongest = max(feature, key=lambda each: abs(windows.scores(each, window) @ SIGNS))
            words = windows.lemmas(strongest, window)
            aspects.append(Aspect(feature, _verdict(scores(feature)), words))
        parts = (contribution(scores(feature)) for feature in deciding_features(question))
        return Answer(_verdict(sum(parts, np.zeros(3, np.int64))), aspects)


def deciding_features(question: Question) -> list[list[Occurrence]]:
    """All of a document's; for a target, one: itself, with its products and people."""
    if question.tag is None:
        return question.features()
    return [[each for each in question.occurrences if each.concept.company]]


def weigh(thirds: Ints, weights: str, method: str) -> Ints:
    """Add up the thirds, the last axis but one. `paper-polar` leaves the neutral score out."""
    scores: Ints = np.array(weights_of(weights)) @ thirds * [1, 1, method == "paper"]
    return scores


def contribution(scores: Ints) -> Ints:
    """What a feature gives its document: the score that exceeds both others, if one does."""
    return np.where(scores > np.sort(scores)[..., 1:2], scores, 0)


def label(scores: Ints) -> Ints:
    """
    >>> label(np.array([[3, 1, 2], [1, 3, 2], [2, 1, 3], [3, 3, 0]])).tolist()
    [1, -1, 0, 0]
    """
    signs: Ints = (contribution(scores) > 0) @ SIGNS
    return signs


def _verdict(scores: Ints) -> Verdict:
    return Verdict(round(int(scores @ SIGNS) / (int(scores.sum()) or 1), 4), int(label(scores)))
