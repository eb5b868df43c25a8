"""Find the ontology's labels in a text."""

import re
from collections.abc import Iterable, Iterator
from itertools import accumulate, compress, count
from typing import NamedTuple

from tickertone.aspects.ontology import Concept
from tickertone.scorers.base import NOT_WORDS

# Spaces and hyphens only separate: "write-down" is "write down". So does a line that wraps.
TOKEN = re.compile(rf"((?=[^ ])(?:{NOT_WORDS}|\w+|[^\w\s-]|\n(?![a-z])))")


class Span(NamedTuple):
    start: int
    end: int
    concept: Concept


class Term(NamedTuple):
    concept: Concept
    proper: bool


class Terms:
    """A label with a capital needs one in the text (Fed, not fed). Others match plurals too."""

    def __init__(self, labels: Iterable[tuple[str, Concept]]) -> None:
        self._terms: dict[tuple[str, ...], Term] = {}
        plurals = {}
        for label, concept in labels:
            if words := _key(_split(label)):
                proper = label != label.lower()
                self._terms[words] = Term(concept, proper)
                if not proper:
                    plurals[*words[:-1], _plural(words[-1])] = Term(concept, proper)
        self._terms = plurals | self._terms
        self._longest = {words[0]: len(words) for words in sorted(self._terms, key=len)}

    def named(self, phrase: str) -> Concept | None:
        """The concept that has exactly this label, in any letter case."""
        found = self._terms.get(_key(_split(phrase)))
        return found.concept if found else None

    def find(self, text: str) -> Iterator[Span]:
        """The longest label that starts at each word. They may overlap."""
        pieces = _split(text)
        words, ends = _key(pieces), list(accumulate(map(len, pieces)))
        for at in compress(count(), map(self._longest.get, words)):
            for end in range(min(at + self._longest[words[at]], len(words)), at, -1):
                if found := self._terms.get(words[at:end]):
                    span = Span(ends[2 * at], ends[2 * end - 1], found.concept)
                    if not (found.proper and text[span.start : span.end].islower()):
                        yield span
                        break


def _split(text: str) -> list[str]:
    """Gaps and tokens by turns."""
    return TOKEN.split(text.replace("’", "'"))


def _key(pieces: list[str]) -> tuple[str, ...]:
    return tuple(map(str.lower, pieces[1::2]))


def _plural(word: str) -> str:
    """
    >>> _plural("penalty"), _plural("delay"), _plural("loss")
    ('penalties', 'delays', 'losses')
    """
    if re.search("[^aeiou]y$", word):
        return f"{word[:-1]}ies"
    return f"{word}es" if word.endswith(("s", "x", "ch", "sh")) else f"{word}s"
