"""Replay beside its peers, and beside itself."""

import subprocess
import tempfile
from functools import partial
from itertools import islice
from pathlib import Path

from benchmarks.corpus import corpus
from benchmarks.timing import check_agreement, module, race, timed
from tests.support.databases import run_sql, temporary_database


def ours(file, *more, url=None):
    return module("tickertone", "replay", file, *more, *(["--db", url] if url else ["--dry-run"]))


def cashtags(file, url=None):
    return ours(file, "--cashtags-only", url=url)


def duck(file, url=None):
    return module("benchmarks.peers.duck", file, *filter(None, [url]))


def loop(file, url):
    return module("benchmarks.peers.loop", file, url)


def stored(server, command):
    """Time a command, which takes a URL, on a new database."""
    with temporary_database(server.url) as url:
        run_sql(url, "CHECKPOINT")
        return timed(command(url=url), server)


def race_stored(title, server, runs, commands):
    """The first command is ours. The others must agree with it before they are timed."""
    (_, first), *peers = commands.items()
    with temporary_database(server.url) as expected:
        timed(first(url=expected))
        for name, command in peers:
            with temporary_database(server.url) as url:
                timed(command(url=url))
                check_agreement(name, expected, url)
    return race(
        title, runs, {name: partial(stored, server, each) for name, each in commands.items()}
    )


def against_peers(server, posts, runs):
    dense, firehose = corpus("dense", posts), corpus("firehose", posts)
    packed = firehose.with_suffix(".jsonl.zst")
    if not packed.exists():
        subprocess.run(["zstd", "-q", firehose, "-o", packed], check=True)

    commands = {"tickertone": cashtags, "DuckDB": duck, "loop": loop}
    on = {name: partial(command, dense) for name, command in commands.items()}
    times = race_stored("Dense, stored", server, runs, on)
    ratios = {
        "replay_dense_stored": _ratio(times, "DuckDB"),
        "replay_vs_loop": _ratio(times, "loop"),
    }
    for key, file in [("dense", dense), ("firehose", firehose), ("firehose_zstd", packed)]:
        contenders = {"tickertone": cashtags(file), "DuckDB": duck(file), "with names": ours(file)}
        times = race(
            f"{key}, up to the database",
            runs,
            {n: partial(timed, c) for n, c in contenders.items()},
        )
        ratios[f"replay_{key}"] = _ratio(times, "DuckDB")
        ratios[f"names_cost_{key}"] = _ratio(times, "with names")
    return ratios


def scaling(server, posts, runs):
    """Time per post with ten times the posts, and into a database that holds ten times as many."""
    large, small = corpus("dense", posts), corpus("dense", posts // 10)
    sizes = {"large": partial(ours, large), "small": partial(ours, small)}
    times = race(
        "Ten times the posts", runs, {n: partial(stored, server, c) for n, c in sizes.items()}
    )
    growth = large.stat().st_size / small.stat().st_size

    with tempfile.TemporaryDirectory() as folder:
        more = Path(folder, "more.jsonl")
        more.write_bytes(small.read_bytes().replace(b" qaa", b" rzz"))

        def after(history):
            with temporary_database(server.url) as url:
                timed(ours(history, url=url))
                run_sql(url, "CHECKPOINT")
                return timed(ours(more, url=url), server)

        onto = race(
            "Ten times the rows stored",
            runs,
            {"large": partial(after, large), "small": partial(after, small)},
        )
    return {
        "ten_times_posts": times["large"].seconds / growth / times["small"].seconds,
        "ten_times_stored": onto["large"].seconds / onto["small"].seconds,
        "replay_megabytes": times["large"].megabytes,
    }


def start_up(runs):
    with tempfile.TemporaryDirectory() as folder, corpus("dense", 1).open("rb") as lines:
        file, database = Path(folder, "small.jsonl"), Path(folder, "small.db")
        file.write_bytes(b"".join(islice(lines, 100)))

        def small():
            database.unlink(missing_ok=True)
            return timed(ours(file, url=database))

        times = race(
            "Start-up",
            3 * runs,
            {"--help": partial(timed, module("tickertone", "--help")), "100 posts": small},
        )
    return {
        "help_seconds": times["--help"].seconds,
        "small_replay_seconds": times["100 posts"].seconds,
    }


def _ratio(times, other):
    return times[other].seconds / times["tickertone"].seconds
