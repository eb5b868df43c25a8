"""How fast a large Postgres answers the dashboard and its users: `python -m benchmarks.queries`.

A throwaway server with default memory settings gets a year of mentions, in the order in which a
worker would store them. Buckets are their true sums; z and prices are random, which costs the same
to read. Each query is timed through the product's own code, for a different ticker each time.
"""

import statistics
import sys
import time
from collections.abc import Callable
from datetime import UTC, date, datetime

import orjson
import polars as pl

from tests.support.databases import Postgres, run_sql
from tickertone.dashboard.overview import about, overview
from tickertone.dashboard.posts import posts
from tickertone.dashboard.source import Query, Source
from tickertone.dashboard.ticker import series
from tickertone.dashboard.ticker import ticker as profile
from tickertone.ingest import Ingest
from tickertone.settings import Settings
from tickertone.store import open_database
from tickertone.store.relations import read_relation
from tickertone.store.sessions import widen_spans

MENTIONS, TICKERS = 10_000_000, 500
TARGET_MS = 200
RUNS = 20
MONTH = {"since": date(2024, 10, 1), "until": date(2024, 11, 1)}

# Squaring a uniform number makes T0 the busiest ticker, with 45 times the posts of the quietest.
FILL_MENTIONS = f"""
INSERT INTO mention_rows (ticker, day, fingerprint, scorer, posted_at, date_only, source, post_id,
                          handle, author_followers, text, score, label)
SELECT ticker, CAST(at AS date), hashint8extended(n, 0), 'bing', at, false, 'generated',
       lpad(CAST(n AS text), 12, '0'), 'user' || n % 50000, n % 5000,
       '$' || ticker || ' reports ' || (ARRAY['weak', 'its', 'strong'])[score + 2]
           || ' results for the quarter, with more to follow on the call ' || n, score, score
FROM (SELECT n, 'T' || floor({TICKERS} * random() ^ 2) AS ticker,
             CAST(floor(3 * random()) AS int) - 1 AS score,
             timestamptz '2024-01-01' + n * (interval '365 days' / {MENTIONS}) AS at
      FROM generate_series(0, {MENTIONS} - 1) n) generated"""
SUMS = """count(*), count(*) FILTER (WHERE label > 0), count(*) FILTER (WHERE label < 0),
sum(score) * 1e5, sum(score * score) * 1e10, random(), 4 * random() - 2, 4 * random() - 2"""
FILL_BUCKETS = f"""
INSERT INTO buckets
SELECT * FROM (
    SELECT ticker, scorer, '1h', date_trunc('hour', posted_at) AS bucket,
           date_trunc('hour', posted_at) + interval '1 hour', {SUMS}
    FROM mention_rows GROUP BY 1, 2, 4
    UNION ALL
    SELECT ticker, scorer, '1d', day, day + 1, {SUMS} FROM mention_rows GROUP BY ticker, scorer, day
    UNION ALL
    SELECT ticker, scorer, 'close', d.bucket, d.closes_at, {SUMS}
    FROM mention_rows m
    JOIN (SELECT CAST(hour AS timestamptz),
                 (SELECT min(day) FROM trading_days WHERE closes_at > hour) AS day
          FROM generate_series(timestamptz '2024-01-01', '2025-01-01', '1 hour') hour) h
      ON h.hour = date_trunc('hour', m.posted_at)
    JOIN trading_days d ON d.day = h.day GROUP BY 1, 2, 4, 5
) sums ORDER BY bucket"""
FILL_SERIES = f"""
INSERT INTO series (ticker, scorer, exchange)
SELECT 'T' || n, 'bing', 'XNYS' FROM generate_series(0, {TICKERS} - 1) n"""
FILL_PRICES = """
INSERT INTO prices (ticker, day, close, adj_close)
SELECT ticker, day, close, close
FROM (SELECT ticker, day, 100 + random() AS close FROM series, trading_days ORDER BY day) days"""
COUNTS = "SELECT count(*), count(DISTINCT ticker), (SELECT count(*) FROM sentiment) FROM mentions"


def fill(url: str) -> None:
    with Ingest(Settings(db=url)) as ingest, ingest.db.write() as tx:
        tx.execute(FILL_SERIES)
        names = tx.query(
            "SELECT ticker, scorer FROM series", dict.fromkeys(["ticker", "scorer"], pl.String)
        )
        ends = pl.DataFrame({"day": [date(2024, 1, 2), date(2024, 12, 31)]})
        widen_spans(tx, names, names.join(ends, how="cross"))
    for statement in FILL_PRICES, FILL_MENTIONS, "ANALYZE", FILL_BUCKETS:
        run_sql(url, f"SET TimeZone = 'UTC'; SET work_mem = '512MB'; {statement}")
    run_sql(url, "VACUUM ANALYZE")
    run_sql(url, "CHECKPOINT")


def questions(source: Source) -> dict[str, Callable[[str], int]]:
    """Each takes a ticker, and returns how many rows answered."""
    since, until = (
        int(datetime(*day.timetuple()[:3], tzinfo=UTC).timestamp()) for day in MONTH.values()
    )

    def relation(name: str) -> Callable[[str], int]:
        return lambda ticker: read_relation(source.db, name, tickers=[ticker], **MONTH).height

    def front_page(resolution: str) -> int:
        answers = about(source, Query()), overview(source, Query("", "bing", resolution))
        return len(orjson.loads(orjson.dumps(answers))[1]["rows"])

    return {
        "overview, 1d": lambda _: front_page("1d"),
        "overview, 1h": lambda _: front_page("1h"),
        "a month of sentiment": relation("sentiment"),
        "a month of sentiment_prices": relation("sentiment_prices"),
        "a ticker's profile": lambda ticker: int(
            profile(source, Query(ticker, "bing"))["first"] > 0
        ),
        "a month's charts, 1h": lambda ticker: len(
            series(source, Query(ticker, "bing", "1h", since=since, until=until))["buckets"]["z"]
        ),
        "a day's posts and words": lambda ticker: len(
            posts(source, Query(ticker, "bing", "1d", bucket=since))["posts"]
        ),
    }


def measure(url: str) -> bool:
    """Print the timings, and return whether every median met the target."""
    medians = []
    print(f"{'':30}{'rows':>6}{'first':>10}{'median':>10}{'slowest':>10}")
    with open_database(url) as db:
        for name, ask in questions(Source(db, Settings(db=url))).items():
            rows, times = [], []
            for number in range(RUNS):
                start = time.perf_counter()
                rows.append(ask(f"T{number}"))
                times.append((time.perf_counter() - start) * 1000)
            assert min(rows) > 0, f"{name} found nothing"
            medians.append(statistics.median(times))
            figures = "".join(f"{ms:7.0f} ms" for ms in (times[0], medians[-1], max(times[1:])))
            print(f"{name:30}{max(rows):6}{figures}")
    return max(medians) < TARGET_MS


def main() -> None:
    with Postgres(fsync="off", max_wal_size="4GB") as server:
        fill(server.url)
        [(mentions, tickers, buckets)] = run_sql(server.url, COUNTS)
        print(f"{mentions:,} mentions of {tickers} tickers, in {buckets:,} buckets")
        sys.exit(0 if measure(server.url) else f"A median is over {TARGET_MS} ms.")


if __name__ == "__main__":
    main()
