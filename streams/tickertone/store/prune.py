"""Free old mentions and keep their buckets."""

from datetime import UTC, date, datetime, time

import polars as pl

from tickertone.errors import TickertoneError
from tickertone.store.database import Database
from tickertone.store.state import get_state, put_state
from tickertone.store.transaction import Transaction

# A few at a time, so that workers get their turns at the write lock.
DELETE_MENTIONS = """
DELETE FROM mention_rows WHERE (ticker, day, fingerprint, scorer) IN (
    SELECT m.ticker, m.day, m.fingerprint, m.scorer FROM :tickers k CROSS JOIN mention_rows m
    WHERE m.ticker = k.ticker AND m.day < :before LIMIT 20000)"""
# A post and its reposts are older than its notice, so they can no longer be stored.
DELETE_NOTICES = """
DELETE FROM erasures WHERE (post_id, source) IN (
    SELECT post_id, source FROM erasures WHERE stored_at < :before LIMIT 100000)"""


def pruned_before(tx: Transaction) -> date:
    """Posts from before this day are dropped: without their copies they could count twice."""
    return date.fromisoformat(get_state(tx, "pruned_before") or date.min.isoformat())


def prune(db: Database, before: date) -> int:
    """Delete the mentions from before a UTC midnight, and return how many there were."""
    if before > datetime.now(UTC).date():
        raise TickertoneError(f"{before} is in the future: today's posts would all be dropped")
    with db.write() as tx:
        put_state(tx, "pruned_before", max(before, pruned_before(tx)))
        tickers = tx.query("SELECT DISTINCT ticker FROM series", {"ticker": pl.String})
    _delete_all(db, DELETE_NOTICES, before=datetime.combine(before, time(), UTC))
    return sum(
        _delete_all(db, DELETE_MENTIONS, tickers=some, before=before)
        for some in tickers.iter_slices(50)
    )


def _delete_all(db: Database, sql: str, **parameters: object) -> int:
    deleted, count = 0, 1
    while count:
        with db.write() as tx:
            count = tx.execute(sql, **parameters)
        deleted += count
    return deleted
