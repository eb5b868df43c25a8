"""Upgrade a database that 0.1.0 wrote: `python -m benchmarks.migration OLD_CHECKOUT`.

The older code replays tweets with two scorers. The upgrade is timed and checked, and the disk per
mention is measured before it, after it, and for a replay of the same tweets by today's code.
"""

import os
import subprocess
import tempfile
import time
from pathlib import Path

import click

from benchmarks.corpus import corpus
from benchmarks.timing import module
from tests.store.helpers import select
from tests.support.databases import Postgres

MENTIONS = "SELECT count(*), count(text), sum(label) FROM mentions WHERE scorer = 'bing'"
BUCKETS = "SELECT count(*), sum(posts), sum(positive) FROM sentiment"
TABLES = """SELECT sum(pg_total_relation_size(oid)) FROM pg_class
WHERE relkind = 'r' AND relnamespace = 'public'::regnamespace"""


def replay(posts, db, checkout):
    flags = ["--cashtags-only", "--scorer", "bing", "--scorer", "tone", "--db", db]
    variables = os.environ | {"PYTHONPATH": str(checkout / "streams")}
    command = module("tickertone", "replay", posts, *flags)
    subprocess.run(command, env=variables, check=True, stdout=subprocess.DEVNULL)


def bytes_per_mention(db):
    """All tables and indexes, over the mentions of one scorer."""
    size = select(db, TABLES)[0][0] if db.startswith("postgresql") else Path(db).stat().st_size
    return round(size / select(db, MENTIONS)[0][0])


def measure(name, old, new, posts, checkout):
    replay(posts, old, checkout)
    before = [select(old, query) for query in [MENTIONS, BUCKETS]]
    sizes = [bytes_per_mention(old)]
    started = time.perf_counter()
    subprocess.run(module("tickertone", "migrate", "--db", old), check=True)
    seconds = time.perf_counter() - started
    if [select(old, query) for query in [MENTIONS, BUCKETS]] != before:
        raise click.ClickException(f"the upgrade changed the rows in {name}")
    replay(posts, new, Path(__file__).parents[1])
    sizes += map(bytes_per_mention, [old, new])
    click.echo(
        f"{name}: {before[0][0][0]:,} mentions by two scorers upgraded in {seconds:.1f} s. "
        "Bytes a mention: {} before, {} upgraded, {} replayed anew".format(*sizes)
    )


@click.command(context_settings={"show_default": True})
@click.argument("checkout", type=click.Path(exists=True, resolve_path=True, path_type=Path))
@click.option("--posts", default=1_000_000)
def main(checkout, posts):
    """CHECKOUT holds the older code, as from `git worktree add ../old 94b19e3`."""
    tweets = corpus("dense", posts)
    with tempfile.TemporaryDirectory() as folder, Postgres() as server:
        measure("SQLite", f"{folder}/old.db", f"{folder}/new.db", tweets, checkout)
        measure("Postgres", server.new_database(), server.new_database(), tweets, checkout)


if __name__ == "__main__":
    main()
