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
# What may stand between "Acme" and "revenue", or between "revenue" and "Acme".
OWNER_FIRST = re.compile(r"(?:['’]s?|:)?(?:\s+(?!(?:and|as|its|after|on)\b)[\w-]+){0,2}\s+")
OWNER_LAST = re.compile(r"\s+(?:of|at|for|from|in|on|into|against)\s+(?:the\s+)?")
# A company that only comments, as in "according to Acme" and "Acme analyst Ann Lee".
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
    clauses = list(split_clauses(_masked(text, spans)))
    starts = [clause.start for clause in clauses]
    subjects = [span for span in spans if span.concept.company and not _is_source(text, span)]
    lead = subjects[0].concept.company if subjects else None
    is_subject = set(subjects).__contains__

    found, topic, paragraph = [], lead, 0
    for number, group in groupby(spans, lambda span: bisect(starts, span.start) - 1):
        clause, inside = clauses[number], list(group)
        # Without a company, a clause goes on about the last, and a paragraph about the first.
        carried = topic if clause.paragraph == paragraph else lead
        topic = next((span.concept.company for span in filter(is_subject, inside)), carried)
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


def _masked(text: str, spans: Sequence[Span]) -> str:
    """The text with each span as one capitalised word, so that no clause ends inside one."""
    pieces, done = [], 0
    for start, end, _ in spans:
        pieces += text[done : start + 1], "x" * (end - start - 1)
        done = end
    return "".join([*pieces, text[done:]])


def _is_source(text: str, span: Span) -> bool:
    before = BEFORE_SOURCE.search(text, max(span.start - 20, 0), span.start)
    return bool(before or AFTER_SOURCE.match(text, span.end))


def _owners(text: str, spans: Sequence[Span], topic: str | None) -> list[str | None]:
    """A measure is of what it is attached to, be that a company or oil; or else of the topic."""
    owners: list[str | None] = []
    for at, (start, end, concept) in enumerate(spans):
        before, after = spans[at - 1] if at else None, spans[at + 1] if spans[at + 1 :] else None
        if concept.company or not concept.of_a_company:
            owners.append(concept.company)
        elif before and _is_attached(text, before, start):
            owners.append(owners[-1])
        elif after and after.concept.company and OWNER_LAST.fullmatch(text, end, after.start):
            owners.append(after.concept.company)
        else:
            owners.append(topic)
    return owners


def _is_attached(text: str, owner: Span, start: int) -> bool:
    if owner.concept.company:
        return bool(OWNER_FIRST.fullmatch(text, owner.end, start))
    return text[owner.end : start].isspace()
