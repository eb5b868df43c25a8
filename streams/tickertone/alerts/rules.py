"""Find the buckets that meet a rule, and record each once."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any

import polars as pl

from tickertone.pipeline.buckets import KEY, minutes
from tickertone.settings.alerts import Rule
from tickertone.store import Database, Transaction
from tickertone.store.relations import RELATIONS

FRESH_FOR = timedelta(hours=1)
FOUND = {
    name: RELATIONS["alerts"].columns[name]
    for name in [*KEY, "bucket_end", "posts", "z", "volume_z"]
}

IN_BUCKET = """
FROM mentions WHERE ticker = :ticker AND day = :day AND scorer = :scorer AND score IS NOT NULL
  AND posted_at >= :bucket AND posted_at < :bucket_end AND (:whole_day OR NOT date_only)"""


def raise_alerts(db: Database, rules: Sequence[Rule], now: datetime) -> None:
    """Only buckets that are open, or ended within the hour, alert: history raises nothing."""
    for rule in rules:
        with db.read() as tx:
            buckets = _reaching_thresholds(tx, rule, now)
            authors = [_authors(tx, bucket) for bucket in buckets.iter_rows(named=True)]
        alerts = buckets.with_columns(
            authors=pl.Series(authors, dtype=pl.Int64),
            rule=pl.lit(rule.name),
            raised_at=now,
            due_at=now,
        ).filter(pl.col("authors") >= rule.min_authors)
        if alerts.height:
            with db.write() as tx:
                raised = tx.lookup("alerts", alerts.select(KEY), RELATIONS["alerts"].key)
                tx.insert("alerts", alerts.join(raised, on=KEY, how="anti"))


def bucket_parameters(bucket: dict[str, Any]) -> dict[str, object]:
    """What IN_BUCKET needs."""
    return {
        **{name: bucket[name] for name in ["ticker", "scorer", "bucket", "bucket_end"]},
        "day": bucket["bucket"].date(),
        "whole_day": bucket["bucket_end"] - bucket["bucket"] == timedelta(days=1),
    }


def _reaching_thresholds(tx: Transaction, rule: Rule, now: datetime) -> pl.DataFrame:
    same = " AND ".join(f"a.{name} = s.{name}" for name in KEY)
    buckets = tx.query(
        f"""SELECT {", ".join(FOUND)} FROM sentiment s
        WHERE resolution = :resolution AND bucket BETWEEN :since AND :now AND scorer = :scorer
          AND NOT EXISTS (SELECT 1 FROM alerts a WHERE {same})""",
        FOUND,
        resolution=rule.resolution,
        scorer=rule.scorer,
        since=now - FRESH_FOR - timedelta(minutes=minutes(rule.resolution)),
        now=now,
    )
    return buckets.filter(
        rule.z is None or pl.col("z").abs() >= rule.z,
        rule.volume_z is None or pl.col("volume_z") >= rule.volume_z,
        not rule.tickers or pl.col("ticker").is_in(rule.tickers),
    )


def _authors(tx: Transaction, bucket: dict[str, Any]) -> int:
    """A post with no author, as most news is, counts as one; an erased post counts as none."""
    sql = f"""SELECT count(*) FROM (
        SELECT DISTINCT source, author, CASE WHEN author IS NULL THEN fingerprint END
        {IN_BUCKET} AND text IS NOT NULL) a"""
    return int(tx.scalar(sql, **bucket_parameters(bucket)))
