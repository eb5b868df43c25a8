"""The queries behind alerts: what to raise, what to send next, and what became of it."""

from datetime import datetime, timedelta
from typing import Any

import polars as pl

from tickertone.pipeline.mentions import TIME
from tickertone.store.state import get_state, put_state
from tickertone.store.transaction import Columns, Transaction

Row = dict[str, Any]

BUCKET_KEY: Columns = {
    **dict.fromkeys(["ticker", "scorer", "resolution"], pl.String),
    "bucket": TIME,
}
KEY: Columns = {**BUCKET_KEY, "direction": pl.Int64}
FIGURES: Columns = {"bucket_end": TIME, "posts": pl.Int64, "z": pl.Float64, "volume_z": pl.Float64}
ALERT: Columns = {**KEY, **FIGURES, "rule": pl.String, "authors": pl.Int64, "raised_at": TIME}
POST: Columns = {
    "posted_at": TIME,
    **dict.fromkeys(["source", "post_id", "handle"], pl.String),
    "score": pl.Float64,
    "text": pl.String,
}

# Recent buckets that have no alert in the direction of their z, or with :any_direction none at all.
UNALERTED_BUCKETS = """
SELECT ticker, scorer, resolution, bucket, CASE WHEN z < 0 THEN -1 ELSE 1 END,
       bucket_end, posts, z, volume_z
FROM sentiment s
WHERE scorer = :scorer AND resolution = :resolution AND bucket BETWEEN :since AND :now
  AND NOT EXISTS (
    SELECT 1 FROM alerts a
    WHERE a.ticker = s.ticker AND a.scorer = s.scorer
      AND a.resolution = s.resolution AND a.bucket = s.bucket
      AND (:any_direction OR a.direction = CASE WHEN s.z < 0 THEN -1 ELSE 1 END))"""

# A post with no author, as most news is, counts as one; an erased post counts as none.
AUTHORS = """
SELECT count(*) FROM (
  SELECT DISTINCT source, author, CASE WHEN author IS NULL THEN fingerprint END FROM mentions
  WHERE ticker = :ticker AND day = :day AND scorer = :scorer
    AND posted_at >= :bucket AND posted_at < :bucket_end AND (:whole_day OR NOT date_only)
    AND score IS NOT NULL AND text IS NOT NULL) a"""

# The posts that lean furthest in an alert's direction.
DRIVERS = """
SELECT posted_at, source, post_id, handle, score, text FROM mentions
WHERE ticker = :ticker AND day = :day AND scorer = :scorer
  AND posted_at >= :bucket AND posted_at < :bucket_end AND (:whole_day OR NOT date_only)
  AND score IS NOT NULL AND text IS NOT NULL
ORDER BY score * :direction DESC, COALESCE(author_followers, 0) DESC, posted_at LIMIT :most"""

NEXT_DUE = """
SELECT ticker, scorer, resolution, bucket, direction, bucket_end, posts, z, volume_z,
       rule, authors, raised_at, error
FROM alerts WHERE delivered_at IS NULL AND expired_at IS NULL AND due_at <= :now
ORDER BY due_at LIMIT 1"""

EXPIRE = """
UPDATE alerts SET expired_at = :now
WHERE delivered_at IS NULL AND expired_at IS NULL AND raised_at < :before"""


def unalerted_buckets(
    tx: Transaction,
    scorer: str | None,
    resolution: str,
    *,
    since: datetime,
    now: datetime,
    any_direction: bool,
) -> pl.DataFrame:
    return tx.query(
        UNALERTED_BUCKETS,
        {**KEY, **FIGURES},
        scorer=scorer,
        resolution=resolution,
        since=since,
        now=now,
        any_direction=any_direction,
    )


def count_authors(tx: Transaction, bucket: Row) -> int:
    return int(tx.scalar(AUTHORS, **_bounds(bucket)))


def drivers(tx: Transaction, alert: Row, most: int) -> pl.DataFrame:
    return tx.query(DRIVERS, POST, **_bounds(alert), direction=alert["direction"], most=most)


def _bounds(bucket: Row) -> Row:
    return {
        **{name: bucket[name] for name in ["ticker", "scorer", "bucket", "bucket_end"]},
        "day": bucket["bucket"].date(),
        "whole_day": bucket["bucket_end"] - bucket["bucket"] == timedelta(days=1),
    }


def add_alerts(tx: Transaction, alerts: pl.DataFrame, *, any_direction: bool) -> None:
    """Store the alerts that no other writer has raised in the meantime."""
    key = BUCKET_KEY if any_direction else KEY
    raised = tx.lookup("alerts", alerts.select(*key), key)
    tx.insert("alerts", alerts.join(raised, on=list(key), how="anti"))


def next_due(tx: Transaction, now: datetime) -> Row | None:
    """Return the alert that has waited longest, with the `error` of its last try."""
    return next(iter(tx.query(NEXT_DUE, {**ALERT, "error": pl.String}, now=now).to_dicts()), None)


def update_alert(tx: Transaction, alert: Row, **changes: object) -> None:
    types = {**KEY, "due_at": TIME, "delivered_at": TIME, "error": pl.String}
    row = {name: alert[name] for name in KEY} | changes
    tx.update("alerts", pl.DataFrame([row], {name: types[name] for name in row}), list(KEY))


def expire(tx: Transaction, raised_before: datetime, now: datetime) -> int:
    """Give up on old undelivered alerts, and return how many there were."""
    return tx.execute(EXPIRE, before=raised_before, now=now)


def seconds_paused(tx: Transaction, now: datetime) -> float:
    """Return how long every writer must still leave the webhook alone."""
    return max(0.0, float(get_state(tx, "webhook paused until") or 0) - now.timestamp())


def pause_webhook(tx: Transaction, now: datetime, seconds: float) -> None:
    until = now.timestamp() + max(seconds, seconds_paused(tx, now))
    put_state(tx, "webhook paused until", until)
