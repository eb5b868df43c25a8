"""What a database holds and how fresh it is."""

from datetime import UTC, datetime, timedelta
from typing import Any

import polars as pl

from tickertone.pipeline.mentions import TIME
from tickertone.settings import DEFAULTS
from tickertone.store.activity import source_activity
from tickertone.store.catalog import read_catalog, recorded_scorers
from tickertone.store.database import Database
from tickertone.store.positions import lost_records
from tickertone.store.unscored import count_missing, count_unscored

SILENT_AFTER = timedelta(minutes=15)

SCORERS = """
SELECT scorer, count(DISTINCT ticker), sum(posts), min(bucket), max(bucket)
FROM sentiment WHERE resolution = '1d' GROUP BY scorer ORDER BY scorer"""


def feed_state(activity: dict[str, Any], now: datetime) -> str:
    """`silent` if nothing arrives, `behind` if only old posts do, and otherwise `live`."""
    if now - activity["received_at"] > SILENT_AFTER:
        return "silent"
    return "behind" if now - activity["newest_post"] > SILENT_AFTER else "live"


def database_status(db: Database) -> dict[str, Any]:
    now = datetime.now(UTC)
    columns = {"scorer": pl.String, "tickers": pl.Int64, "mentions": pl.Int64}
    with db.read() as tx:
        scorers = tx.query(SCORERS, {**columns, "first_day": TIME, "last_day": TIME})
        counted = scorers.with_columns(pl.col(TIME).dt.date()).rows_by_key(
            "scorer", named=True, unique=True
        )
        letters = tx.query(
            "SELECT reason, count(*) FROM dead_letters GROUP BY reason ORDER BY reason",
            {"reason": pl.String, "count": pl.Int64},
        )
        catalog, versions = read_catalog(tx), recorded_scorers(tx)
        compared = catalog.scorers if len(versions) > 1 else {}
        return {
            "database": db.name,
            "id": db.id,
            "settings": {name: catalog.settings.get(name) for name in DEFAULTS},
            "pruned_before": catalog.settings.get("pruned_before"),
            "blocked": {kind: sorted(names) for kind, names in catalog.blocked.items()},
            "lost_records": lost_records(tx),
            "scorers": {
                name: {
                    "version": version,
                    **counted.get(name, {}),
                    "unscored": count_unscored(tx, name),
                    "behind": count_missing(tx, name) if name in compared else 0,
                }
                for name, version in versions.items()
            },
            "sources": {
                source: {"state": feed_state(activity, now), **activity}
                for source, activity in sorted(source_activity(tx).items())
            },
            "dead_letters": dict(letters.iter_rows()),
            "stale_series": tx.scalar(
                "SELECT count(*) FROM (SELECT DISTINCT ticker, scorer FROM dirty) d"
            ),
        }
