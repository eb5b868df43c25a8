"""Fill in scorers from the text that is already stored."""

from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, date, datetime

import polars as pl

from tickertone.ingest.ingest import Ingest
from tickertone.ingest.late_scores import score_waiting, tagged
from tickertone.pipeline.mentions import MENTION, SAME_TEXT, SCORE, earliest_copies
from tickertone.pipeline.scoring import with_scores
from tickertone.store import Database
from tickertone.store.mentions import write_mentions
from tickertone.store.prune import pruned_before
from tickertone.store.refresh import refresh
from tickertone.store.unscored import count_unscored

POST = {name: dtype for name, dtype in MENTION.items() if name not in [*SCORE, "scorer"]}
PAGE = f"""
SELECT {", ".join(POST)} FROM mention_rows
WHERE (ticker, day, fingerprint) > (:ticker, :day, :fingerprint) AND ticker <= :last
ORDER BY ticker, day, fingerprint LIMIT 30000"""


def rescore(ingest: Ingest, advance: Callable[[int], None]) -> int:
    """Give each scorer the mentions that any other has. Returns how many rows that added."""
    rules, added = ingest.rules, 0
    for page in _stored(ingest.db, rules.tickers):
        posts = earliest_copies(page.drop_nulls("text"))
        mentions = with_scores(tagged(posts, rules.watchlist), rules.scorers)
        with ingest.db.write() as tx:
            mentions = mentions.filter(pl.col("day") >= pruned_before(tx))
            added += write_mentions(tx, mentions, rules.watchlist.companies).height
        advance(page.height)
    return added


def unscored(ingest: Ingest) -> dict[str, int]:
    """For each scorer that has some, how many mentions lack a score."""
    with ingest.db.read() as tx:
        counts = {each.name: count_unscored(tx, each.name) for each in ingest.rules.scorers}
    return {name: count for name, count in counts.items() if count}


def settle(ingest: Ingest, advance: Callable[[int], None] = lambda count: None) -> None:
    """Try each mention that lacks a score once, and bring z up to date."""
    refresh(ingest.db)
    started = datetime.now(UTC)
    try:
        for scorer in ingest.rules.scorers:
            while tried := score_waiting(ingest.db, ingest.rules.watchlist, scorer, started):
                advance(tried)
    finally:
        refresh(ingest.db)


def _stored(db: Database, tickers: Sequence[str]) -> Iterator[pl.DataFrame]:
    """Pages of stored mentions that never part the scorers' copies of one text."""
    for first, last in [(ticker, ticker) for ticker in tickers] or [("", "\U0010ffff")]:
        after = {"ticker": first, "day": date.min, "fingerprint": 0}
        while True:
            with db.read() as tx:
                page = tx.query(PAGE, POST, last=last, **after)
            if page.is_empty():
                break
            whole = page.join(page[-1].select(SAME_TEXT), SAME_TEXT, "anti", maintain_order="left")
            page = page if whole.is_empty() else whole
            after = page.select(SAME_TEXT).row(-1, named=True)
            yield page
