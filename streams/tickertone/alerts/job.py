"""Alerting as background work for whatever is writing posts."""

from datetime import UTC, datetime

from msgspec.structs import replace

from tickertone.alerts.delivery import deliver_due
from tickertone.alerts.rules import raise_alerts
from tickertone.errors import TickertoneError
from tickertone.ingest import Ingest
from tickertone.ingest.upkeep import Job
from tickertone.settings.alerts import Rule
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
