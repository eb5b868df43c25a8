"""What became of every record."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Self

import polars as pl

from tickertone.pipeline.batch import Batch, Rules
from tickertone.pipeline.mentions import SAME_TEXT, is_blocked


@dataclass
class Summary:
    kept: int = 0
    """Posts that added a mention."""
    mentions: int = 0
    dropped: Counter[str] = field(default_factory=Counter)

    @classmethod
    def of(cls, batch: Batch, added: pl.DataFrame, rules: Rules) -> Self:
        """`added` holds those of the batch's mentions that were new."""
        kept = added["row"].n_unique()
        passed = (
            batch.posts[batch.pairs["row"].unique()] if batch.dropped["failed"] else batch.posts
        )
        recent = passed["day"] >= rules.pruned_before
        blocked = passed.filter(recent, is_blocked(rules.blocked)).height if rules.blocked else 0
        pruned = passed.height - int(recent.sum())
        duplicate = passed.height - pruned - blocked - kept
        mentions = added.n_unique(SAME_TEXT) if len(rules.scorers) > 1 else added.height
        rest = Counter(pruned=pruned, blocked=blocked, duplicate=duplicate)
        return cls(kept, mentions, batch.dropped + rest)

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
