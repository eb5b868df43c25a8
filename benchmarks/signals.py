"""How z behaves on StockNet, and what `tickertone signals` costs on a large database.

Run from the project's root:

    python -m benchmarks.signals z
    python -m benchmarks.signals scale [--tickers 500] [--mentions 10000000] [--db URL]
"""

import subprocess
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import numpy as np
import polars as pl

from benchmarks.timing import module, timed
from tests.support.data import CACHE, DATA
from tickertone import api

SIZES = [(1, 1), (2, 2), (3, 4), (5, 9), (10, 29)]
SERIES = ["ticker", "scorer"]
START, DAYS = datetime(2020, 1, 1, tzinfo=UTC), 5 * 365


@click.group(help=__doc__)
def main():
    pass


@main.command("z")
def measure_z():
    with TemporaryDirectory() as folder:
        db = Path(folder, "stocknet.db")
        api.replay(DATA / "stocknet" / "tweets-2014.jsonl.zst", db, scorers="bing,tone")
        api.import_prices(DATA / "stocknet" / "prices", db)
        buckets, mentions = api.read("sentiment", db), api.read("mentions", db)
        days = with_unshrunk_z(api.sentiment_prices(db), mentions, api.signals(db))
    size = pl.col("z").abs()
    shares = ", ".join(f"{low}-{high}" if low < high else str(low) for low, high in SIZES)
    print(
        "scorer, resolution: with a z; largest of one post; single posts in the top 20;",
        f"|z| > 2 at {shares} posts",
    )
    for (scorer, resolution), rows in sorted(
        buckets.partition_by("scorer", "resolution", as_dict=True).items()
    ):
        classes = (rows.filter(pl.col("posts").is_between(*each)) for each in SIZES)
        beyond = (
            f"{each.select((size > 2).mean()).item():.1%} of {len(each):,}" for each in classes
        )
        print(
            f"{scorer}, {resolution}: {rows['z'].count() / len(rows):.0%};",
            f"{rows.filter(posts=1)['z'].abs().max():.2f};",
            f"{rows.top_k(20, by=size).filter(posts=1).height}; {', '.join(beyond)}",
        )
    for (scorer,), rows in sorted(days.partition_by("scorer", as_dict=True).items()):
        ours, plain = (rows.select(pl.corr(z, "day_return")).item() for z in ("z", "unshrunk"))
        scores = mentions.filter(scorer=scorer)["score"].clip(-3, 3)
        print(
            f"{scorer}: r with the day's return {ours:.3f}, and {plain:.3f} unshrunk,",
            f"on {len(rows):,} days;",
            f"scores have mean {scores.mean():.2f} and sd {scores.std():.2f}",
        )


def with_unshrunk_z(days, mentions, closes):
    """The days on which a z with no prior exists: 30 posts in 10 of the last 20 trading days."""
    score = pl.col("score").clip(-3, 3)
    sums = (
        mentions.sort("posted_at")
        .join_asof(
            closes.sort("known_at"),
            left_on="posted_at",
            right_on="known_at",
            by=SERIES,
            strategy="forward",
            allow_exact_matches=False,
            check_sortedness=False,
        )
        .group_by(*SERIES, "day")
        .agg(total=score.sum(), squares=(score**2).sum())
    )
    n, total = pl.col("posts").cast(pl.Float64), pl.col("total")
    k, N, T, Q, between, sizes = (
        term.fill_null(0).rolling_sum(20, min_samples=1).shift().over(SERIES)
        for term in [n.clip(0, 1), n, total, pl.col("squares"), total**2 / n, n**2]
    )
    msb, msw = (between - T**2 / N) / (k - 1), (Q - between) / (N - k)
    rho = ((msb - msw) / (msb + ((N - sizes / N) / (k - 1) - 1) * msw)).clip(0, 1).fill_nan(0)
    z = (total / n - T / N) / ((Q - T**2 / N) / (N - 1)).sqrt() * (n / (1 + (n - 1) * rho)).sqrt()
    return (
        days.join(sums, on=[*SERIES, "day"], how="left", maintain_order="left")
        .with_columns(unshrunk=pl.when(N >= 30, k >= 10).then(z))
        .filter(pl.col("unshrunk").is_finite(), pl.col("day_return").is_not_null())
    )


@main.command()
@click.option("--tickers", default=500)
@click.option("--mentions", default=10_000_000)
@click.option("--db", help="An empty Postgres database, or one from an earlier run.")
def scale(tickers, mentions, db):
    """Replay five years of generated posts, unless that is done, and time `signals` on them."""
    CACHE.mkdir(parents=True, exist_ok=True)
    db = db or CACHE / f"signals-{tickers}-{mentions}.db"
    subprocess.run(module("tickertone", "migrate", "--db", db), check=True, capture_output=True)
    if api.read("sentiment", db, resolution="1d", since="2024-12-29").is_empty():
        for first_day in range(0, DAYS, 73):
            posts = generated_posts(tickers, mentions * 73 // DAYS, first_day, 73)
            api.replay(posts, db, cashtags_only=True, resolutions="1d")
    with TemporaryDirectory() as folder:
        output = Path(folder, "signals.parquet")
        for flags in [[], ["--at", "open"], ["--at", "now"], ["--tickers", "QAAA"]]:
            run = timed(module("tickertone", "signals", "--db", db, "-o", output, *flags))
            rows = pl.read_parquet(output)
            print(
                f"signals {' '.join(flags)}: {len(rows):,} rows, {rows['posts'].sum():,} mentions",
                f"in {run.seconds:.1f} s ({run.cpu:.1f} s CPU), {run.megabytes:.0f} MB",
                flush=True,
            )


def generated_posts(tickers, count, first_day, days):
    """Posts of a tweet's length in order of time, the busiest ticker with 16 times the least's."""
    random = np.random.default_rng(first_day)
    names = np.array(
        ["Q" + "".join(chr(65 + n // 26**p % 26) for p in range(3)) for n in range(tickers)]
    )
    fame = np.geomspace(16, 1, tickers)
    seconds = np.sort(random.integers(first_day * 86400, (first_day + days) * 86400, count))
    return pl.DataFrame(
        {
            "ticker": random.choice(names, count, p=fame / fame.sum()),
            "word": random.choice(["great", "weak", "chart", "today"], count),
            "author": random.integers(10**17, 10**17 + 10**5, count),
            "created_at": seconds + int(START.timestamp()),
        }
    ).select(
        "created_at",
        pl.col("author").cast(pl.String),
        id=pl.format(f"{first_day}-{{}}", pl.row_index()),
        text=pl.format(
            "${} {} says note {} on the quarter, its orders and its outlook for the year",
            "ticker",
            "word",
            pl.row_index(),
        ),
    )


if __name__ == "__main__":
    main()
