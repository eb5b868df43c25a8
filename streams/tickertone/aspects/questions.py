"""What a method is asked: a scorer's rows, each with the aspects of its target."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import polars as pl

from tickertone.aspects.annotation import Occurrence, annotate
from tickertone.aspects.companies import TARGET
from tickertone.aspects.ontology import Concept
from tickertone.aspects.terms import Terms


class Question(NamedTuple):
    """A row of a scorer's batch."""

    text: str
    target: str | None
    tagged: str
    tag: str | None
    occurrences: Sequence[Occurrence]
    """The target's own, or all of them if there is no target."""

    def third(self, occurrence: Occurrence) -> int:
        return 3 * occurrence.start // len(self.text)

    def features(self) -> list[list[Occurrence]]:
        """The occurrences of each aspect of each company, in order of first appearance."""
        groups: dict[tuple[str | None, str, str], list[Occurrence]] = {}
        for each in self.occurrences:
            groups.setdefault((each.company, *each.concept[:2]), []).append(each)
        return list(groups.values())


def ask(batch: pl.DataFrame, terms: Terms) -> list[Question]:
    """A text is searched once, however many targets it has."""
    search = cache(lambda text, tagged: annotate(text, tagged, terms))
    texts = pl.col("text", "tagged").fill_null("").str.replace_all("\0", "")
    rows = batch.with_columns(texts).select("text", "target", "tagged", "tag").iter_rows()
    questions = []
    for text, target, tagged, tag in rows:
        found = _of_target(search(text, tagged), tag)
        if tag == TARGET:
            known = terms.named(target)
            found = _as_concept(found, target, known)
            target = (known.read_as if known else None) or target
        questions.append(Question(text, target, tagged, tag, found))
    return questions


def _of_target(found: list[Occurrence], tag: str | None) -> list[Occurrence]:
    """If the text names no company, as when only its source does, its measures are the target's."""
    if tag is None:
        return found
    if any(each.company for each in found):
        return [each for each in found if each.company == tag]
    return [each._replace(company=tag) for each in found if each.concept.of_a_company]


def _as_concept(found: list[Occurrence], target: str, known: Concept | None) -> list[Occurrence]:
    """A target outside the watchlist is a concept of the ontology, or else may have measures."""
    concept = (known or Concept(target, "Thing"))._replace(company=TARGET)
    return [
        each._replace(concept=concept) if each.concept.company else each
        for each in found
        if each.concept.company or not known
    ]
