"""What a trained model sees of a text. Training and scoring both come through here."""

from collections.abc import Collection
from typing import Literal

import polars as pl

from tickertone.scorers.base import NOT_WORDS

Preset = Literal["finance", "study"]

LINK = r"(?:https?://|www\.)\S+|@\w+"
TOKEN = r"\B[+-]\d|\d+(?:[.,]\d+)*|\p{L}+(?:'\p{L}+)*|[%!?.,;:]|\p{Extended_Pictographic}"
CLAUSE_ENDS = [".", ",", ";", "!", "?", "but", "while", "whereas"]
NEAR = 3
STEM = 4

word = pl.col("word")
same_row = pl.col("row").eq_missing(pl.col("row").shift())
pair = pl.when(same_row).then(word.shift() + " " + word)


def features(batch: pl.DataFrame, preset: Preset, stop_words: Collection[str]) -> pl.DataFrame:
    """The distinct `row` and `feature` pairs of a batch."""
    words, kinds = _study(batch, stop_words) if preset == "study" else _finance(batch)
    found = pl.concat(words.select("row", feature=kind).drop_nulls() for kind in kinds)
    return found.unique()


def _study(batch: pl.DataFrame, stop_words: Collection[str]) -> tuple[pl.DataFrame, list[pl.Expr]]:
    """Words and pairs of words, once the stop words are gone."""
    text = _lower(pl.col("text").str.replace_all(NOT_WORDS, " "))
    words = _explode(batch, text.str.extract_all(r"\p{L}+(?:'\p{L}+)*"))
    return words.filter(~word.is_in(list(stop_words))), [word, pair]


def _finance(batch: pl.DataFrame) -> tuple[pl.DataFrame, list[pl.Expr]]:
    """Words, pairs and stems, and the stems again where they are close to the target.

    Every company is `$target` or `$other`, so that a model learns no opinion of any of them.
    """
    text = _lower(pl.col("tagged")).str.replace_all(LINK, " ")
    # The dot of $BRK.B ends no clause, and a ticker such as $BTC-USD is one word.
    tokens = text.str.extract_all(rf"\$\p{{L}}\w*(?:[.-][a-z]{{1,3}}\b)?|{TOKEN}")
    words = _explode(batch, tokens)
    tag = "$" + batch["tag"].str.to_lowercase().gather(words["row"])
    words = words.with_columns(
        word=pl.when(word == tag)
        .then(pl.lit("$target"))
        .otherwise(word.str.replace(r"^\$\p{L}.*", "$$other").str.replace(r"\d.*", "0")),
        at=pl.int_range(pl.len()),
        clause=(word.is_in(CLAUSE_ENDS) | ~same_row).cum_sum(),
    )
    at, is_target = pl.col("at"), word == "$target"
    since = at - pl.when(is_target).then(at).forward_fill().over("row")
    until = pl.when(is_target).then(at).backward_fill().over("row") - at
    subject = pl.when(word.is_in(["$target", "$other"])).then(word).forward_fill().over("row")
    stem = word.str.head(STEM) + "…"
    return words, [
        word,
        pair,
        pl.when(word.str.len_chars() >= STEM).then(stem),
        pl.when(since.is_between(1, NEAR)).then("$target … " + stem),
        pl.when(until.is_between(1, NEAR)).then(stem + " $target"),
        pl.when(is_target.any().over("clause")).then("in its clause: " + stem),
        pl.when(subject == "$target").then("after it: " + stem),
    ]


def _lower(text: pl.Expr) -> pl.Expr:
    return text.str.to_lowercase().str.replace_all("’", "'", literal=True)


def _explode(batch: pl.DataFrame, words: pl.Expr) -> pl.DataFrame:
    return batch.select(word=words).with_row_index("row").explode("word").drop_nulls()
