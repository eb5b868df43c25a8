"""A second scorer, which a test can make costly, faulty, slow or new."""

import threading

import polars as pl
import pytest

from tickertone.scorers import registry
from tickertone.scorers.bing import Bing


class Twin(Bing):
    """Scores as bing does, times `sign`, and remembers what it was asked."""

    name = "twin"
    sign = 1

    def __init__(self):
        self.seen = []
        self.fails_on = "poison"
        self.awake = threading.Event()
        self.awake.set()

    def score(self, batch):
        self.awake.wait()
        assert not batch["text"].str.contains(self.fails_on).any()
        self.seen += batch["text"].to_list()
        scores = super().score(batch)
        return scores.with_columns(pl.col("score", "label") * self.sign + 0, detail=pl.lit("{}"))


@pytest.fixture
def twin(monkeypatch):
    twin = Twin()
    monkeypatch.setattr(registry, "load_scorer", lambda name, _: twin if name == "twin" else Bing())
    return twin
