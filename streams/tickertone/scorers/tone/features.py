"""A batch as the network reads it: passages of (word, mark) pairs."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tickertone.scorers.tone import tokens

Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]

PASSAGE = 64
"""A long text is cut at the first sentence to start in each stretch of this many tokens."""

LOWER, CAPITAL, UPPER, GREATER, LESSER = range(SHAPES := 5)
REACH = 20
"""A token's place is its distance from the target, up to this far, plus this."""
NO_TARGET = 2 * REACH + 1
FAR = 4 * PASSAGE
"""More than the longest passage."""


@dataclass(frozen=True)
class Passages:
    """Passages laid end to end. `rows` and `lengths` are per passage, the rest per token."""

    rows: Ints
    lengths: Ints
    words: Ints
    marks: Ints
    """A token's shape and its place relative to the target."""
    positions: Ints
    """Where each token stands in `written`."""
    written: pl.Series


def read(batch: pl.DataFrame, vocabulary: pl.Enum) -> Passages:
    """The passages that name each row's target, or all of a row's passages if none does."""
    split = batch.select(tokens.split(pl.col("tagged").fill_null(""))).to_series()
    written = split.explode(empty_as_null=False)
    kinds = _describe(written.unique(), vocabulary)
    found = written.to_frame("token").join(kinds, on="token", how="left", maintain_order="left")
    positions = np.flatnonzero(found["counts"].to_numpy())
    rows = np.repeat(np.arange(batch.height), split.list.len().to_numpy())[positions]
    words, shapes, ends, company, amounts = (
        found[name].to_numpy()[positions] for name in ("word", "shape", "end", "company", "amount")
    )

    named = np.flatnonzero(company)
    is_target = written.gather(positions[named]) == ("$" + _tags(batch)).gather(rows[named])
    targets = named[is_target.to_numpy()]
    words[targets] = _target_words(batch, vocabulary)[rows[targets]]
    starts = _passage_starts(rows, ends)
    lengths = np.diff(starts, append=len(rows))
    passages = np.repeat(np.arange(len(starts)), lengths)
    _compare_numbers(shapes, amounts, words, passages)

    shapes[targets] = UPPER

    on_target = np.isin(np.arange(len(starts)), passages[targets])
    wanted = on_target | ~np.isin(rows[starts], rows[targets])
    keep = wanted[passages]
    marks = _places(targets, passages) * SHAPES + shapes
    return Passages(
        rows[starts][wanted], lengths[wanted], words[keep], marks[keep], positions[keep], written
    )


def _tags(batch: pl.DataFrame) -> pl.Series:
    return batch["tag"].fill_null("")


def _describe(distinct: pl.Series, vocabulary: pl.Enum) -> pl.DataFrame:
    token, word = pl.col("token"), pl.col("word")
    capitals = token.str.contains(r"^\p{Lu}").cast(pl.Int64) + token.str.contains(r"^\p{Lu}{2}")
    return (
        distinct.to_frame("token")
        .with_columns(word=tokens.word(token))
        .with_columns(
            word=_look_up(word, vocabulary, tokens.UNKNOWN),
            shape=capitals,
            counts=word != tokens.SKIPPED,
            end=word.is_in(tokens.SENTENCE_ENDS),
            company=word == tokens.COMPANY,
            amount=tokens.amount(token).fill_nan(None),
        )
    )


def _look_up(word: pl.Expr, vocabulary: pl.Enum, default: str) -> pl.Expr:
    return word.cast(vocabulary, strict=False).fill_null(default).to_physical().cast(pl.Int64)


def _target_words(batch: pl.DataFrame, vocabulary: pl.Enum) -> Ints:
    """A target that is no ticker keeps its head noun, since rising costs are not rising sales."""
    phrase = pl.when(pl.col("tag") == "TARGET").then("target").str.to_lowercase()
    head = phrase.str.extract(r"(\w+)(?: (?:of|per|for|on) |\W*$)")
    return batch.select(_look_up(head, vocabulary, tokens.COMPANY)).to_series().to_numpy()


def _passage_starts(rows: Ints, ends: Flags) -> Ints:
    offsets = np.arange(len(rows)) - np.searchsorted(rows, np.arange(rows.max(initial=0) + 1))[rows]
    sentences = np.flatnonzero(np.roll(ends, 1) | (offsets % (2 * PASSAGE) == 0))
    stretches = sentences - offsets[sentences] % PASSAGE
    return sentences[np.diff(stretches, prepend=-1) > 0]


def _places(targets: Ints, passages: Ints) -> Ints:
    """Each token's place relative to the nearest mention of the target in its passage."""
    if not len(targets):
        return np.full(len(passages), NO_TARGET)
    # Spread far apart, the passages are out of one another's reach.
    line = np.arange(len(passages)) + passages * FAR * 2
    halfway = np.searchsorted(line, (line[targets[:-1]] + line[targets[1:]]) // 2, side="right")
    distance = line - np.repeat(line[targets], np.diff(halfway, prepend=0, append=len(line)))
    return np.where(abs(distance) < FAR, distance.clip(-REACH, REACH) + REACH, NO_TARGET)


def _compare_numbers(
    shapes: Ints, amounts: NDArray[np.float64], words: Ints, passages: Ints
) -> None:
    """Mark a number that closely follows another of its kind, as in "to $50 from $40"."""
    numbers = np.flatnonzero(~np.isnan(amounts))
    before, after = numbers[:-1], numbers[1:]
    paired = (after - before <= 8) & (passages[before] == passages[after])
    paired &= words[before] == words[after]
    shapes[after[paired & (amounts[after] > amounts[before])]] = GREATER
    shapes[after[paired & (amounts[after] < amounts[before])]] = LESSER
