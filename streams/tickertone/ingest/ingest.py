"""A database, with the rules that it is written under."""

import threading
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from typing import Self

import polars as pl

from tickertone.errors import RowsRefused, TickertoneError
from tickertone.ingest.refused import without_refused
from tickertone.ingest.rescore import score_due
from tickertone.ingest.rules import chosen_scorers, completed, remembered_scorers
from tickertone.ingest.upkeep import Job, in_background
from tickertone.pipeline.batch import (
    Batch,
    DeadLetter,
    Records,
    Rules,
    process,
    score_batch,
    too_many_failures,
)
from tickertone.pipeline.summary import Summary
from tickertone.scorers.base import Scorer
from tickertone.settings import DEFAULTS, Settings
from tickertone.store import open_database
from tickertone.store.catalog import (
    Catalog,
    CatalogChanged,
    check_versions,
    pruned_before,
    read_catalog,
    record_scorers,
    record_settings,
)
from tickertone.store.companies import load_watchlist, record_companies
from tickertone.store.dead_letters import delete_letters, letter_rows
from tickertone.store.positions import Progress
from tickertone.store.refresh import refresh
from tickertone.store.versions import start_version
from tickertone.store.writer import write_batch

MOST_FAILED = 10
"""Writing stops once this many more records have failed than have passed the filters."""


class Ingest(AbstractContextManager["Ingest"]):
    """`prepare` and `store` may be called from several threads at once.

    With `new_versions`, a scorer whose version has changed starts a new series, as `rescore` needs.
    `recorded` gives the rules of another `Ingest` on this database, which need no loading again.
    """

    def __init__(
        self, settings: Settings, new_versions: bool = False, recorded: Rules | None = None
    ) -> None:
        self.db = open_database(settings.db, write=True)
        self._agreed = (recorded, Catalog()) if recorded else self._record(settings, new_versions)
        self._reloading = threading.Lock()
        self._failure_balance = 0
        self.reload()

    def _record(self, settings: Settings, new_versions: bool) -> tuple[Rules, Catalog]:
        """Load the rules and record them. Also returns the catalog that they were loaded from."""
        db = self.db
        with db.read() as tx:
            catalog = read_catalog(tx)
        settings = completed(settings, catalog)
        scorers = chosen_scorers(settings, catalog)
        for scorer in scorers.values() if new_versions else []:
            start_version(db, scorer.name, scorer.version)
        with db.write() as tx:
            record_settings(tx, {name: getattr(settings, name) for name in DEFAULTS}, db.name)
            record_scorers(tx, [(s.name, s.version, at) for at, s in scorers.items()], db.name)
        rules = Rules(settings, load_watchlist(settings, db), list(scorers.values()))
        record_companies(db, rules.watchlist.companies)
        return rules, catalog

    @property
    def rules(self) -> Rules:
        return self._agreed[0]

    def agreed(self) -> tuple[Rules, Catalog]:
        """The rules, and the generation of the catalog that they agree with."""
        return self._agreed

    def reload(self) -> None:
        """Follow what `prune`, `forget`, `rebuild`, `rescore` or another writer has changed."""
        with self._reloading:
            with self.db.read() as tx:
                catalog = read_catalog(tx)
            rules, before = self._agreed
            scorers = [scorer for scorer in rules.scorers if scorer.name in catalog.scorers]
            if before.scorers and not rules.settings.scorers:
                known = {*before.scorers, *(scorer.name for scorer in scorers)}
                added = {k: v for k, v in catalog.scorers.items() if k not in known}
                new = remembered_scorers(rules.settings, catalog._replace(scorers=added))
                scorers += new.values()
            if not scorers:
                raise TickertoneError(f"{self.db.name} has forgotten every scorer of this run")
            check_versions(catalog, {each.name: each.version for each in scorers}, self.db.name)
            rules = replace(
                rules,
                scorers=scorers,
                locations={name: location for name, (_, location) in catalog.scorers.items()},
                blocked=catalog.blocked,
                pruned_before=pruned_before(catalog.settings),
            )
            self._agreed = rules, catalog

    def prepare(self, records: Records, origin: Callable[[int], str]) -> Batch:
        return process(records, origin, self.rules, datetime.now(UTC))

    def store(self, batch: Batch, progress: Progress | None = None) -> Summary:
        """Write a batch with the Kafka positions after it. Writing it again changes nothing."""
        return self._store(batch, progress)[0]

    def _store(self, batch: Batch, progress: Progress | None) -> tuple[Summary, list[DeadLetter]]:
        added: list[pl.DataFrame] = []

        def write(part: Batch, progress: Progress | None = None) -> None:
            companies = rules.watchlist.companies
            added.extend(write_batch(self.db, part, catalog, companies, progress))

        while True:
            rules, catalog = self._agreed
            if batch.scored_under is not rules:
                batch = score_batch(batch, rules)
            balance = self._checked_failure_balance(batch)
            try:
                try:
                    write(batch, progress)
                    break
                except RowsRefused:
                    failed, batch = batch.dropped["failed"], without_refused(batch, write)
                    if batch.dropped["failed"] == failed:
                        raise
            except CatalogChanged:
                self.reload()
        self._failure_balance = balance
        return Summary.of(batch, pl.concat(added), rules), batch.dead_letters

    def _checked_failure_balance(self, batch: Batch) -> int:
        """A bug that fails every record must not turn the whole topic into dead letters."""
        passed = batch.pairs["row"].n_unique() if batch.dropped["failed"] else batch.posts.height
        balance = max(0, self._failure_balance + batch.dropped["failed"] - passed)
        if balance >= MOST_FAILED:
            failed = (each.detail for each in batch.dead_letters if each.reason == "failed")
            raise too_many_failures(next(failed))
        return balance

    def retry(self, letters: pl.DataFrame) -> Summary:
        """Try dead letters again. One that is set aside again is kept, and the others deleted."""
        origins: list[str] = letters["origin"].to_list()
        batch = self.prepare(letters["raw"].to_list(), origins.__getitem__)
        summary, again = self._store(batch, None)
        with self.db.write() as tx:
            delete_letters(tx, letters.select("id").join(letter_rows(again), "id", "anti"))
        return summary

    def upkeep(self, *jobs: Job, every: float = 0.1) -> AbstractContextManager[None]:
        """Keep z and late scores up to date in the background, and run `jobs` beside them.

        Each scorer has a thread of its own, so that a slow one holds up nothing else.
        """
        late = [
            Job(
                f"scoring with {scorer.name}",
                partial(score_due, self, scorer),
                every=1 if scorer.costly else 60,
                share=1,
            )
            for scorer in self.rules.scorers
        ]
        added = Job("late scoring", partial(self._score_added, self.rules.scorers), 10, share=1)
        refreshing = Job("z refresh", partial(refresh, self.db), every)
        return in_background([refreshing, *late, added, *jobs])

    def _score_added(self, first: Sequence[Scorer]) -> bool:
        """Serve the scorers that were added to the database after this run began."""
        return sum(score_due(self, each) for each in self.rules.scorers if each not in first) > 0

    def close(self) -> None:
        self.db.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
