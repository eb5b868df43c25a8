"""A paragraph's tone: the mean of a general and a financial tone, each from -1 to 1."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

import polars as pl

from tickertone.errors import TickertoneError
from tickertone.scorers import bing
from tickertone.scorers.base import Scorer
from tickertone.scorers.registry import load_scorer
from tickertone.settings import Settings


@dataclass(frozen=True)
class Tones:
    scorers: tuple[Scorer, ...]

    @classmethod
    def load(cls, names: Sequence[str], settings: Settings) -> Tones:
        return cls(tuple(load_scorer(name, settings) for name in dict.fromkeys(names)))

    @property
    def name(self) -> str:
        """Such as `bing+lm`. Results under different names are not comparable."""
        return "+".join(scorer.name for scorer in self.scorers)

    @property
    def version(self) -> str:
        return "+".join(scorer.version for scorer in self.scorers)

    def __call__(self, paragraphs: Sequence[str]) -> list[float]:
        texts = pl.Series("text", paragraphs, pl.String)
        each_scorer = (_tones(scorer, texts) for scorer in self.scorers)
        return [fmean(tones) for tones in zip(*each_scorer, strict=True)]


def _tones(scorer: Scorer, texts: pl.Series) -> pl.Series:
    if isinstance(scorer, bing.Bing):
        # Its score is a sum. The mean of its +1 and -1 hits is (p - n) / (p + n), as `lm` scores.
        means = bing.hits(texts).group_by("row").agg(pl.col("value").mean())
        return pl.zeros(len(texts), pl.Float64, eager=True).scatter(means["row"], means["value"])
    nothing = pl.lit(None, pl.String)
    batch = texts.to_frame().with_columns(tagged=pl.col("text"), target=nothing, tag=nothing)
    scores = scorer.score(batch)["score"]
    if failed := scores.null_count():
        raise TickertoneError(f"{scorer.name} failed on {failed} of {len(texts)} paragraphs")
    return scores.clip(-1, 1)
