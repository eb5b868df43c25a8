"""Raise an alert for each bucket that meets a rule, in the background of any writer of posts."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

import polars as pl
from msgspec.structs import replace

from tickertone.aggregates.buckets import minutes
from tickertone.alerts.delivery import deliver_due
from tickertone.errors import TickertoneError
from tickertone.ingest import Ingest
from tickertone.ingest.upkeep import Job
from tickertone.settings.sections import Rule
from tickertone.store import Database
from tickertone.store.alerts import add_alerts, count_authors, unalerted_buckets
from tickertone.store.catalog import recorded_scorers, recorded_settings


def alert_jobs(ingest: Ingest) -> list[Job]:
    """Return separate jobs to raise and to deliver, so that a slow webhook delays no raising."""
    settings, db = ingest.rules.settings.alerts, ingest.db
    given = settings.rules or ([Rule(z=3)] if settings.webhook else [])
    rules = [_checked(rule, ingest) for rule in given]
    if not rules:
        return []
    return [
        Job("raising alerts", lambda: raise_alerts(db, rules, datetime.now(UTC)), every=1),
        Job(
            "delivering alerts",
            lambda: deliver_due(db, settings, datetime.now(UTC)),
            every=1,
            share=1,
        ),
    ]


def _checked(rule: Rule, ingest: Ingest) -> Rule:
    """Fill in the rule's defaults, and refuse one that could never fire."""
    with ingest.db.read() as tx:
        scorers = list(recorded_scorers(tx))
        resolutions = recorded_settings(tx)["resolutions"]
    scorer = rule.scorer or ingest.rules.scorers[0].name
    for wanted, kept in (scorer, scorers), (rule.resolution, resolutions):
        if wanted not in kept:
            raise TickertoneError(
                f"alert rule {rule.name!r} needs {wanted}, but the database keeps {', '.join(kept)}"
            )
    tickers = tuple(map(ingest.rules.watchlist.latest, rule.tickers))
    return replace(rule, scorer=scorer, tickers=tickers)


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
