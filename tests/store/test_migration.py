"""A database that 0.1.0 wrote is upgraded without losing anything.

`released/0.1.0.db.xz` is what that release made of the generated `released/posts.jsonl.xz`, with
`bing` and `tone`, pruned before 2024-11-08, and given two prices, a call, an alert and a cursor.
"""

import lzma
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from datetime import date
from pathlib import Path
from uuid import uuid4

import polars as pl
import psycopg2
import pytest
import sqlalchemy as sa
from alembic import command
from alembic.config import Config

from tests.store.helpers import assert_same, select
from tests.support.databases import run_sql, temporary_database
from tests.support.posts import post, tweet
from tickertone.errors import TickertoneError
from tickertone.store import migrations, open_database
from tickertone.store.database import Database
from tickertone.store.prune import prune
from tickertone.store.state import get_state

RELEASED = Path(__file__).parent / "released"
POSTS = lzma.decompress((RELEASED / "posts.jsonl.xz").read_bytes()).splitlines()
KEPT = [
    """SELECT ticker, scorer, posted_at, fingerprint, source, post_id, author, author_followers,
    author_posts, text, score, stored_at, label, handle, day, date_only FROM mentions""",
    """SELECT ticker, scorer, resolution, bucket, bucket_end, posts, positive, negative, mean
    FROM sentiment""",
    "SELECT ticker, scorer, day, posts, mean FROM sentiment_prices WHERE posts > 0",
    "SELECT ticker, bucket, rule, posts, authors, z, raised_at, due_at, delivered_at FROM alerts",
    "SELECT id, origin, reason, stored_at FROM dead_letters WHERE origin <> '403'",
    "SELECT ticker, definition FROM companies",
    *(f"SELECT * FROM {table}" for table in ["prices", "calls", "erasures"]),
]
KILLED_HALFWAY = """
import os, signal, sys
from tickertone.store import opening
from contextlib import nullcontext
shares = []
def advance(share):
    shares.append(share)
    if sum(shares) > 0.5:
        os.kill(os.getpid(), signal.SIGKILL)
opening.progress = lambda *_: nullcontext(advance)
opening.open_database(sys.argv[1], write=True)"""


def restore_released(url, folder):
    """Put the released database at `url`. For Postgres, its rows go into 0.1.0's schema."""
    path = folder / "released.db" if url.startswith("postgresql") else Path(url)
    path.write_bytes(lzma.decompress((RELEASED / "0.1.0.db.xz").read_bytes()))
    if str(path) == url:
        return url
    with Database(url, create=True) as db, db.write() as tx, closing(sqlite3.connect(path)) as old:
        config = Config(attributes={"connection": tx.connection})
        config.set_main_option("script_location", str(migrations.FOLDER))
        command.upgrade(config, "0004")
        for table in set(sa.inspect(tx.connection).get_table_names()) - {migrations.VERSION_TABLE}:
            rows = old.execute(f"SELECT * FROM {table}")
            names = [each[0] for each in rows.description]
            marks = ", ".join("%s = 1" if name == "date_only" else "%s" for name in names)
            if rows := rows.fetchall():
                sql = f"INSERT INTO {table} ({', '.join(names)}) VALUES ({marks})"
                tx.connection.exec_driver_sql(sql, rows)
    return url


@pytest.fixture
def released(db_url, tmp_path):
    return restore_released(db_url, tmp_path)


def kept(url):
    return [select(url, query) for query in KEPT]


def test_everything_survives_a_killed_upgrade_and_then_a_whole_one(released, cli):
    before = kept(released)
    assert all(before)

    killed = subprocess.run([sys.executable, "-c", KILLED_HALFWAY, released])
    assert killed.returncode == -signal.SIGKILL
    assert select(released, "SELECT * FROM tickertone_version") == [("0004",)]
    assert kept(released) == before

    cli("migrate", "--db", released)

    assert kept(released) == before
    assert select(released, "SELECT direction FROM alerts") == [(-1,)]
    assert select(released, "SELECT origin FROM dead_letters") == [("404",)]  # 403 was deleted.
    with open_database(released) as db, db.read() as tx:
        assert get_state(tx, "feed example") == {"cursor": 12}
    assert "Pruned before: 2024-11-08" in cli("status", "--db", released).stdout


