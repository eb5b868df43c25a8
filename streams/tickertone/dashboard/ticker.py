"""The views of one ticker: what is known of it, its series, and its lead and lag on returns."""

from datetime import UTC, datetime, timedelta

import orjson
import polars as pl

from tickertone.dashboard.source import Answer, Query, Source, compact
from tickertone.pipeline.buckets import DAY
from tickertone.pipeline.mentions import TIME
from tickertone.store import Transaction
from tickertone.store.relations import read_relation
from tickertone.store.transaction import Columns

MOST_BUCKETS = 10_000
ASPECT_DAYS = 30
MOST_ASPECTS = 12

BUCKET: Columns = {
    "bucket": TIME,
    **dict.fromkeys(["posts", "positive", "negative"], pl.Int64),
    **dict.fromkeys(["mean", "z", "volume_z"], pl.Float64),
}
SERIES = "ticker = :ticker AND scorer = :scorer"
SPAN = f"SELECT min(bucket), max(bucket_end) FROM sentiment WHERE {SERIES} AND resolution = '{DAY}'"
BUCKETS = f"""
SELECT {", ".join(BUCKET)} FROM sentiment
WHERE {SERIES} AND resolution = :resolution AND bucket >= :since AND bucket < :until
ORDER BY bucket DESC LIMIT :most"""
PRICES = """
SELECT d.closes_at, p.close, p.day_return FROM sentiment_prices p
JOIN series s ON s.ticker = p.ticker AND s.scorer = p.scorer
JOIN trading_days d ON d.exchange = s.exchange AND d.day = p.day
WHERE p.ticker = :ticker AND p.scorer = :scorer AND p.day BETWEEN :first AND :last
ORDER BY p.day"""
ASPECTS = """
SELECT aspect, class, polarity, count(*) FROM aspects
WHERE ticker = :ticker AND day >= :since GROUP BY aspect, class, polarity"""


def ticker(source: Source, query: Query) -> Answer:
    """The symbol may be typed in any way; the answer holds the one that rows are stored under."""
    latest = source.watchlist.latest(query.ticker)
    with source.db.read() as tx:
        stored = tx.scalar("SELECT ticker FROM series WHERE ticker = :typed", typed=query.ticker)
        symbol = stored or latest
        span = _span(tx, symbol, query.scorer)
        aspects = _aspects(tx, symbol)
    return {
        "ticker": symbol,
        "name": source.names([symbol])[0],
        **compact(span).row(0, named=True),
        "calls": _calls(source, symbol),
        "aspects": aspects,
    }


def series(source: Source, query: Query, most: int = MOST_BUCKETS) -> Answer:
    """The last `most` buckets of a range, and its closes with a week's more on either side.

    A trading day without a price has a null close, so that the line breaks there.
    """
    since, until = (datetime.fromtimestamp(each, UTC) for each in (query.since, query.until))
    names = {"ticker": query.ticker, "scorer": query.scorer}
    with source.db.read() as tx:
        buckets = tx.query(
            BUCKETS,
            BUCKET,
            **names,
            resolution=query.resolution,
            since=since,
            until=until,
            most=most + 1,
        )
        if cut := buckets.height > most:
            since = buckets["bucket"][most - 1]
        prices = tx.query(
            PRICES,
            {"at": TIME, "close": pl.Float64, "day_return": pl.Float64},
            **names,
            first=since.date() - timedelta(days=7),
            last=until.date() + timedelta(days=7),
        )
    return {
        "cut_before": since.timestamp() if cut else None,
        "buckets": compact(buckets.head(most).reverse()).to_dict(as_series=False),
        "prices": compact(prices).to_dict(as_series=False),
    }


def lead_lag(source: Source, query: Query) -> Answer:
    """What `tickertone correlate` reports for this ticker alone, over all its days."""
    days = read_relation(source.db, "sentiment_prices", tickers=[query.ticker], scorer=query.scorer)
    if days["day_return"].is_null().all():
        return {"verdict": None, "lags": []}
    from tickertone.market import correlate  # It brings in SciPy.

    report = correlate(days)
    return {"verdict": report.verdicts["verdict"][0], "lags": compact(report.pooled).to_dicts()}


def _calls(source: Source, symbol: str) -> list[Answer]:
    """Newest first, each with its strongest winning and losing question."""
    calls = read_relation(source.db, "calls", tickers=[symbol]).sort("day", descending=True)
    return [
        call | {side: next(iter(orjson.loads(call[side])), None) for side in ("winning", "losing")}
        for call in compact(calls).to_dicts()
    ]


def _aspects(tx: Transaction, symbol: str) -> Answer | None:
    """What was most talked about in the last days that the `aspect` scorer has for the ticker."""
    if (until := _span(tx, symbol, "aspect")["last"].item()) is None:
        return None
    columns = {**dict.fromkeys(["aspect", "class", "polarity"], pl.String), "count": pl.Int64}
    since = until.date() - timedelta(days=ASPECT_DAYS)
    counts = tx.query(ASPECTS, columns, ticker=symbol, since=since)
    count, polarity = pl.col("count"), pl.col("polarity")
    rows = counts.group_by("aspect", "class").agg(
        total=count.sum(),
        positive=count.filter(polarity == "positive").sum(),
        negative=count.filter(polarity == "negative").sum(),
    )
    top = rows.sort(-pl.col("total"), "aspect", "class").head(MOST_ASPECTS).to_dicts()
    return {"days": ASPECT_DAYS, "until": until.timestamp(), "rows": top} if top else None


def _span(tx: Transaction, symbol: str, scorer: str) -> pl.DataFrame:
    """The start of the `first` day with posts, and the end of the `last`."""
    return tx.query(SPAN, {"first": TIME, "last": TIME}, ticker=symbol, scorer=scorer)
