"""The one interface that every scorer implements."""

from abc import ABC, abstractmethod

import numpy as np
import polars as pl
from numpy.typing import NDArray

LABELS = {1: "positive", 0: "neutral", -1: "negative"}

# Links, handles and cashtags are not words. Matched company names are cashtags in `tagged`.
# Polars would spend 2 ms a call compiling `\w`.
NOT_WORDS = (
    r"(?i:https?://|www\.|pic\.twitter\.com/)\S+|@[0-9A-Za-z_]+"
    r"|\$[A-Za-z][0-9A-Za-z_]*(?:\.[A-Z]{1,2}\b)?"
)


class Scorer(ABC):
    """Scores a batch of (text, target) rows.

    A batch has these string columns:

    - `text`: the post as written.
    - `target`: the ticker or entity that the score is about; null for the whole text.
    - `tagged`: the text with each matched company written as its canonical cashtag.
    - `tag`: the symbol that stands for the target in `tagged`, without `$`; may be null.
    """

    name: str
    version: str
    """Recorded in the database. It changes whenever the same input could score differently."""
    targeted = False
    """Whether the score depends on the target. If not, a post is scored once for all tickers."""
    costly = False
    """A costly scorer runs after the write, once per stored mention."""

    @abstractmethod
    def score(self, batch: pl.DataFrame) -> pl.DataFrame:
        """Return a row per input row: `score` (Float64) and `label` (Int8: -1, 0 or 1).

        Both are null where scoring failed. An optional `detail` column holds JSON, which is stored
        with the mention. Unless the scorer is costly, a row's result is the same, bit for bit,
        whatever else is in the batch.
        """

    def probabilities(self, batch: pl.DataFrame) -> NDArray[np.float64] | None:
        """Return P(negative), P(neutral) and P(positive) for each row, if they are cheap to get."""
        return None

    def explain(self, batch: pl.DataFrame) -> list[list[tuple[str, float]]]:
        """Return, for each row, the words or phrases that moved its score and by how much."""
        return [[] for _ in range(batch.height)]
