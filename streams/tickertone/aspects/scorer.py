"""The `aspect` scorer: a verdict on each row's target, with its aspects in `detail`."""

from typing import Any

import orjson
import polars as pl
from xxhash import xxh3_64_hexdigest

from tickertone.aspects.by_tone import ByTone
from tickertone.aspects.companies import TARGET
from tickertone.aspects.ontology import load_labels
from tickertone.aspects.questions import ask
from tickertone.aspects.results import Answer, Aspect, Method
from tickertone.aspects.terms import Terms
from tickertone.scorers import tone
from tickertone.scorers.base import LABELS, Scorer
from tickertone.settings import Settings

RESULT = {"score": pl.Float64, "label": pl.Int8, "detail": pl.String}


class AspectScorer(Scorer):
    name = "aspect"
    targeted = True

    def __init__(self, settings: Settings) -> None:
        chosen = settings.aspects
        labels = load_labels(chosen.ontology)
        self._terms = Terms(labels)
        self._method: Method
        if chosen.method == "tone":
            self._method, window = ByTone(tone.load(settings), chosen.weights), []
        else:
            from tickertone.aspects.paper import Paper  # It loads NLTK.

            self._method, window = Paper(chosen), [chosen.window]
        ontology = xxh3_64_hexdigest(orjson.dumps(labels, default=list))[:8]
        parts = ["1", ontology, chosen.weights, *window, chosen.method, self._method.version]
        self.version = "-".join(parts)

    def analyse(self, batch: pl.DataFrame) -> list[Answer]:
        return self._method.answer(ask(batch, self._terms))

    def score(self, batch: pl.DataFrame) -> pl.DataFrame:
        rows = [
            (*verdict, orjson.dumps({"aspects": list(map(describe, aspects))}).decode())
            for verdict, aspects in self.analyse(batch)
        ]
        return pl.DataFrame(rows, RESULT, orient="row")

    def explain(self, batch: pl.DataFrame) -> list[list[tuple[str, float]]]:
        return self._method.explain(ask(batch, self._terms))


def describe(aspect: Aspect) -> dict[str, Any]:
    """An aspect as JSON. The `aspects` view reads these keys."""
    first = aspect.occurrences[0]
    return {
        "aspect": first.concept.name,
        "class": first.concept.kind,
        "company": None if first.company == TARGET else first.company,
        "polarity": LABELS[aspect.verdict.label],
        "score": aspect.verdict.score,
        "occurrences": len(aspect.occurrences),
        "words": aspect.words,
    }


def load(settings: Settings) -> Scorer:
    return AspectScorer(settings)
