"""VADER (Hutto and Gilbert, ICWSM 2014), in linear time and with curly apostrophes.

The library rereads the whole text for every word that it knows. Its rules see three words back and
two ahead, so here they are shown only that much.
"""

from collections import defaultdict
from heapq import heappop, heappush
from importlib.metadata import version
from types import SimpleNamespace
from warnings import catch_warnings

import polars as pl
from vaderSentiment.vaderSentiment import BOOSTER_DICT, SentimentIntensityAnalyzer, SentiText

from tickertone.scorers.base import Scorer
from tickertone.settings import Settings

CUTOFF = 0.05  # As its authors advise.


class Vader(Scorer):
    """Scores the text as written with the library's `compound`."""

    name = "vader"

    def __init__(self) -> None:
        self.version = f"1-{version('vaderSentiment')}"
        with catch_warnings(action="ignore", category=DeprecationWarning):  # Its codecs.open.
            self.rules = SentimentIntensityAnalyzer()
        self.known = self.rules.lexicon.keys() - BOOSTER_DICT.keys()
        emoji = {each: f" {name}" for each, name in self.rules.emojis.items() if len(each) == 1}
        self.spelling = emoji | dict.fromkeys("’‘ʼ", "'")

    def score(self, batch: pl.DataFrame) -> pl.DataFrame:
        scores = [
            # The library can round to -0.0, which Postgres would keep and SQLite would not.
            self.rules.score_valence(self._valences(text)[1], text)["compound"] or 0.0
            for text in self._spelt_out(batch)
        ]
        score = pl.Series(scores, dtype=pl.Float64)
        label = score.sign() * (score.abs() >= CUTOFF)
        return pl.DataFrame({"score": score, "label": label.cast(pl.Int8)})

    def explain(self, batch: pl.DataFrame) -> list[list[tuple[str, float]]]:
        """Each word's valence in its context, before the sum is squeezed into [-1, 1]."""
        return [list(zip(*self._valences(text), strict=True)) for text in self._spelt_out(batch)]

    def _spelt_out(self, batch: pl.DataFrame) -> list[str]:
        return batch["text"].str.replace_many(self.spelling).to_list()

    def _valences(self, text: str) -> tuple[list[str], list[float]]:
        whole = SentiText(text)
        words = whole.words_and_emoticons
        lower = list(map(str.lower, words))
        hits = [
            at
            for at, word in enumerate(lower)
            if word in self.known and lower[at : at + 2] != ["kind", "of"]
        ]
        valences: list[float] = []
        for at in hits:
            start = max(at - 3, 0)
            near = SimpleNamespace(
                words_and_emoticons=words[start : at + 3], is_cap_diff=whole.is_cap_diff
            )
            self.rules.sentiment_valence(0, near, words[at], at - start, valences)
        if "but" in lower:
            _contrast(valences, hits, lower.index("but"))
        return [words[at] for at in hits], valences


def _contrast(valences: list[float], positions: list[int], but: int) -> None:
    """Halve what comes before "but" and raise what follows by half.

    The library finds each word again by its value, so of two equal valences it scales the first.
    That is kept, so that the scores are its scores, with heaps in place of its quadratic search.
    """
    holders: defaultdict[float, list[int]] = defaultdict(list)
    for index, valence in enumerate(valences):
        heappush(holders[valence], index)
        first = heappop(holders[valence])
        valences[first] = valence * (0.5 if positions[first] < but else 1.5)
        heappush(holders[valences[first]], first)


def load(settings: Settings) -> Scorer:
    return Vader()
