"""What became of every record."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import date
from typing import Self

import polars as pl

from tickertone.pipeline.batch import Batch
from tickertone.pipeline.mentions import SAME_TEXT


@dataclass
class Summary:
    kept: int = 0
    """Posts that added a mention."""
    mentions: int = 0
    dropped: Counter[str] = field(default_factory=Counter)

    @classmethod
    def of(cls, batch: Batch, added: pl.DataFrame, pruned_before: date = date.min) -> Self:
        """`added` holds those of the batch's mentions that were new."""
        kept = added["post"].n_unique()
        pruned = int((batch.passed < pruned_before).sum())
        rest = Counter(pruned=pruned, duplicate=len(batch.passed) - pruned - kept)
        one_scorer = added["scorer"].n_unique() <= 1
        return cls(
            kept, added.height if one_scorer else added.n_unique(SAME_TEXT), batch.dropped + rest
        )

    @property
    def read(self) -> int:
        return self.kept + self.dropped.total()

    def __add__(self, other: Summary) -> Summary:
        return Summary(
            self.kept + other.kept, self.mentions + other.mentions, self.dropped + other.dropped
        )

    def as_dict(self) -> dict[str, object]:
        dropped = dict(self.dropped.most_common())
        return {"read": self.read, "kept": self.kept, "mentions": self.mentions, "dropped": dropped}
