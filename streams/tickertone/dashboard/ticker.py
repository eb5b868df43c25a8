"""The views of one ticker: what is known of it, its series, and its lead and lag on returns."""

from datetime import UTC, datetime, timedelta

import orjson
import polars as pl
from msgspec.structs import replace

from tickertone.aggregates.buckets import DAY
from tickertone.calls.labels import without_pleasantries
from tickertone.dashboard.measures import MEMORY, ceil_to, date_only_posts, decayed_at
from tickertone.dashboard.source import ONE_DAY, Answer, Query, Source, compact, shown_name
from tickertone.market import correlate
from tickertone.pipeline.mentions import TIME
from tickertone.store import Transaction
from tickertone.store.dashboard_ticker import (
    commonest_aspects,
    daily_prices,
    newest_buckets,
    spans,
)
from tickertone.store.relations import read_relation

MOST_BUCKETS = 10_000
MOST_DECAYED_POSTS = 50_000
ASPECT_DAYS = 30
MOST_ASPECTS = 12


def ticker(source: Source, query: Query) -> Answer:
    """Describe a ticker by its exact symbol. The page finds that from whatever was typed."""
    with source.read() as tx:
        known = spans(tx, query.ticker, query.scorer, query.until)
        aspects = _aspects(tx, query)
    return {
        "ticker": query.ticker,
        "name": shown_name(*source.companies([query.ticker])),
        **compact(known).row(0, named=True),
        "calls": _calls(source, query),
        "aspects": aspects,
    }


def series(source: Source, query: Query, most: int = MOST_BUCKETS) -> Answer:
    """Return the last `most` buckets of a range, and say where earlier ones were left out."""
    with source.read() as tx:
        buckets = _buckets(tx, query, most + 1)
        by_day = replace(query, resolution=DAY)
        daily = buckets if query == by_day else _buckets(tx, by_day, most)
    cut = buckets.height > most
    since = buckets["bucket"][1] if cut else query.since
    return {
        "cut_before": since.timestamp() if cut else None,
        "date_only": date_only_posts(daily, buckets, since, query.until),
        "buckets": compact(buckets.tail(most)).to_dict(as_series=False),
    }


def decayed(source: Source, query: Query, most: int = MOST_BUCKETS) -> Answer:
    """Return the decayed score at the end of each bucket of a range, with posts or without.

    It is summed from single mentions, so a long range of a busy ticker loses its first days.
    """
    step = query.step
    until = ceil_to(min(query.until, datetime.now(UTC)), step)
    with source.read() as tx:
        days = _buckets(tx, replace(query, resolution=DAY), MOST_BUCKETS)
        too_many = days.filter(pl.col("posts").cum_sum(reverse=True) > MOST_DECAYED_POSTS)
        affordable = min(too_many["bucket"][-1], until - MEMORY) if too_many.height else query.since
        since = ceil_to(max(query.since, affordable, until - most * step), step)
        ends = pl.datetime_range(since, until, step, closed="right", eager=True)
        scores = pl.DataFrame(schema={"end": TIME, "net": pl.Float64})
        if len(ends):
            scores = decayed_at(tx, [query.ticker], query, ends)
    rows = scores.select("net", bucket=pl.col("end") - step)
    return {
        "cut_before": since.timestamp() if since > ceil_to(query.since, step) else None,
        "buckets": compact(rows).to_dict(as_series=False),
    }


def prices(source: Source, query: Query) -> Answer:
    """A trading day without a price has a null close, so that the line breaks there."""
    with source.read() as tx:
        closes = daily_prices(tx, query.ticker, query.since.date(), query.until)
    return compact(closes).to_dict(as_series=False)


def lead_lag(source: Source, query: Query) -> Answer:
    """Return what `tickertone correlate` reports for this ticker alone."""
    wanted = {"tickers": [query.ticker], "scorers": [query.scorer], "until": query.until.date()}
    with source.database() as db:
        days = read_relation(db, "sentiment_prices", **wanted)
    if days["day_return"].is_null().all():
        return {"verdict": None, "lags": []}
    report = correlate(days)
    lags = report.pooled.select("method", "lag", "pairs", "r", "low", "high", "significant")
    return {"verdict": report.verdicts["verdict"][0], "lags": compact(lags).to_dicts()}


def _buckets(tx: Transaction, query: Query, most: int) -> pl.DataFrame:
    names = {name: getattr(query, name) for name in ("ticker", "scorer", "channel", "resolution")}
    return newest_buckets(tx, names, query.since, query.until, most)


def _calls(source: Source, query: Query) -> list[Answer]:
    """List the calls, newest first, each with its strongest winning and losing question."""
    with source.database() as db:
        calls = read_relation(db, "calls", tickers=[query.ticker])
    held = pl.coalesce("held_at", pl.col("day").cast(TIME) + ONE_DAY) <= query.until
    return [
        call
        | {
            side: next(iter(without_pleasantries(orjson.loads(call[side]))), None)
            for side in ("winning", "losing")
        }
        for call in compact(calls.filter(held).sort("day", descending=True)).to_dicts()
    ]


def _aspects(tx: Transaction, query: Query) -> Answer | None:
    """Count what was most talked about in the last days that the `aspect` scorer has."""
    if (last := spans(tx, query.ticker, "aspect", query.until)["last"].item()) is None:
        return None
    first_day, until = last.date() - timedelta(days=ASPECT_DAYS), min(last, query.until)
    rows = commonest_aspects(tx, query.ticker, first_day, until, MOST_ASPECTS).to_dicts()
    return {"days": ASPECT_DAYS, "until": until.timestamp(), "rows": rows} if rows else None
