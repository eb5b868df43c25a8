"""Find the ontology's labels in a text."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from tickertone.aspects.ontology import Concept
from tickertone.scorers.base import NOT_WORDS

# Spaces and hyphens only separate: "write-down" is "write down".
TOKEN = re.compile(rf"{NOT_WORDS}|\w+|\n\s*\n|[^\w\s-]")


class Span(NamedTuple):
    start: int
    end: int
    concept: Concept


class Terms:
    """A label with a capital needs one in the text (Fed, not fed). Others match plurals too."""

    def __init__(self, labels: Iterable[tuple[str, Concept]]) -> None:
        self._terms: dict[tuple[str, ...], tuple[Concept, bool]] = {}
        plurals = {}
        for label, concept in labels:
            if words := _key(TOKEN.findall(label)):
                proper = label != label.lower()
                self._terms[words] = concept, proper
                if not proper:
                    plurals[*words[:-1], _plural(words[-1])] = concept, proper
        self._terms = plurals | self._terms
        self._longest = {words[0]: len(words) for words in sorted(self._terms, key=len)}

    def named(self, phrase: str) -> Concept | None:
        """The concept that has exactly this label, in any letter case."""
        return self._terms.get(_key(TOKEN.findall(phrase)), (None,))[0]

    def find(self, text: str) -> Iterator[Span]:
        """The longest label that starts at each word. They may overlap."""
        tokens = list(TOKEN.finditer(text))
        words = _key(token[0] for token in tokens)
        for at, word in enumerate(words):
            if word not in self._longest:
                continue
            for end in range(min(at + self._longest[word], len(words)), at, -1):
                if words[at:end] in self._terms:
                    concept, proper = self._terms[words[at:end]]
                    span = Span(tokens[at].start(), tokens[end - 1].end(), concept)
                    if not (proper and text[span.start : span.end].islower()):
                        yield span
                        break


def _key(tokens: Iterable[str]) -> tuple[str, ...]:
    return tuple(["'" if token == "’" else token.lower() for token in tokens])


def _plural(word: str) -> str:
    """
    >>> _plural("penalty"), _plural("delay"), _plural("loss")
    ('penalties', 'delays', 'losses')
    """
    if re.search("[^aeiou]y$", word):
        return f"{word[:-1]}ies"
    return f"{word}es" if word.endswith(("s", "x", "ch", "sh")) else f"{word}s"