def test_an_upgraded_database_goes_on_as_a_new_one_would(released, make_pipeline, tmp_path):
    upgraded, clean = (make_pipeline(db, scorers=("bing",)) for db in [released, tmp_path / "c.db"])
    clean.feed(*POSTS)
    prune(clean.db, date(2024, 11, 8))
    assert upgraded.rows("sentiment", scorer="bing").equals(clean.rows("sentiment"))
    by_channel = upgraded.rows("sentiment_by_channel", scorer="bing")
    sums = by_channel.group_by("ticker", "resolution", "bucket").agg(pl.sum("posts"))
    assert sorted(sums.rows()) == clean.rows("sentiment").select(sums.columns).rows()
    # The sources of pruned posts are unknown.
    counts = ["ticker", "channel", "resolution", "bucket", "posts", "positive", "negative", "mean"]
    since = {"scorer": "bing", "since": date(2024, 11, 8)}
    ours, theirs = (each.rows("sentiment_by_channel", **since) for each in [upgraded, clean])
    assert ours.select(counts).equals(theirs.select(counts))

    assert upgraded.feed(*POSTS).kept == 0

    later = [post("new", "$AAA good", "2024-11-21T10:00:00Z"), tweet(9005, "$BBB was deleted")]
    later[1] = later[1].replace(b"Tue Mar 05", b"Thu Nov 21")
    assert upgraded.feed(*later).kept == clean.feed(*later).kept == 2
    assert_same(upgraded, clean, ["sentiment", "mentions"], scorer="bing")


def test_an_older_tone_is_rescored_to_a_clean_replays_rows(released, cli, tmp_path, make_pipeline):
    select(
        released, """UPDATE state SET value = '{"bing": "1", "tone": "0"}' WHERE key = 'scorers'"""
    )
    posts = tmp_path / "posts.jsonl"
    posts.write_bytes(b"\n".join(POSTS))

    (line,) = cli("replay", posts, "--db", released, code=1).stderr.splitlines()
    assert "run `tickertone rescore --scorer tone`" in line
    cli("rescore", "--scorer", "tone", "--db", released)

    clean = make_pipeline(tmp_path / "clean.db", scorers=("tone",))
    prune(clean.db, date(2024, 11, 8))
    clean.feed(*(each for each in POSTS if b"regrettable" not in each))
    upgraded = make_pipeline(released)
    relations = ["sentiment", "sentiment_by_channel", "mentions"]
    assert_same(upgraded, clean, relations, scorer="tone", tickers=["AAA", "AAPL", "BBB", "CCC"])
    # Only the source's ticker field, which 0.1.0 did not keep, makes this Apple a company.
    assert upgraded.feed(*(each for each in POSTS if b"Boeing" in each)).kept == 0
    assert_same(upgraded, clean, relations, scorer="tone")
    assert upgraded.rows("mentions", scorer="tone@0")["post_id"].to_list() == ["9001"]
    assert upgraded.rows("sentiment", scorer="tone@0")["bucket"].min().date() == date(2024, 11, 1)


def test_the_writes_of_an_older_worker_fail_afterwards(released, cli):
    writes = [
        "UPDATE mention_rows SET text = NULL WHERE post_id = '1'",
        "INSERT INTO dirty (ticker, scorer, since) VALUES ('AAA', 'bing', '2024-11-20')",
        "SELECT since FROM dirty",  # It reads this before it writes any z.
        """INSERT INTO buckets (ticker, scorer, resolution, bucket, bucket_end, posts, positive,
        negative, total, squares)
        VALUES ('A', 'bing', '1d', '2024-11-20', '2024-11-21', 1, 0, 0, 0, 0)
        ON CONFLICT (ticker, scorer, resolution, bucket) DO NOTHING""",
    ]
    for write in writes:
        select(released, write)
    cli("migrate", "--db", released)

    for write in writes:
        with pytest.raises((psycopg2.Error, sqlite3.Error)):
            select(released, write)


