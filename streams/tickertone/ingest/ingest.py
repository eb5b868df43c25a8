"""A database, with the rules that it was written under."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import Self

import polars as pl

from tickertone.ingest.late_scores import score_waiting
from tickertone.ingest.summary import Summary
from tickertone.ingest.upkeep import Job, in_background
from tickertone.pipeline.batch import Batch, Rules, process
from tickertone.pipeline.buckets import kept_resolutions
from tickertone.scorers.base import Scorer
from tickertone.scorers.registry import load_scorers
from tickertone.settings import Settings
from tickertone.store import Database, open_database
from tickertone.store.activity import note_activity
from tickertone.store.companies import load_watchlist, record_companies
from tickertone.store.dead_letters import set_aside
from tickertone.store.erasures import erase
from tickertone.store.meaning import record_meaning
from tickertone.store.mentions import write_mentions
from tickertone.store.prune import pruned_before
from tickertone.store.refresh import refresh

RETRY_SCORING_AFTER = timedelta(minutes=10)


def load_rules(settings: Settings, db: Database | None = None) -> Rules:
    kept_resolutions(settings.resolutions)
    return Rules(settings, load_watchlist(settings, db), load_scorers(settings))


class Ingest(AbstractContextManager["Ingest"]):
    """`prepare` and `store` may be called from several threads at once."""

    def __init__(self, settings: Settings) -> None:
        self.db = open_database(settings.db, write=True)
        self.rules = load_rules(settings, self.db)
        record_meaning(self.db, settings, self.rules.scorers)
        record_companies(self.db, self.rules.watchlist.companies)

    def prepare(self, records: Sequence[bytes | None], origin: Callable[[int], str]) -> Batch:
        return process(records, origin, self.rules, datetime.now(UTC))

    def store(self, batch: Batch) -> Summary:
        """Write a batch in one transaction. Writing it again changes nothing."""
        with self.db.write() as tx:
            set_aside(tx, batch.dead_letters)
            note_activity(tx, batch.newest_by_source)
            erase(tx, batch.deletes)
            first_day = pruned_before(tx)
            mentions = batch.mentions.filter(pl.col("day") >= first_day)
            added = write_mentions(tx, mentions, self.rules.watchlist.companies)
        return Summary.of(batch, added, first_day)

    def upkeep(self, *jobs: Job, every: float = 0.1) -> AbstractContextManager[None]:
        """Keep z and late scores up to date in the background, and run `jobs` beside them.

        Each scorer has a thread of its own, so that a slow one holds up nothing else.
        """
        late = [
            Job(
                f"scoring with {scorer.name}",
                partial(self._score_some, scorer),
                every=1 if scorer.costly else 60,
                share=1,
            )
            for scorer in self.rules.scorers
        ]
        return in_background([Job("z refresh", partial(refresh, self.db), every), *late, *jobs])

    def _score_some(self, scorer: Scorer) -> bool:
        retry_before = datetime.now(UTC) - RETRY_SCORING_AFTER
        return score_waiting(self.db, self.rules.watchlist, scorer, retry_before) > 0

    def close(self) -> None:
        self.db.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
