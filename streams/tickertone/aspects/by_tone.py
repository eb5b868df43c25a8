"""The default method: `tone` judges each occurrence of an aspect in its clause."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import polars as pl

from tickertone.aspects.annotation import Occurrence
from tickertone.aspects.companies import COMPANY, TARGET
from tickertone.aspects.questions import Question
from tickertone.aspects.results import Answer, Aspect, Verdict, weights_of
from tickertone.scorers.base import Scorer
from tickertone.scorers.tone.explanation import shares

BRIEF = 600
"""Up to this many characters, a text is one statement, which `tone` judges best whole."""
LEAN = 0.25
"""How far one side must lead the other, as a share of all the weight, to set the polarity."""
COLUMNS = dict.fromkeys(("text", "target", "tagged", "tag"), pl.String)

Row = tuple[str, str | None, str, str | None]


class Vote(NamedTuple):
    """What one occurrence says."""

    weight: int
    verdict: Verdict
    context: str


class ByTone:
    def __init__(self, tone: Scorer, weights: str) -> None:
        self.version = tone.version
        self._tone, self._weights = tone, weights_of(weights)

    def answer(self, questions: Sequence[Question]) -> list[Answer]:
        wholes = [question[:4] if _is_judged_whole(question) else None for question in questions]
        parts = [[_in_context(one, each) for each in one.occurrences] for one in questions]
        rows = list(dict.fromkeys(filter(None, chain(wholes, *parts))))
        verdicts = dict(zip(rows, self._judge(rows), strict=True))

        answers = []
        for question, whole, contexts in zip(questions, wholes, parts, strict=True):
            votes = {
                each.start: Vote(self._weights[question.third(each)], verdicts[row], row[0])
                for each, row in zip(question.occurrences, contexts, strict=True)
            }
            aspects = [
                _aspect(feature, [votes[each.start] for each in feature])
                for feature in question.features()
            ]
            verdict = verdicts[whole] if whole else combine(list(votes.values()))
            answers.append(Answer(verdict, aspects))
        return answers

    def explain(self, questions: Sequence[Question]) -> list[list[tuple[str, float]]]:
        """Share each verdict among the phrases that `tone` finds in the clauses that agree."""
        deciding = [self._deciding(question) for question in questions]
        rows = list(dict.fromkeys(chain(*deciding)))
        phrases = dict(zip(rows, self._tone.explain(_batch(rows)), strict=True))
        found = []
        for weights, (verdict, _) in zip(deciding, self.answer(questions), strict=True):
            support = defaultdict[str, float](float)
            for row, weight in weights.items():
                for phrase, by in phrases[row]:
                    if by * verdict.label > 0:
                        support[phrase] += weight * abs(by)
            found.append(shares(support, verdict.score))
        return found

    def _deciding(self, question: Question) -> Counter[Row]:
        """Return the rows from which a verdict is formed, with their weights."""
        if _is_judged_whole(question):
            return Counter([question[:4]])
        weights = Counter[Row]()
        for each in question.occurrences:
            weights[_in_context(question, each)] += self._weights[question.third(each)]
        return weights

    def _judge(self, rows: list[Row]) -> Iterator[Verdict]:
        return map(Verdict._make, self._tone.score(_batch(rows))["score", "label"].iter_rows())


def _batch(rows: list[Row]) -> pl.DataFrame:
    return pl.DataFrame(rows, COLUMNS, orient="row")


def combine(votes: Sequence[Vote]) -> Verdict:
    """The weighted mean score, and its sign if the labels lean that way too.

    >>> combine([Vote(50, Verdict(-0.9, -1), "Sales fell"), Vote(100, Verdict(0.0, 0), "Sales")])
    Verdict(score=-0.3, label=-1)
    """
    total = sum(vote.weight for vote in votes)
    # In whole numbers, because Python versions add floats differently.
    score = round(sum(weight * round(each.score * 10_000) for weight, each, _ in votes) / total)
    sign = (score > 0) - (score < 0)
    lead = sign * sum(weight * each.label for weight, each, _ in votes)
    return Verdict(score / 10_000, sign if lead >= LEAN * total else 0)


def _is_judged_whole(question: Question) -> bool:
    """A brief text is, unless it speaks of the target only through products or people."""
    unnamed = question.tag and f"${question.tag}" not in question.tagged
    indirect = unnamed and any(each.concept.company for each in question.occurrences)
    return not question.occurrences or (len(question.text) <= BRIEF and not indirect)


def _in_context(question: Question, occurrence: Occurrence) -> Row:
    """The clause, with companies as cashtags and this occurrence as the target."""
    start, end, concept, _, clause, neighbours = occurrence
    text = question.text
    if len(text) <= BRIEF and concept.company == TARGET:
        return question[:4]
    if len(text) <= BRIEF and concept.kind == COMPANY:
        return text, concept.name, question.tagged, concept.company
    symbols = {
        span.start: span.concept.company
        for span in neighbours
        if span.concept.kind == COMPANY and span.concept.company != TARGET
    }
    tag = symbols.setdefault(start, TARGET)
    pieces: list[str] = []
    done = clause.start
    for span in neighbours:
        if span.start in symbols:
            pieces += text[done : span.start], f"${symbols[span.start]}"
            done = span.end
    tagged = "".join([*pieces, text[done : clause.end]]).replace("\n", " ")
    return text[clause.start : clause.end], concept.read_as or text[start:end], tagged, tag


def _aspect(feature: list[Occurrence], votes: list[Vote]) -> Aspect:
    verdict = combine(votes)
    if feature[0].concept.is_setback and verdict.score < 0:  # However drily it is told.
        verdict = verdict._replace(label=-1)
    support = [verdict.label * each.score or -abs(each.score) for _, each, _ in votes]
    context = votes[support.index(max(support))].context
    return Aspect(feature, verdict, " ".join(context.split()))
