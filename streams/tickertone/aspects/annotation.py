"""A text's aspects: where each occurs, in which clause, and whose it is."""

import re
from bisect import bisect
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from tickertone.aspects.clauses import Clause, split_clauses
from tickertone.aspects.companies import COMPANY, TARGET, company_spans
from tickertone.aspects.ontology import Concept
from tickertone.aspects.terms import Span, Terms

IGNORED = "Ignored"
# What stands between a measure and its owner, surest first: "Acme's revenue", "revenue at Acme",
# "Acme reports higher revenue".
ATTACHED = re.compile(r"(?:['’]s?)?\s+")
OF = re.compile(r"\s+(?:of|at|for|from|in|on|into|against)\s+(?:the\s+)?")
NEAR = re.compile(r"(?:['’]s?|:)?(?:\s+(?!(?:and|as|its|after|on)\b)[\w-]+){0,2}\s+")
# A company that only comments, as in "according to Acme" and "an Acme analyst".
BEFORE_SOURCE = re.compile(r"(?i)(?:according to|(?:analyst|strategist|economist)s? (?:at|with)) $")
AFTER_SOURCE = re.compile(r"(?i)(?:['’]s)? (?:\w+ )?(?:analyst|strategist|economist)")


class Occurrence(NamedTuple):
    start: int
    end: int
    concept: Concept
    company: str | None
    clause: Clause
    neighbours: Sequence[Span]
    """Everything found in the clause, this included."""


def annotate(text: str, tagged: str, terms: Terms) -> list[Occurrence]:
    """In the order of the text. `tagged` is the watchlist's copy of it."""
    spans = list(_longest([*terms.find(text), *company_spans(text, tagged)]))
    clauses = list(split_clauses(text))
    starts = [clause.start for clause in clauses]
    subjects = {span.start: span.concept.company for span in spans if _is_subject(text, span)}
    lead = next(iter(subjects.values()), None)

    found, topic, paragraph = [], lead, 0
    for number, group in groupby(spans, lambda span: bisect(starts, span.start) - 1):
        clause, inside = clauses[number], list(group)
        # Without a company, a clause goes on about the last, and a paragraph about the first.
        carried = topic if clause.paragraph == paragraph else lead
        topic = next((subjects[span.start] for span in inside if span.start in subjects), carried)
        paragraph = clause.paragraph
        for span, company in zip(inside, _owners(text, inside, topic), strict=True):
            found.append(Occurrence(*span, company, clause, inside))
    return found


def _longest(spans: Iterable[Span]) -> Iterator[Span]:
    """Of spans that overlap, the first and longest; but a named target is never given up."""
    ranked = sorted(spans, key=lambda span: (span.start, -span.end, _rank(span.concept)))
    kept: list[Span] = []
    for span in ranked:
        if span.concept.company == TARGET:
            while kept and kept[-1].end > span.start:
                kept.pop()
        if not kept or span.start >= kept[-1].end:
            kept.append(span)
    return (span for span in kept if span.concept.kind != IGNORED)


def _rank(concept: Concept) -> tuple[bool, bool]:
    """For the same words: a company's product, then the company, then anything else."""
    return concept.company is None, concept.kind == COMPANY


def _is_subject(text: str, span: Span) -> bool:
    return bool(span.concept.company) and not (
        BEFORE_SOURCE.search(text, max(span.start - 20, 0), span.start)
        or AFTER_SOURCE.match(text, span.end)
    )


def _owners(text: str, spans: Sequence[Span], topic: str | None) -> list[str | None]:
    """A measure is of what it is attached to, be that a company or oil; or else of the topic."""
    owners: list[str | None] = []
    for before, span, after in zip([None, *spans], spans, [*spans[1:], None], strict=False):
        if span.concept.company or not span.concept.of_a_company:
            owners.append(span.concept.company)
        elif before and ATTACHED.fullmatch(text, before.end, span.start):
            owners.append(owners[-1])
        elif after and after.concept.company and OF.fullmatch(text, span.end, after.start):
            owners.append(after.concept.company)
        elif before and before.concept.company and NEAR.fullmatch(text, before.end, span.start):
            owners.append(before.concept.company)
        else:
            owners.append(topic)
    return owners
