"""Replay inputs in this process while they are small, and in a pool once they prove large."""

import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from itertools import chain
from typing import TYPE_CHECKING

import polars as pl

from tickertone.pipeline.batch import Rules
from tickertone.pipeline.prefilter import Prefilter
from tickertone.pipeline.summary import Summary
from tickertone.reading import Chunk, Input, input_size
from tickertone.reading.files import Member
from tickertone.reading.rows import read_chunks_or_members
from tickertone.replay import pool
from tickertone.replay.loader import Loader, Outcome, Sifted
from tickertone.replay.tasks import Task, plan
from tickertone.settings import Settings

if TYPE_CHECKING:
    from tickertone.ingest import Ingest

# Up to here an input is done before a pool could start, and every line gets its exact reason.
SMALL_BYTES, SMALL_RECORDS = 64 * 2**20, 60_000
MEMBER_GROWTH = 8


def replay(
    inputs: Sequence[Input],
    target: Ingest | Settings,
    jobs: int | None = None,
    advance: Callable[[int], None] = lambda amount: None,
) -> Outcome:
    """Store inputs through an `Ingest`, or given only settings, count what would be stored.

    Running it again, whole or after a kill, ends in the same rows. `jobs` is the number of
    processes, by default one per core, and `advance` is told of the bytes read.
    """
    jobs = jobs or os.process_cpu_count() or 1
    large = (input_size(inputs) or 0) > SMALL_BYTES
    with ExitStack() as stack:
        children = stack.enter_context(pool.started(jobs)) if large and jobs > 1 else []
        ingest, rules = _rules(target)
        reading, outcome = rules.settings.reading, Outcome()
        tasks: Iterator[Task]
        if large:
            tasks = plan(inputs, reading, jobs, advance)
        else:
            tasks = read_chunks_or_members(inputs, reading, advance)
            outcome = _load(_first_few(tasks), Loader(rules, ingest, sift=False))
        if jobs == 1:
            outcome.add(_load(tasks, Loader(rules, ingest, sift=True)))
        elif (first := next(tasks, None)) is not None:
            children = children or stack.enter_context(pool.started(jobs))
            sifted = _sifted(chain([first], tasks), Prefilter(rules))
            for each in pool.share_out(children, _briefing(rules, ingest), sifted):
                outcome.add(each)
    if outcome.seen:
        outcome.summary = _without_repeats(outcome)
    return outcome


def _rules(target: Ingest | Settings) -> tuple[Ingest | None, Rules]:
    if not isinstance(target, Settings):
        return target, target.rules
    from tickertone.ingest.rules import load_rules

    return None, load_rules(target)


def _load(tasks: Iterator[Task], loader: Loader) -> Outcome:
    for task in tasks:
        loader.take(task)
    return loader.flush()


def _first_few(tasks: Iterator[Task]) -> Iterator[Task]:
    size = records = 0
    for task in tasks:
        yield task
        if isinstance(task, Member):
            size += MEMBER_GROWTH * len(task.data)
        elif isinstance(task, Chunk) and not task.waited:
            size, records = size + task.size, records + len(task.lines)
        if size > SMALL_BYTES or records > SMALL_RECORDS:
            return


def _sifted(tasks: Iterator[Task], prefilter: Prefilter) -> Iterator[Task | Sifted]:
    """Sifting a chunk costs less than sending it whole."""
    return (Sifted(*prefilter.sift(each)) if isinstance(each, Chunk) else each for each in tasks)


def _briefing(rules: Rules, ingest: Ingest | None) -> pool.Briefing:
    scorers = {
        rules.locations[scorer.name]: pool.Postponed(scorer) if scorer.costly else None
        for scorer in rules.scorers
    }
    return pool.Briefing(rules.settings, rules.watchlist, scorers, dry_run=ingest is None)


def _without_repeats(outcome: Outcome) -> Summary:
    """The summary that an empty database would give. A dry run holds 12 bytes for each mention."""
    numbered = (
        mentions.with_columns(pl.col("row").cast(pl.UInt64) + batch * 2**32)
        for batch, mentions in enumerate(outcome.seen)
    )
    added = pl.concat(numbered).unique("key", keep="first")
    kept = added["row"].n_unique()
    return Summary(kept, added.height, outcome.summary.dropped - Counter(duplicate=kept))
