"""Send the alerts that are due. One is marked delivered only after it has been accepted."""

import logging
from datetime import datetime, timedelta
from time import monotonic, sleep
from typing import Any

from tickertone.alerts.message import chat_message, describe, summary
from tickertone.errors import TickertoneError
from tickertone.settings.sections import AlertSettings
from tickertone.store import Database
from tickertone.store.alerts import expire, next_due, pause_webhook, seconds_paused, update_alert

log = logging.getLogger(__name__)

SPACING = 1.0  # Seconds between messages, over all writers, which is what Slack allows.
SHORT_PAUSE = 5  # Seconds that a finished replay still waits for the webhook.
SOONEST_RETRY, LATEST_RETRY = timedelta(seconds=20), timedelta(minutes=15)


def deliver_due(db: Database, settings: AlertSettings, now: datetime) -> bool:
    """Deliver one alert or wait briefly for its turn, and return whether to call again at once."""
    with db.read() as tx:
        alert, paused = next_due(tx, now), seconds_paused(tx, now)
    if not alert:
        return False
    oldest = now - timedelta(seconds=settings.expire_after)
    if alert["raised_at"] < oldest:
        with db.write() as tx:
            expired = expire(tx, oldest, now)
        log.warning("%d alerts expired undelivered", expired)
    elif paused > SHORT_PAUSE:
        return False
    elif paused:
        sleep(paused)
    elif claimed := _claim(db, now, oldest, SPACING if settings.webhook else 0):
        _deliver(db, claimed, settings.webhook, now)
    return True


def _claim(db: Database, now: datetime, oldest: datetime, spacing: float) -> dict[str, Any] | None:
    """Book the next alert's retry, which keeps other writers off it and survives a crash."""
    with db.write() as tx:
        alert = next_due(tx, now)
        if not alert or alert["raised_at"] < oldest or seconds_paused(tx, now):
            return None
        wait = min(max(now - alert["raised_at"], SOONEST_RETRY), LATEST_RETRY)
        update_alert(tx, alert, due_at=now + wait)
        pause_webhook(tx, now, spacing)
    return alert


def _deliver(db: Database, row: dict[str, Any], webhook: str | None, now: datetime) -> None:
    started, alert = monotonic(), describe(db, row)
    if not webhook:
        log.warning("alert %s: %r", alert["id"], summary(alert))
        with db.write() as tx:
            update_alert(tx, row, delivered_at=now, error=None)
        return
    from tickertone.alerts.webhook import post  # Every replay imports this module; httpx is slow.

    error, pause = post(webhook, {**chat_message(summary(alert)), "alert": alert}, alert["id"])
    # Once for each alert, a request to slow down is no failure: it goes again after the pause.
    only_early = error and pause and not row["error"]
    with db.write() as tx:
        pause_webhook(tx, now, monotonic() - started + max(pause, SPACING))
        update_alert(tx, row, delivered_at=None if error else now, error=error)
        if only_early:
            update_alert(tx, row, due_at=now)
    if only_early:
        log.warning("%s; trying again in %g s", error, pause)
    elif error:
        raise TickertoneError(error)
