"""Run the faults, and compare what the workers stored with a clean replay of the same records."""

import random
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle, islice
from pathlib import Path
from typing import NamedTuple

import polars as pl

from tests.faults.cluster import Cluster
from tests.faults.kinds import KINDS, PRUNED_UNTIL
from tests.faults.posts import records
from tests.support.databases import Postgres, run_sql
from tests.support.kafka import own_kafka
from tickertone.store import open_database
from tickertone.store.relations import read_relation

DAY = ["ticker", "scorer", "bucket"]


class Verdict(NamedTuple):
    mentions: int
    """In the clean replay."""
    lost: int
    """Mentions missing from daily buckets, and broken records missing from the dead letters."""
    doubled: int
    differing: list[str]
    """The relations that are not the same, bit for bit."""


def prove(posts, faults, seed, kinds=tuple(KINDS), module="tests.faults.rigged", say=print):
    rng = random.Random(seed)
    everything = list(records(posts, seed))
    plan = rng.sample(list(islice(cycle(kinds), faults)), faults)
    with (
        tempfile.TemporaryDirectory() as folder,
        Postgres() as postgres,
        own_kafka() as kafka,
        Cluster(Path(folder), kafka, postgres, rng, module) as cluster,
        ThreadPoolExecutor(1) as publisher,
    ):
        for number, fault in enumerate(plan):
            fewest, most = KINDS[fault]
            cluster.staff(rng.choice([fewest, fewest, most]) if number else fewest, most)
            say(f"{number + 1:4} {fault.__name__}, {len(cluster.workers)} working")
            cluster.in_flight = everything[
                posts * number // faults : posts * (number + 1) // faults
            ]
            cluster.publishing = publisher.submit(cluster.publish, cluster.in_flight, seconds=1)
            time.sleep(rng.uniform(0.1, 0.8))
            fault(cluster)
            cluster.publishing.result()
        cluster.drain()
        clean = postgres.new_database()
        scorers = ",".join(cluster.scorers)
        cluster.command("migrate", "--db", clean)
        cluster.command("rebuild", "--db", clean, "--baseline-days", cluster.baseline_days)
        cluster.replay(everything + cluster.extra, clean, "--scorer", scorers)
        return compare(cluster.db, clean)


def compare(live_url, clean_url):
    live, clean = _contents(live_url), _contents(clean_url)
    daily = [
        each["sentiment"].filter(resolution="1d").select(*DAY, pl.col("posts") * sign)
        for each, sign in ((live, 1), (clean, -1))
    ]
    excess = pl.concat(daily).group_by(DAY).sum()["posts"]
    broken = [
        {bytes(raw) for (raw,) in run_sql(url, "SELECT raw FROM dead_letters")}
        for url in (live_url, clean_url)
    ]
    return Verdict(
        mentions=clean["mentions"].height,
        lost=-excess.clip(upper_bound=0).sum() + len(broken[1] - broken[0]),
        doubled=excess.clip(lower_bound=0).sum(),
        differing=[name for name in live if not _bits(live[name]).equals(_bits(clean[name]))],
    )


def _contents(url):
    """Pruned days have no mentions, nor the buckets of a scorer that came later."""
    kept = (pl.col("scorer") == "bing") | (pl.col("bucket") >= PRUNED_UNTIL)
    with open_database(url) as db:
        return {
            "sentiment": read_relation(db, "sentiment").filter(kept),
            "sentiment_by_channel": read_relation(db, "sentiment_by_channel").filter(kept),
            "mentions": read_relation(db, "mentions", since=PRUNED_UNTIL.date()).drop("stored_at"),
        }


def _bits(rows):
    return rows.with_columns(pl.col(pl.Float64).reinterpret(dtype=pl.UInt64))
