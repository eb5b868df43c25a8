"""How fast a large Postgres answers the dashboard and its users: `python -m benchmarks.queries`.

A throwaway server with default memory settings gets a year of mentions, in the order in which a
worker would store them. Buckets are their true sums; z and prices are random, which costs the same
to read. Each view is timed through the product's own code up to its JSON, for the busiest tickers.
"""

import argparse
import statistics
import sys
import time
from collections.abc import Callable
from datetime import UTC, datetime, timedelta

import numpy as np
import orjson
import polars as pl
from msgspec.structs import replace

from tests.support.databases import Postgres, run_sql
from tickertone.calendars import trading_days
from tickertone.dashboard.server import VIEWS
from tickertone.dashboard.source import Query, Source
from tickertone.ingest import Ingest
from tickertone.settings import Settings
from tickertone.store import open_database
from tickertone.store.prices import store_prices
from tickertone.store.relations import read_relation

MENTIONS_A_YEAR, TICKERS = 10_000_000, 500
TARGET_MS = 200
RUNS = 20
END = datetime(2025, 1, 1, tzinfo=UTC)

SERIES = """
INSERT INTO series (ticker, scorer, exchange)
SELECT 'T' || n, 'bing', 'XNYS' FROM generate_series(0, {tickers} - 1) n"""
# Squaring a uniform number makes T0 the busiest ticker, with 45 times the posts of the quietest.
MENTIONS = """
INSERT INTO current_mentions (ticker, day, fingerprint, scorer, post, posted_at, stored_at,
                              date_only, channel, score, label)
SELECT ticker, CAST(at AS date), hashint8extended(n, 0), 'bing', n, at, at, false,
       CASE WHEN n % 10 = 0 THEN 'news' ELSE 'social' END, score, score
FROM (SELECT n, 'T' || floor({tickers} * random() ^ 2) AS ticker, n % 3 - 1 AS score,
             timestamptz '{start}' + n * (interval '{days} days' / {mentions}) AS at
      FROM generate_series(0, {mentions} - 1) n) generated"""
POSTS = """
INSERT INTO posts (id, source, post_id, author, handle, author_followers, text)
SELECT post, channel, lpad(CAST(post AS text), 12, '0'), post % 50000, 'user' || post % 50000,
       post % 5000, '$' || ticker || ' reports ' || (ARRAY['weak', 'its', 'strong'])[label + 2]
           || ' results for the quarter, with more to follow on the call ' || post
FROM current_mentions"""
SUMS = """count(*), count(*) FILTER (WHERE label > 0), count(*) FILTER (WHERE label < 0),
sum(score) * 1e5, sum(score * score) * 1e10, sum(news), sum(news * (label > 0)::int),
sum(news * (label < 0)::int), sum(news * score) * 1e5, sum(news * score * score) * 1e10"""
BUCKETS = f"""
WITH m AS NOT MATERIALIZED (SELECT *, (channel = 'news')::int AS news FROM current_mentions)
INSERT INTO buckets (ticker, scorer, resolution, bucket, bucket_end, posts, positive, negative,
                     total, squares, news_posts, news_positive, news_negative, news_total,
                     news_squares, changed_at, post_z, z, volume_z, news_post_z, news_z,
                     news_volume_z, social_post_z, social_z, social_volume_z)
SELECT *, now(), {", ".join(["4 * random() - 2"] * 9)} FROM (
    SELECT ticker, scorer, '1h', date_trunc('hour', posted_at) AS bucket,
           date_trunc('hour', posted_at) + interval '1 hour', {SUMS}
    FROM m GROUP BY 1, 2, 4
    UNION ALL
    SELECT ticker, scorer, '1d', day, day + 1, {SUMS} FROM m GROUP BY ticker, scorer, day
    UNION ALL
    SELECT ticker, scorer, 'close', d.bucket, d.closes_at, {SUMS}
    FROM m
    JOIN (SELECT hour, (SELECT min(day) FROM trading_days WHERE closes_at > hour) AS day
          FROM activity WHERE source = 'news') h ON h.hour = date_trunc('hour', m.posted_at)
    JOIN trading_days d ON d.day = h.day GROUP BY 1, 2, 4, 5
) sums ORDER BY bucket"""
ACTIVITY = """
INSERT INTO arrivals (source, channel, shard, received_at, newest_post)
SELECT channel, channel, 0, now(), timestamptz '{end}'
FROM unnest('{{news,social}}'::text[]) channel;
INSERT INTO activity (source, hour, stored_at)
SELECT source, hour, hour
FROM arrivals, generate_series(timestamptz '{start}', '{end}', '1h') hour"""
COUNTS = "SELECT count(*), count(DISTINCT ticker), (SELECT count(*) FROM sentiment) FROM mentions"


