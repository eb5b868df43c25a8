"""Replay beside its peers, and beside itself."""

import os
import tempfile
from contextlib import nullcontext
from functools import partial
from itertools import islice
from pathlib import Path

from benchmarks.corpus import corpus, reddit_dump, tables, tar_of_bz2
from benchmarks.timing import check_agreement, module, race, timed
from tests.support.databases import run_sql, temporary_database


def ours(file, *more, url=None):
    return module("tickertone", "replay", file, *more, *(["--db", url] if url else ["--dry-run"]))


def cashtags(file, url=None):
    return ours(file, "--cashtags-only", url=url)


def duck(file, url=None):
    return module("benchmarks.peers.duck", file, *filter(None, [url]))


def stored(server, command):
    """Time a command, which takes a URL, on a new database."""
    with temporary_database(server.url) as url:
        run_sql(url, "CHECKPOINT")
        return timed(command(url=url), server)


def race_stored(title, server, runs, commands):
    """The first command is ours. In the first round, each other must agree with it."""
    ours, unchecked = next(iter(commands)), set(commands)

    def run(name):
        first = name in unchecked
        unchecked.discard(name)
        kept = first and name == ours
        with nullcontext(expected) if kept else temporary_database(server.url) as url:
            run_sql(url, "CHECKPOINT")
            result = timed(commands[name](url=url), server)
            if first and not kept:
                check_agreement(name, expected, url)
            return result

    with temporary_database(server.url) as expected:
        return race(title, runs, {name: partial(run, name) for name in commands})


def race_commands(title, runs, commands):
    """The first is run once beforehand, so that all find their input in the page cache."""
    timed(next(iter(commands.values())))
    return race(title, runs, {name: partial(timed, each) for name, each in commands.items()})


def dense(server, posts, runs):
    file = corpus("dense", posts)
    contenders = {"tickertone": cashtags(file), "DuckDB": duck(file), "with names": ours(file)}
    dry = race_commands("Dense, up to the database", runs, contenders)
    on_postgres = {"tickertone": partial(cashtags, file), "DuckDB": partial(duck, file)}
    postgres = race_stored("Dense, stored in Postgres", server, runs, on_postgres)

    def embedded(command, name):
        with tempfile.TemporaryDirectory() as folder:
            return timed(command(file, Path(folder, name)))

    own_files = {
        "tickertone": partial(embedded, cashtags, "posts.db"),
        "DuckDB": partial(embedded, duck, "posts.duckdb"),
    }
    return {
        "replay_dense": _ratio(dry, "DuckDB"),
        "names_cost_dense": _ratio(dry, "with names"),
        "serial_share": dry["tickertone"].parent_cpu / dry["tickertone"].cpu,
        "replay_dense_stored": _ratio(postgres, "DuckDB"),
        "replay_dense_sqlite": _ratio(
            race("Dense, each in its own file", runs, own_files), "DuckDB"
        ),
    }


def firehose(server, posts, runs):
    """Three times as many lines, since each costs a third as much."""
    file = corpus("firehose", 3 * posts)
    contenders = {"tickertone": cashtags(file), "DuckDB": duck(file), "with names": ours(file)}
    times = race_commands("Firehose, up to the database", runs, contenders)
    return {
        "replay_firehose": _ratio(times, "DuckDB"),
        "replay_firehose_names": times["DuckDB"].seconds / times["with names"].seconds,
    }


def other_inputs(server, posts, runs):
    reddit, (tar, members) = reddit_dump(posts), tar_of_bz2(posts // 5)
    test_all = f"ls {members}/* | xargs -P {os.process_cpu_count()} -n 4 bzip2 -t"
    races = {
        "reddit_zstd": {"tickertone": ours(reddit), "peer": ["zstd", "-tq", "--long=31", reddit]},
        "tar_bz2": {"tickertone": ours(tar), "peer": ["sh", "-c", test_all]},
        **{
            file.suffix[1:]: {"tickertone": cashtags(file), "peer": duck(file)}
            for file in tables(posts)
        },
    }
    return {
        f"replay_{key}": _ratio(race_commands(key, runs, commands), "peer")
        for key, commands in races.items()
    }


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
