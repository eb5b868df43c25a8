"""A batch as the network reads it: passages of words, marked by how they stand to the target."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tickertone.scorers.tone.characters import Flags, Ints
from tickertone.scorers.tone.tokens import (
    COMPANY,
    GREATER,
    KINDS,
    LESSER,
    NUMBERS,
    SENTENCE_ENDS,
    SHAPES,
    Tokens,
    tokenize,
)
from tickertone.scorers.tone.vocabulary import Vocabulary, checksums

PASSAGE = 64
"""A long text is cut at the first sentence to start in each stretch of this many tokens."""
REACH = 20
"""A token's position is its distance from the target, up to this far, plus this."""
NO_TARGET = 2 * REACH + 1
CLAUSE_BREAKS = (",", ";", ":", "<dash>", "but", "while", "whereas", "although", "than", "as")
SCOPES = 8
"""Whether a sentence end, a clause break or another company lies between token and target."""
HEAD_NOUN = re.compile(r"\b(\w+)(?: (?:of|per|for|on) |\W*$)")
AMOUNT = re.compile(r"[0-9]*\.?[0-9]+")


@dataclass(frozen=True)
class Passages:
    """Passages laid end to end. `rows`, `starts` and `lengths` are per passage."""

    rows: Ints
    starts: Ints
    lengths: Ints
    words: Ints
    marks: Ints
    """A token's position, scope and shape, and whether its target is a phrase, in one number."""
    tokens: Tokens


class Reader:
    def __init__(self, words: Sequence[str]) -> None:
        self.vocabulary = vocabulary = Vocabulary(words)
        self._company = vocabulary.ids[COMPANY]
        self._is_number = vocabulary.flags(NUMBERS)
        self._is_end = vocabulary.flags(SENTENCE_ENDS)
        self._is_break = vocabulary.flags(CLAUSE_BREAKS)

    def read(self, batch: pl.DataFrame) -> Passages:
        """Find the passages that name each row's target, or all of a row's if none does."""
        tokens = tokenize(batch["tagged"].fill_null(""))
        words, counts = self.vocabulary.encode(tokens), tokens.counts
        rows = np.arange(batch.height).repeat(counts)
        ends, companies = self._is_end[words], words == self._company

        tags = checksums("$" + batch["tag"].fill_null(""))
        named = np.flatnonzero(companies)
        targets = named[tokens.checksums[named] == tags[rows[named]]]
        companies[targets] = False

        starts = _passage_starts(counts, ends)
        lengths = np.diff(starts, append=len(words))
        passages = np.arange(len(starts)).repeat(lengths)
        marks = tokens.shapes.astype(np.int64)
        _compare(np.flatnonzero(self._is_number[words]), tokens, passages, marks)
        marks += SHAPES * _positions(targets, passages, [ends, self._is_break[words], companies])
        phrases = batch["tag"].eq_missing("TARGET").to_numpy()
        marks = 2 * marks + phrases[rows]
        words[targets] = self._target_words(batch["target"], phrases)[rows[targets]]

        wanted = np.bincount(rows[targets], minlength=batch.height)[rows[starts]] == 0
        wanted[passages[targets]] = True
        return Passages(rows[starts[wanted]], starts[wanted], lengths[wanted], words, marks, tokens)

    def _target_words(self, targets: pl.Series, phrases: Flags) -> Ints:
        """A target that is no ticker keeps its head noun: rising costs are not rising sales."""
        words = np.full(len(targets), self._company)
        rows = np.flatnonzero(phrases)
        for row, target in zip(rows, targets.gather(rows).to_list(), strict=True):
            head = HEAD_NOUN.search((target or "").lower())
            words[row] = self.vocabulary.ids.get(head[1] if head else "", 0)
        return words


def _passage_starts(counts: Ints, ends: Flags) -> Ints:
    offsets = np.arange(len(ends)) - (counts.cumsum() - counts).repeat(counts)
    sentences = np.flatnonzero(np.roll(ends, 1) | (offsets & (2 * PASSAGE - 1) == 0))
    stretches = sentences - offsets[sentences] % PASSAGE
    starts: Ints = sentences[np.diff(stretches, prepend=-1) > 0]
    return starts


def _positions(targets: Ints, passages: Ints, barriers: list[Flags]) -> Ints:
    """Return each token's position and scope, relative to the nearest mention of the target."""
    if not len(targets):
        return np.full(len(passages), NO_TARGET * SCOPES)
    left, right = targets[:-1], targets[1:]
    handovers = np.where(
        passages[left] == passages[right],
        (left + right) // 2 + 1,
        passages.searchsorted(passages[right]),
    )
    nearest = targets.repeat(np.diff(handovers, prepend=0, append=len(passages)))
    positions = (np.arange(len(passages)) - nearest).clip(-REACH, REACH) + REACH
    for barrier in barriers:
        passed = barrier.cumsum()
        positions = 2 * positions + (passed != passed[nearest])
    return np.where(passages == passages[nearest], positions, NO_TARGET * SCOPES)


def _compare(numbers: Ints, tokens: Tokens, passages: Ints, shapes: Ints) -> None:
    """Mark a number that closely follows another of its kind, as in "to $50 from $40"."""
    before, after = numbers[:-1], numbers[1:]
    paired = (after - before <= 8) & (passages[before] == passages[after])
    paired &= tokens.kinds[before] == tokens.kinds[after]
    before, after = before[paired], after[paired]
    rises = _sizes(tokens, after) - _sizes(tokens, before)
    rises[tokens.kinds[after] == KINDS.index("<minus>")] *= -1
    shapes[after[rises > 0]] = GREATER
    shapes[after[rises < 0]] = LESSER


def _sizes(tokens: Tokens, numbers: Ints) -> NDArray[np.float64]:
    """Read number tokens without their signs. Digits past the 30th are ignored."""
    texts = (each.replace(",", "")[:30] for each in tokens.written(numbers))
    return np.array([float(AMOUNT.findall(text)[0]) for text in texts])
