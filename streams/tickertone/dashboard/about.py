"""The views of the whole database: what it holds, how fresh it is, and when it had outages."""

from datetime import UTC, datetime, timedelta

import polars as pl

from tickertone.calls.labels import SCORES, TERMS
from tickertone.dashboard.source import (
    LAST_MOMENT,
    ONE_DAY,
    Answer,
    Query,
    Source,
    compact,
    names_of,
    shown_name,
)
from tickertone.market import coverage
from tickertone.store import Transaction
from tickertone.store.activity import source_activity
from tickertone.store.catalog import is_demo, recorded_scorers, recorded_settings
from tickertone.store.dashboard import last_day, stored_channels, stored_tickers
from tickertone.store.signals import read_activity
from tickertone.store.status import feed_state

ARCHIVE_AGE = timedelta(days=30)
"""A source whose newest post was this old when it arrived is an archive, not a feed."""


def about(source: Source, query: Query) -> Answer:
    clock = datetime.now(UTC)
    with source.read() as tx:
        now = present(tx, clock)
        return {
            "generated": is_demo(tx),
            "narrowed": bool(source.wanted),
            "scorers": list(recorded_scorers(tx)) if last_day(tx, LAST_MOMENT) else [],
            "resolutions": recorded_settings(tx).get("resolutions", ["1d"]),
            "channels": stored_channels(tx),
            "archive": now != clock,
            "clock": clock.timestamp(),
            "now": now.timestamp(),
            "feeds": [
                {
                    "name": name,
                    "state": _state(activity, clock),
                    **{event: at.timestamp() for event, at in activity.items()},
                }
                for name, activity in sorted(source_activity(tx).items())
            ],
            "calls": {"scores": SCORES, "terms": TERMS},
        }


def present(tx: Transaction, clock: datetime) -> datetime:
    """Return the clock, or the end of the last day with posts if that was before yesterday."""
    day = last_day(tx, LAST_MOMENT)
    return day + ONE_DAY if day and day + 2 * ONE_DAY < clock else clock


def tickers(source: Source, query: Query) -> Answer:
    """List every ticker with its name, then its other names and symbols, for the search box."""
    with source.read() as tx:
        stored = stored_tickers(tx)["ticker"]
    symbols = (stored.filter(stored.is_in(source.wanted)) if source.wanted else stored).to_list()
    return {
        "tickers": [
            [symbol, shown_name(company), *names_of(company)[1:], *company.cashtags]
            + [former.symbol for former in company.former]
            for symbol, company in zip(symbols, source.companies(symbols), strict=True)
        ]
    }


def outages(source: Source, query: Query) -> Answer:
    """List the periods in which a channel received nothing, by the rule that `signals` uses."""
    with source.read() as tx:
        now = present(tx, datetime.now(UTC))
        hours = read_activity(tx, query.channel or None)["hour"]
    found = coverage.outages(hours, now).select(since=pl.col("start"), until=pl.col("end"))
    return compact(found).to_dict(as_series=False)


def _state(activity: dict[str, datetime], clock: datetime) -> str:
    state = feed_state(activity, clock)
    replayed = activity["received_at"] - activity["newest_post"] > ARCHIVE_AGE
    return "archive" if state == "silent" and replayed else state
