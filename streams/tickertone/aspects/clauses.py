"""Cut a text into the clauses in which aspects are judged."""

import re
from collections.abc import Iterator
from typing import NamedTuple

MAX_CHARACTERS = 400
ABBREVIATIONS = "[A-Z] Inc Corp Co Ltd Mr Mrs Ms Dr St No Rs vs est Jan Feb Aug Sept Oct Nov Dec"
UNFINISHED = "the a an of in on at to by for from with and that as its"
NOT_ABBREVIATED = "".join(rf"(?<!\b{word}\.)" for word in ABBREVIATIONS.split())
NOT_WRAPPED = "".join(rf"(?<! {word}\n)" for word in UNFINISHED.split()) + r"(?<!,\n)(?![a-z0-9])"

BREAK = re.compile(
    rf"""(?P<line>\n(?:[ \r]*\n|{NOT_WRAPPED}))"""
    rf"""|\.{NOT_ABBREVIATED}["'”’)]?(?=\s+[^\sa-z])"""
    r"""|[!?;]["'”’)]?(?=\s)"""
    r"""|,\s(?=yet\s)|\s(?=(?:but|while|whereas|although|though|even as)\s)"""
)
PIECE = re.compile(rf"(?s)\S.{{0,{MAX_CHARACTERS}}}(?<=\S)(?!\S)|\S{{1,{MAX_CHARACTERS}}}")


class Clause(NamedTuple):
    start: int
    end: int
    paragraph: int


def split_clauses(text: str) -> Iterator[Clause]:
    """Sentences, cut again where they turn, and wherever they run on for too long.

    >>> text = "Acme Inc. Chief Executive left. Sales rose but debt grew"
    >>> [text[start:end] for start, end, _ in split_clauses(text)]
    ['Acme Inc. Chief Executive left.', 'Sales rose', 'but debt grew']
    """
    start = paragraph = 0
    ends = [(found.end(), bool(found["line"])) for found in BREAK.finditer(text)]
    for end, ends_line in [*ends, (len(text), True)]:
        for piece in PIECE.finditer(text, start, end):
            yield Clause(*piece.span(), paragraph)
        start, paragraph = end, paragraph + ends_line
