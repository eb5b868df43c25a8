"""The Bing Liu opinion lexicon: +1 for each distinct positive word, -1 for each negative one."""

from functools import cache
from importlib.resources import files

import polars as pl

from tickertone.scorers.base import NOT_WORDS, Scorer
from tickertone.settings import Settings

# Apostrophes join, so "won't" is not "won". The lexicon also holds "a+", "f**k" and "well-run".
WORD = r"a\+|[a-z0-9à-öø-ÿ]+(?:(?:['’-]|\*+)[a-z0-9à-öø-ÿ]+)*"


@cache
def word_list(polarity: str) -> frozenset[str]:
    """The `positive` or the `negative` words."""
    text = (files("tickertone.scorers") / "data" / f"{polarity}-words.txt").read_text("utf-8")
    return frozenset(line for line in text.splitlines() if line and not line.startswith(";"))


@cache
def _lexicon() -> pl.DataFrame:
    positive, negative = word_list("positive"), word_list("negative")
    words = sorted(positive | negative)
    values = [(word in positive) - (word in negative) for word in words]
    return pl.DataFrame({"word": words, "value": values}, {"word": pl.String, "value": pl.Int8})


def hits(texts: pl.Series) -> pl.DataFrame:
    """Every occurrence of a lexicon word, as `row`, `word` and `value`.

    A compound or a possessive that is not in the lexicon counts as its parts.

    >>> hits(pl.Series(["A well-run, best-ever quarter won't fail"]))["word"].sort().to_list()
    ['best', 'fail', 'well-run']
    """
    word = pl.col("word")
    words = (
        texts.to_frame("word")
        .select(word.str.replace_all(NOT_WORDS, " ").str.to_lowercase().str.extract_all(WORD))
        .with_row_index("row")
        .explode("word")
        .join(_lexicon(), on="word", how="left")
        .filter(pl.col("value").is_not_null() | word.str.contains_any(["-", "'s", "’s"]))
    )
    parts = (
        words.filter(pl.col("value").is_null())
        .select("row", word.str.replace(r"['’]s$", "").str.split("-"))
        .explode("word")
        .join(_lexicon(), on="word")
    )
    return pl.concat([words.drop_nulls("value"), parts])


class Bing(Scorer):
    name = "bing"
    version = "1"

    def score(self, batch: pl.DataFrame) -> pl.DataFrame:
        sums = hits(batch["tagged"]).unique().group_by("row").agg(pl.col("value").sum())
        score = pl.zeros(batch.height, pl.Float64, eager=True).scatter(sums["row"], sums["value"])
        return pl.DataFrame({"score": score, "label": score.sign().cast(pl.Int8)})

    def explain(self, batch: pl.DataFrame) -> list[list[tuple[str, float]]]:
        found = super().explain(batch)
        for row, word, value in hits(batch["tagged"]).unique().sort("word").iter_rows():
            found[row].append((word, float(value)))
        return found


def load(settings: Settings) -> Scorer:
    return Bing()
