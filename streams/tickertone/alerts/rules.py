"""Find the buckets that meet a rule, and record each once for each direction."""

from collections.abc import Sequence
from datetime import datetime, timedelta

import polars as pl

from tickertone.pipeline.buckets import minutes
from tickertone.settings.alerts import Rule
from tickertone.store import Database
from tickertone.store.alerts import add_alerts, count_authors, unalerted_buckets

FRESH_FOR = timedelta(hours=1)


def raise_alerts(db: Database, rules: Sequence[Rule], now: datetime) -> None:
    """Raise alerts for buckets that are open or ended within the hour, so never for history."""
    for rule in rules:
        since = now - FRESH_FOR - timedelta(minutes=minutes(rule.resolution))
        # A surge in volume is one event, however its z wavers around zero.
        volume_only = rule.z is None
        with db.read() as tx:
            buckets = unalerted_buckets(
                tx, rule.scorer, rule.resolution, since=since, now=now, any_direction=volume_only
            ).filter(
                rule.z is None or pl.col("z").abs() >= rule.z,
                rule.volume_z is None or pl.col("volume_z") >= rule.volume_z,
                not rule.tickers or pl.col("ticker").is_in(rule.tickers),
            )
            authors = [count_authors(tx, bucket) for bucket in buckets.iter_rows(named=True)]
        alerts = buckets.with_columns(
            authors=pl.Series(authors, dtype=pl.Int64),
            rule=pl.lit(rule.name),
            raised_at=now,
            due_at=now,
        ).filter(pl.col("authors") >= rule.min_authors)
        if alerts.height:
            with db.write() as tx:
                add_alerts(tx, alerts, any_direction=volume_only)
