"""Score mentions that are already stored: late, again, or with another scorer."""

from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING

import polars as pl

from tickertone.pipeline.batch import Rules
from tickertone.pipeline.mentions import KEY, SAME_TEXT, earliest_copies
from tickertone.pipeline.scoring import score_mentions, tagged, with_scores
from tickertone.scorers.base import Scorer
from tickertone.store import Transaction
from tickertone.store.buckets import delete_empty_series
from tickertone.store.catalog import Catalog, CatalogChanged, check_generation
from tickertone.store.mentions import MENTION, MOVE_ASIDE, Posts, remove_mentions, write_mentions
from tickertone.store.refresh import refresh
from tickertone.store.unscored import claim_unscored, count_unscored, fill_scores, stored_mentions

if TYPE_CHECKING:
    from tickertone.ingest.ingest import Ingest

AT_ONCE = 128
RETRY_AFTER = timedelta(minutes=10)


def score_waiting(ingest: Ingest, scorer: Scorer, tried_before: datetime) -> int:
    """Score some mentions that lack a score, and return how many were tried."""
    rules, catalog = ingest.agreed()
    if scorer not in rules.scorers:
        return 0
    mentions = claim_unscored(ingest.db, scorer.name, tried_before, AT_ONCE)
    if mentions.is_empty():
        return 0
    rows = tagged(mentions.drop("score", "label"), rules.watchlist).with_columns(row="post")
    for shard, scores in ingest.db.by_shard(rows.hstack(score_mentions(scorer, rows))).items():
        while True:
            try:
                with ingest.db.write_shard([shard]) as tx:
                    check_generation(tx, catalog)
                    fill_scores(tx, scores, catalog.settings["resolutions"])
                break
            except CatalogChanged:
                ingest.reload()
                catalog = ingest.agreed()[1]
    return mentions.height


def score_due(ingest: Ingest, scorer: Scorer) -> bool:
    """One round of scoring in the background. Returns whether there may be more to do."""
    return score_waiting(ingest, scorer, datetime.now(UTC) - RETRY_AFTER) > 0


def catch_up(ingest: Ingest, advance: Callable[[int], None] = lambda count: None) -> None:
    """Try each mention that lacks a score once, and bring z up to date."""
    refresh(ingest.db)
    with ingest.db.read() as tx:
        started = tx.now()
    try:
        for scorer in ingest.rules.scorers:
            while tried := score_waiting(ingest, scorer, started):
                advance(tried)
    finally:
        refresh(ingest.db)


def unscored(ingest: Ingest) -> dict[str, int]:
    """For each scorer that has some, how many mentions lack a score."""
    with ingest.db.read() as tx:
        counts = {each.name: count_unscored(tx, each.name) for each in ingest.rules.scorers}
    return {name: count for name, count in counts.items() if count}


def rescore(ingest: Ingest, advance: Callable[[int], None]) -> int:
    """Give each scorer the mentions that any other has, its own older versions included.

    Returns how many rows that added. Stopped halfway, it goes on from there when it is run again.
    """
    # A writer that took its shard before a scorer was added still commits without that scorer.
    with ingest.db.write_all():
        pass
    added = 0
    while True:
        try:
            for count in _rescore_pages(ingest, advance):
                added += count
            break
        except CatalogChanged:
            ingest.reload()
    with ingest.db.write_all() as tx:
        delete_empty_series(tx)
    return added


def _rescore_pages(ingest: Ingest, advance: Callable[[int], None]) -> Iterator[int]:
    rules, catalog = ingest.agreed()
    for page in stored_mentions(ingest.db, rules.tickers):
        copies = earliest_copies(
            page.drop_nulls("text").filter(pl.col("day") >= rules.pruned_before)
        )
        posts = tagged(_lacking_a_scorer(copies, page, rules), rules.watchlist)
        posts = posts.drop("scorer", "score", "label").with_row_index("row")
        mentions = with_scores(posts, rules.scorers).sort(KEY)
        parts, old = (
            ingest.db.by_shard(mentions),
            ingest.db.by_shard(_superseded(page, copies, rules)),
        )
        for shard in {*parts, *old}:
            with ingest.db.write_shard([shard]) as tx:
                check_generation(tx, catalog)
                new = _move(tx, parts.get(shard), old.get(shard), Posts(posts), catalog)
            yield new
        advance(page.height)


def _lacking_a_scorer(copies: pl.DataFrame, page: pl.DataFrame, rules: Rules) -> pl.DataFrame:
    """The earliest copies that some scorer of this run does not have yet."""
    names = [scorer.name for scorer in rules.scorers]
    complete = (
        page.filter(pl.col("scorer").is_in(names))
        .group_by(*SAME_TEXT, "post")
        .len()
        .filter(len=len(names))
    )
    return copies.join(complete, on=[*SAME_TEXT, "post"], how="anti")


def _superseded(page: pl.DataFrame, copies: pl.DataFrame, rules: Rules) -> pl.DataFrame:
    """The rows of these scorers' older versions that have a text to be scored again."""
    older = pl.any_horizontal(
        pl.col("scorer").str.starts_with(f"{scorer.name}@") for scorer in rules.scorers
    )
    return page.filter(older).join(copies, on=SAME_TEXT, how="semi").select(KEY)


def _move(
    tx: Transaction,
    mentions: pl.DataFrame | None,
    old: pl.DataFrame | None,
    posts: Posts,
    catalog: Catalog,
) -> int:
    resolutions = catalog.settings["resolutions"]
    if old is not None:
        tx.execute(MOVE_ASIDE, losers=old, now=tx.now())
        remove_mentions(tx, tx.lookup("current_mentions", old, MENTION), resolutions)
    return 0 if mentions is None else write_mentions(tx, mentions, posts, resolutions, {}).height
