"""A batch as the network reads it: passages of words, marked by how they stand to the target."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tickertone.scorers.tone import tokens
from tickertone.scorers.tone.vocabulary import GREATER, LESSER, SHAPES, Vocabulary, checksum

Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]

PASSAGE = 64
"""A long text is cut at the first sentence to start in each stretch of this many tokens."""
REACH = 20
"""A token's place is its distance from the target, up to this far, plus this."""
NO_TARGET = 2 * REACH + 1
CLAUSE_BREAKS = (",", ";", ":", "<dash>", "but", "while", "whereas", "although", "than", "as")
SCOPES = 8
"""Whether a sentence end, a clause break or another company lies between token and target."""
HEAD_NOUN = re.compile(r"\b(\w+)(?: (?:of|per|for|on) |\W*$)")


@dataclass(frozen=True)
class Passages:
    """Passages laid end to end. `rows`, `starts` and `lengths` are per passage."""

    rows: Ints
    starts: Ints
    lengths: Ints
    words: Ints
    marks: Ints
    """A token's place, scope and shape, and whether its target is a phrase, in one number."""


class Reader:
    def __init__(self, words: Sequence[str]) -> None:
        self._vocabulary = vocabulary = Vocabulary(words)
        self.unknown, self._company = vocabulary.ids[tokens.UNKNOWN], vocabulary.ids[tokens.COMPANY]
        self._is_number = vocabulary.flags(tokens.NUMBERS)
        self._is_end = vocabulary.flags(tokens.SENTENCE_ENDS)
        self._is_break = vocabulary.flags(CLAUSE_BREAKS)

    def read(self, batch: pl.DataFrame) -> Passages:
        """The passages that name each row's target, or all of a row's passages if none does."""
        found, counts = self._vocabulary.encode(batch["tagged"].fill_null("").to_list())
        words, marks = found["word"].astype(np.int64), found["shape"].astype(np.int64)
        rows = np.arange(batch.height).repeat(counts)
        ends, companies = self._is_end[words], words == self._company

        tags = np.array([checksum(f"${tag or ''}") for tag in batch["tag"].to_list()])
        named = np.flatnonzero(companies)
        targets = named[found["value"][named] == tags[rows[named]]]
        companies[targets] = False

        starts = _passage_starts(counts, ends)
        lengths = np.diff(starts, append=len(words))
        passages = np.arange(len(starts)).repeat(lengths)
        _compare(np.flatnonzero(self._is_number[words]), found, passages, marks)
        marks += SHAPES * _standing(targets, passages, [ends, self._is_break[words], companies])
        phrases = batch["tag"].eq_missing("TARGET").to_numpy()
        marks = 2 * marks + phrases[rows]
        words[targets] = self._target_words(batch["target"], phrases)[rows[targets]]

        wanted = ~np.isin(rows[starts], rows[targets])
        wanted[passages[targets]] = True
        return Passages(rows[starts[wanted]], starts[wanted], lengths[wanted], words, marks)

    def _target_words(self, targets: pl.Series, phrases: Flags) -> Ints:
        """A target that is no ticker keeps its head noun: rising costs are not rising sales."""
        words = np.full(len(targets), self._company)
        rows = np.flatnonzero(phrases)
        for row, target in zip(rows, targets.gather(rows).to_list(), strict=True):
            head = HEAD_NOUN.search((target or "").lower())
            words[row] = self._vocabulary.ids.get(head[1] if head else "", self.unknown)
        return words


def _passage_starts(counts: Ints, ends: Flags) -> Ints:
    offsets = np.arange(len(ends)) - (counts.cumsum() - counts).repeat(counts)
    sentences = np.flatnonzero(np.roll(ends, 1) | (offsets & (2 * PASSAGE - 1) == 0))
    stretches = sentences - offsets[sentences] % PASSAGE
    starts: Ints = sentences[np.diff(stretches, prepend=-1) > 0]
    return starts


def _standing(targets: Ints, passages: Ints, barriers: list[Flags]) -> Ints:
    """Each token's place and scope, relative to the nearest mention of the target."""
    if not len(targets):
        return np.full(len(passages), NO_TARGET * SCOPES)
    left, right = targets[:-1], targets[1:]
    handovers = np.where(
        passages[left] == passages[right],
        (left + right) // 2 + 1,
        passages.searchsorted(passages[right]),
    )
    nearest = targets.repeat(np.diff(handovers, prepend=0, append=len(passages)))
    standing = (np.arange(len(passages)) - nearest).clip(-REACH, REACH) + REACH
    for barrier in barriers:
        passed = barrier.cumsum()
        standing = 2 * standing + (passed != passed[nearest])
    return np.where(passages == passages[nearest], standing, NO_TARGET * SCOPES)


def _compare(numbers: Ints, found: NDArray[np.void], passages: Ints, shapes: Ints) -> None:
    """Mark a number that closely follows another of its kind, as in "to $50 from $40"."""
    before, after = numbers[:-1], numbers[1:]
    paired = (after - before <= 8) & (passages[before] == passages[after])
    paired &= found["word"][before] == found["word"][after]
    shapes[after[paired & (found["value"][after] > found["value"][before])]] = GREATER
    shapes[after[paired & (found["value"][after] < found["value"][before])]] = LESSER
