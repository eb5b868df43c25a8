"""Free old posts, mentions and dead letters, and keep their buckets."""

from datetime import UTC, date, datetime, time

import polars as pl

from tickertone.errors import TickertoneError
from tickertone.store.catalog import (
    new_generation,
    pruned_before,
    record_setting,
    recorded_settings,
)
from tickertone.store.database import Database
from tickertone.store.dead_letters import delete_letters
from tickertone.store.schema import columns_of
from tickertone.store.transaction import Transaction

AT_ONCE = 20_000  # So that workers get their turns.

OLD_MENTIONS = """
SELECT m.ticker, m.day, m.fingerprint, m.scorer, m.post
FROM :tickers k CROSS JOIN current_mentions m
WHERE m.ticker = k.ticker AND m.day < :before LIMIT :most"""
OLD_HISTORY = """
SELECT m.ticker, m.day, m.fingerprint, m.scorer, m.post
FROM :tickers k CROSS JOIN replaced_mentions m
WHERE m.ticker = k.ticker AND m.day < :before LIMIT :most"""
# A post and its reposts are older than its notice, so they can no longer be stored.
DELETE_NOTICES = """
DELETE FROM erasures WHERE (post_id, source) IN (
    SELECT post_id, source FROM erasures WHERE stored_at < :before LIMIT :most)"""
OLD_LETTERS = "SELECT id FROM dead_letters WHERE stored_at < :before LIMIT :most"


def prune(db: Database, before: date) -> int:
    """Delete what is from before a UTC midnight, and return how many mentions that was."""
    if before > datetime.now(UTC).date():
        raise TickertoneError(f"{before} is in the future: today's posts would all be dropped")
    with db.write_all() as tx:
        record_setting(tx, "pruned_before", max(before, pruned_before(recorded_settings(tx))))
        new_generation(tx)
        tickers = tx.query("SELECT DISTINCT ticker FROM series", {"ticker": pl.String})
    deleted = 0
    for shard, some in db.by_shard(tickers).items():
        for table, query in ("replaced_mentions", OLD_HISTORY), ("current_mentions", OLD_MENTIONS):
            count = AT_ONCE
            while count == AT_ONCE:
                with db.write_shard([shard]) as tx:
                    count = _delete_mentions(tx, table, query, tickers=some, before=before)
                deleted += count if table == "current_mentions" else 0
    midnight, more = datetime.combine(before, time(), UTC), True
    while more:
        with db.write() as tx:
            letters = tx.query(OLD_LETTERS, {"id": pl.String}, before=midnight, most=AT_ONCE)
            delete_letters(tx, letters)
            more = bool(tx.execute(DELETE_NOTICES, before=midnight, most=AT_ONCE) or letters.height)
    db.scrub()
    return deleted


def _delete_mentions(tx: Transaction, table: str, query: str, **parameters: object) -> int:
    """A post's mentions all have its day, so it goes with the first of them."""
    columns = columns_of(table, "ticker day fingerprint scorer post")
    old = tx.query(query, columns, most=AT_ONCE, **parameters)
    posts = old.select("post").unique().sort("post")
    tx.delete(table, old.drop("post"))
    tx.delete("posts", posts.rename({"post": "id"}))
    tx.delete("details", posts)
    return old.height