def test_a_users_own_view_survives(released, cli):
    select(
        released,
        """CREATE VIEW mine AS SELECT ticker, posts FROM sentiment
        UNION SELECT ticker, posts FROM alerts UNION SELECT ticker, 0 FROM mentions""",
    )
    before = select(released, "SELECT * FROM mine")
    cli("migrate", "--db", released)
    assert select(released, "SELECT * FROM mine") == before


def test_roles_keep_their_rights_but_for_reading_state(postgres_url, tmp_path, cli, make_pipeline):
    url = restore_released(postgres_url, tmp_path)
    reader, writer = (f"{each}_{uuid4().hex}" for each in ["reader", "writer"])
    run_sql(
        url,
        f"""CREATE ROLE {reader} LOGIN PASSWORD 'p'; CREATE ROLE {writer} LOGIN PASSWORD 'p';
        GRANT SELECT ON sentiment, mentions, state, tickertone_version TO {reader};
        GRANT ALL ON ALL TABLES IN SCHEMA public TO {writer};
        GRANT ALL ON ALL SEQUENCES IN SCHEMA public TO {writer}""",
    )
    as_reader, as_writer = (
        sa.make_url(url).set(username=role, password="p").render_as_string(hide_password=False)
        for role in [reader, writer]
    )
    assert "run `tickertone migrate`" in cli("export", "mentions", "--db", as_reader, code=1).stderr
    with pytest.raises(TickertoneError, match="`tickertone migrate` as its owner"):
        open_database(as_writer, write=True)

    cli("migrate", "--db", url)

    pipeline = make_pipeline(as_writer, scorers=("bing",))
    assert pipeline.feed(post("new", "$AAA good", "2024-11-21T10:00:00Z")).kept == 1
    assert pipeline.db.address()
    for relation in ["sentiment", "sentiment_by_channel", "mentions"]:
        assert "AAA,bing" in cli("export", relation, "--db", as_reader).stdout
    with pytest.raises(psycopg2.errors.InsufficientPrivilege):
        run_sql(as_reader, "TABLE state")


def described(url):
    """Every table, column, key, index, option, view and sequence, as the database reports them."""
    with open_database(url, write=True) as db, db.read() as tx:
        found, schema = sa.inspect(tx.connection), {}
        for table in found.get_table_names():
            schema[table] = {
                "columns": [{k: str(v) for k, v in c.items()} for c in found.get_columns(table)],
                "key": found.get_pk_constraint(table)["constrained_columns"],
                "options": found.get_table_options(table),
            }
        schema["views"] = {
            name: found.get_view_definition(name).split() for name in found.get_view_names()
        }
        postgres = db.is_postgres
    rest = (
        [
            "SELECT indexdef FROM pg_indexes WHERE schemaname = 'public'",
            "SELECT sequencename, start_value, increment_by FROM pg_sequences",
            "SELECT relname, reloptions FROM pg_class WHERE reloptions IS NOT NULL AND oid > 16383",
        ]
        if postgres
        else [
            "SELECT sql FROM sqlite_schema WHERE type = 'index' AND sql IS NOT NULL",
            "SELECT name FROM sqlite_schema WHERE sql LIKE '%AUTOINCREMENT%'",
        ]
    )
    return schema | {query: select(url, query) for query in rest}


def test_the_migrations_arrive_at_the_declared_schema(released, tmp_path, request):
    if released.startswith("postgresql"):
        with temporary_database(request.getfixturevalue("postgres_server")) as url:
            declared = described(url)
    else:
        declared = described(str(tmp_path / "new.db"))
    assert described(released) == declared
