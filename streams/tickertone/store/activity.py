"""When each source was heard from. Every post counts, with a ticker or without, so that a dead
feed looks different from a quiet market."""

from datetime import datetime
from typing import Any

import polars as pl

from tickertone.store.schema import columns_of
from tickertone.store.transaction import Transaction

MOST_SOURCES = 50

NEW_HOURS = """
INSERT INTO activity (source, hour, stored_at)
SELECT k.source, k.hour, :now FROM :hours k
WHERE NOT EXISTS (SELECT 1 FROM activity a WHERE a.hour = k.hour AND a.source = k.source)"""
# Each shard has rows of its own, so that no writer waits for another's.
ARRIVALS = """
INSERT INTO arrivals (source, channel, shard, received_at, newest_post)
SELECT source, channel, :shard, :now, newest_post FROM :sources k WHERE true
ON CONFLICT (source, channel, shard) DO UPDATE
SET received_at = excluded.received_at,
    newest_post = CASE WHEN excluded.newest_post > arrivals.newest_post
                       THEN excluded.newest_post ELSE arrivals.newest_post END"""
SOURCES = """
SELECT source, max(received_at), max(newest_post) FROM sources
GROUP BY source ORDER BY 2 DESC, 1 LIMIT :most"""


def note_activity(tx: Transaction, activity: pl.DataFrame) -> None:
    """`activity` has the `newest_post` of each `source`, `channel` and `hour` of a batch."""
    if activity.height:
        tx.execute(NEW_HOURS, hours=activity.select("source", "hour").unique(), now=tx.now())
        sources = activity.group_by("source", "channel").agg(pl.max("newest_post"))
        tx.execute(ARRIVALS, sources=sources, shard=tx.shard, now=tx.now())


def source_activity(tx: Transaction) -> dict[str, dict[str, datetime]]:
    """For the sources last heard from, when that was (`received_at`), and their `newest_post`."""
    rows = tx.query(
        SOURCES, columns_of("arrivals", "source received_at newest_post"), most=MOST_SOURCES
    )
    by_source: dict[str, Any] = rows.rows_by_key("source", named=True, unique=True)
    return by_source
