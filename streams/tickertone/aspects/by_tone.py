"""The default method: `tone` judges each occurrence of an aspect in its clause."""

from collections.abc import Sequence

import polars as pl

from tickertone.aspects.annotation import Occurrence
from tickertone.aspects.companies import COMPANY, TARGET
from tickertone.aspects.questions import Question
from tickertone.aspects.results import Answer, Aspect, Verdict, weights_of
from tickertone.scorers.base import Scorer

BRIEF = 800
"""Up to this many characters, a text is one statement, which `tone` judges best whole."""
LEAN = 0.25
"""How far one side must lead the other, as a share of all the weight, to set the polarity."""
COLUMNS = dict.fromkeys(("text", "target", "tagged", "tag"), pl.String)

Row = tuple[str, str | None, str, str | None]


class ByTone:
    def __init__(self, tone: Scorer, weights: str) -> None:
        self.version = tone.version
        self._tone, self._weights = tone, weights_of(weights)

    def answer(self, questions: Sequence[Question]) -> list[Answer]:
        rows: list[Row] = []
        for question in questions:
            rows += [question[:4]] if _is_judged_whole(question) else []
            rows += [_in_context(question.text, each) for each in question.occurrences]
        scores = self._tone.score(pl.DataFrame(rows, COLUMNS, orient="row"))
        verdicts = map(Verdict._make, scores.select("score", "label").iter_rows())

        answers = []
        for question in questions:
            whole = next(verdicts) if _is_judged_whole(question) else None
            votes = {
                each.start: (self._weights[question.third(each)], next(verdicts))
                for each in question.occurrences
            }
            aspects = [
                _aspect(question.text, feature, [votes[each.start] for each in feature])
                for feature in question.features()
            ]
            answers.append(Answer(whole or combine(list(votes.values())), aspects))
        return answers


def combine(votes: Sequence[tuple[int, Verdict]]) -> Verdict:
    """The weighted mean score, and its sign if the labels lean that way too.

    >>> combine([(100, Verdict(-0.9, -1)), (50, Verdict(0.0, 0)), (50, Verdict(0.1, 0))])
    Verdict(score=-0.425, label=-1)
    """
    total = sum(weight for weight, _ in votes)
    # In whole numbers, because Python versions add floats differently.
    score = round(sum(weight * round(each.score * 10_000) for weight, each in votes) / total)
    sign = (score > 0) - (score < 0)
    lead = sign * sum(weight * each.label for weight, each in votes)
    return Verdict(score / 10_000, sign if lead >= LEAN * total else 0)


def _is_judged_whole(question: Question) -> bool:
    """A brief text is, unless it speaks of the target only through products or people."""
    owned = [each.concept.kind for each in question.occurrences if each.concept.company]
    indirect = question.tag and owned and COMPANY not in owned
    return not question.occurrences or (len(question.text) <= BRIEF and not indirect)


def _in_context(text: str, occurrence: Occurrence) -> Row:
    """The clause, with companies as cashtags and this occurrence as the target."""
    start, end, concept, _, clause, neighbours = occurrence
    tag = concept.company if concept.kind == COMPANY else TARGET
    pieces, done = [], clause.start
    for span in neighbours:
        if span.start == start:
            symbol = tag
        elif span.concept.kind == COMPANY and span.concept.company != TARGET:
            symbol = span.concept.company
        else:
            continue
        pieces += text[done : span.start], f"${symbol}"
        done = span.end
    tagged = "".join([*pieces, text[done : clause.end]])
    return text[clause.start : clause.end], concept.read_as or text[start:end], tagged, tag


def _aspect(text: str, feature: list[Occurrence], votes: list[tuple[int, Verdict]]) -> Aspect:
    verdict = combine(votes)
    support = [verdict.label * each.score or -abs(each.score) for _, each in votes]
    start, end, _ = feature[support.index(max(support))].clause
    return Aspect(feature, verdict, " ".join(text[start:end].split()))