def fill(url: str, days: int) -> None:
    start = END - timedelta(days=days)
    mentions = MENTIONS_A_YEAR * days // 365
    sizes = {"tickers": TICKERS, "days": days, "mentions": mentions, "start": start, "end": END}
    tickers = pl.DataFrame({"ticker": [f"T{number}" for number in range(TICKERS)]})
    open_days = trading_days("XNYS").select("day").filter(pl.col("day").is_between(start, END))
    rows = open_days.join(tickers, how="cross")
    closes = pl.Series(100 + np.random.default_rng(0).random(rows.height))
    with Ingest(Settings(db=url)) as ingest:
        run_sql(url, SERIES.format(**sizes))
        store_prices(ingest.db, rows.with_columns(close=closes, adj_close=closes))
    for statement in ACTIVITY, MENTIONS, POSTS, "ANALYZE", BUCKETS:
        run_sql(url, f"SET TimeZone = 'UTC'; SET work_mem = '512MB'; {statement.format(**sizes)}")
    run_sql(url, "VACUUM ANALYZE")
    run_sql(url, "CHECKPOINT")


def questions(source: Source) -> dict[str, Callable[[str], int]]:
    """Each takes a ticker, and returns the size of its answer in bytes."""
    month, year = END - timedelta(days=31), END - timedelta(days=365)
    busiest = ",".join(f"T{number}" for number in range(20))

    def view(name: str, **fields: object) -> Callable[[str], int]:
        query = replace(Query(scorer="bing"), **fields)
        return lambda ticker: len(orjson.dumps(VIEWS[name](source, replace(query, ticker=ticker))))

    def relation(name: str) -> Callable[[str], int]:
        def read(ticker: str) -> int:
            with source.database() as db:
                rows = read_relation(db, name, tickers=[ticker], since=month.date())
            return len(rows.write_json())

        return read

    return {
        "freshness": view("about"),
        "the list for search": view("tickers"),
        "outages": view("outages", channel="news"),
        "overview, 1d": view("overview"),
        "overview, 1h": view("overview", resolution="1h"),
        "overview, 1h, news": view("overview", resolution="1h", channel="news"),
        "overview, 1h, by posts": view("overview", resolution="1h", sort="posts"),
        "overview, 1d, by change": view("overview", sort="change"),
        "decayed, 20 busiest tickers": view("decayed_rows", tickers=busiest, until=END),
        "a ticker's profile": view("ticker"),
        "a year of prices": view("prices", since=year, until=END),
        "a year's bars, 1d": view("series", since=year, until=END),
        "a month's bars, 1h": view("series", resolution="1h", since=month, until=END),
        "a year's bars, 1h": view("series", resolution="1h", since=year, until=END),
        "a year's decayed score, 1d": view("decayed", since=year, until=END),
        "a day's posts and words": view("posts", bucket=month),
        "lead and lag": view("lead_lag"),
        "a month of sentiment": relation("sentiment"),
        "a month of sentiment_prices": relation("sentiment_prices"),
    }


def measure(url: str) -> bool:
    """Print the timings, and return whether every median met the target."""
    medians = []
    print(f"{'':30}{'bytes':>8}{'first':>10}{'median':>10}{'slowest':>10}")
    with open_database(url) as db:
        for name, ask in questions(Source(db, Settings(db=url))).items():
            sizes, times = [], []
            for number in range(RUNS):
                start = time.perf_counter()
                sizes.append(ask(f"T{number}"))
                times.append((time.perf_counter() - start) * 1000)
            medians.append(statistics.median(times))
            figures = "".join(f"{ms:7.0f} ms" for ms in (times[0], medians[-1], max(times[1:])))
            print(f"{name:30}{min(sizes):8,}{figures}", flush=True)
    return max(medians) < TARGET_MS


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--days", type=int, default=365, help="fewer days, each as busy")
    with Postgres(fsync="off", max_wal_size="4GB") as server:
        fill(server.url, parser.parse_args().days)
        [(mentions, tickers, buckets)] = run_sql(server.url, COUNTS)
        print(f"{mentions:,} mentions of {tickers} tickers, in {buckets:,} buckets")
        sys.exit(0 if measure(server.url) else f"A median is over {TARGET_MS} ms.")


if __name__ == "__main__":
    main()
