"""Send the alerts that are due. One is marked delivered only after it has been accepted."""

import logging
from datetime import datetime, timedelta
from typing import Any

import orjson

from tickertone.alerts.message import describe, slack_payload, summary
from tickertone.errors import TickertoneError
from tickertone.pipeline.buckets import KEY
from tickertone.store import Database
from tickertone.store.relations import RELATIONS

log = logging.getLogger(__name__)

TIMEOUT_SECONDS = 5
SOONEST_RETRY, LATEST_RETRY = timedelta(seconds=20), timedelta(minutes=15)

ALERT = {name: kind for name, kind in RELATIONS["alerts"].columns.items() if name != "delivered_at"}
DUE = f"""SELECT {", ".join(ALERT)} FROM alerts
WHERE delivered_at IS NULL AND due_at <= :now ORDER BY due_at LIMIT 1"""


def deliver_due(db: Database, webhook: str | None, now: datetime) -> bool:
    """Deliver one alert, and return whether there was one."""
    with db.read() as tx:
        if tx.query(DUE, ALERT, now=now).is_empty():
            return False
    with db.write() as tx:
        due = tx.query(DUE, ALERT, now=now)
        if due.is_empty():
            return False
        # Booking the retry first keeps other workers off it, and survives this one's death.
        wait = min(max(now - due["raised_at"][0], SOONEST_RETRY), LATEST_RETRY)
        tx.update("alerts", due.select(KEY).with_columns(due_at=now + wait), KEY)
    alert = describe(db, due.row(0, named=True))
    if webhook:
        post(webhook, slack_payload(alert), alert["id"])
    else:
        log.warning("alert %s: %r", alert["id"], summary(alert))
    with db.write() as tx:
        tx.update("alerts", due.select(KEY).with_columns(delivered_at=now), KEY)
    return True


def post(webhook: str, payload: dict[str, Any], key: str) -> None:
    """A webhook's URL is its secret, so neither errors nor httpx's own log may show it."""
    import httpx

    logging.getLogger("httpx").setLevel(logging.WARNING)
    body = orjson.dumps(payload, option=orjson.OPT_UTC_Z)
    headers = {"Content-Type": "application/json", "Idempotency-Key": key}
    try:
        with httpx.stream(
            "POST", webhook, content=body, headers=headers, timeout=TIMEOUT_SECONDS
        ) as reply:
            if not reply.is_success:
                raise TickertoneError(f"the alert webhook answered {reply.status_code}")
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise TickertoneError(f"the alert webhook failed: {type(error).__name__}") from None
