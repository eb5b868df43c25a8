"""The database as a server: roles, TLS, outages and frozen writers."""

import os
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor
from threading import Event
from uuid import uuid4

import psycopg2
import pytest
from sqlalchemy import make_url

from tests.support.databases import Postgres, free_port, run_sql
from tests.support.posts import post, write_dump
from tests.support.proxy import proxy
from tickertone.errors import DatabaseUnavailable, TickertoneError
from tickertone.store import locks, open_database
from tickertone.store.relations import RELATIONS


@pytest.fixture(scope="module")
def tls_server():
    server = Postgres(ssl="on")
    key, certificate = server.data / "server.key", server.data / "server.crt"
    request = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=127.0.0.1"
    subprocess.run(
        [*request.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True
    )
    server.own(key)
    rules = "hostssl all postgres 127.0.0.1/32 trust\nhostssl all all 127.0.0.1/32 scram-sha-256\n"
    (server.data / "pg_hba.conf").write_text(rules)
    with server:
        yield server


def test_tls_is_set_in_the_url(tls_server, make_pipeline):
    url = tls_server.new_database()
    verified = make_pipeline(f"{url}?sslmode=verify-full&sslrootcert={tls_server.data}/server.crt")

    assert verified.feed(post(1, "$A good")).kept == 1
    with pytest.raises(TickertoneError, match=r"no encryption|SSL off"):
        open_database(f"{url}?sslmode=disable")


def test_the_reader_role_reads_every_relation_and_writes_nothing(tls_server, cli, monkeypatch):
    url, role = tls_server.new_database(), f"reader_{uuid4().hex}"
    monkeypatch.setenv("TICKERTONE_READER_PASSWORD", "it's-secret")
    for _ in range(2):
        cli("grant", role, "--db", url)
    reader = url.replace("postgres@", f"{role}:it's-secret@")

    for relation in RELATIONS:
        assert cli("export", relation, "--db", reader).stdout.startswith("ticker,")
    private = ["state", "dead_letters", "positions", "blocked", "posts"]
    for statement in ["DELETE FROM prices", *(f"TABLE {table}" for table in private)]:
        with pytest.raises(psycopg2.errors.InsufficientPrivilege):
            run_sql(reader, statement)


def test_writing_goes_on_after_an_outage(tls_server, make_pipeline):
    pipeline = make_pipeline(tls_server.new_database())
    tls_server.stop("immediate")
    try:
        with pytest.raises(DatabaseUnavailable):
            pipeline.write(post(1, "$A good"))
    finally:
        tls_server.start()

    assert pipeline.feed(post(1, "$A good")).kept == 1


def test_a_frozen_writer_loses_the_lock_and_its_transaction(
    postgres_url, make_pipeline, monkeypatch
):
    frozen, other = make_pipeline(postgres_url), make_pipeline(postgres_url)

    with pytest.raises(DatabaseUnavailable), frozen.db.write() as tx:
        monkeypatch.setattr(locks, "STALLED_SECONDS", 2)
        tx.execute("INSERT INTO prices (ticker, day) VALUES ('A', '2024-01-02')")
        assert other.feed(post(1, "$A good")).kept == 1

    assert other.rows("prices").is_empty()


def new_role(url):
    """A role that owns nothing, and the URL that logs in with it."""
    role = f"role_{uuid4().hex}"
    run_sql(url, f"CREATE ROLE {role} LOGIN PASSWORD 'p'")
    return role, make_url(url).set(username=role, password="p").render_as_string(False)


@pytest.mark.parametrize("same_role", [True, False])
def test_a_writer_frozen_while_sending_rows_holds_up_one_shard_for_a_while(
    postgres_url, make_pipeline, monkeypatch, caplog, same_role
):
    open_database(url := postgres_url, write=True).close()
    if not same_role:
        role, url = new_role(postgres_url)
        for kind in "TABLES", "SEQUENCES":
            run_sql(postgres_url, f"GRANT ALL ON ALL {kind} IN SCHEMA public TO {role}")
    other, frozen, thawed = make_pipeline(url), Event(), Event()
    other.write(post(1, "$B to load what a first write needs"))

    def send(target, data):
        before, *after = data.partition(b"freezes here")
        target.sendall(before)
        if any(after):
            frozen.set()
            thawed.wait(60)
            target.sendall(b"".join(after))

    direct = make_url(postgres_url)
    with proxy((direct.host, direct.port or 5432), send) as port, ThreadPoolExecutor() as pool:
        slow = direct.set(host="127.0.0.1", port=port, query={"sslmode": "disable"})
        writer = make_pipeline(slow.render_as_string(hide_password=False))
        monkeypatch.setattr(locks, "STALLED_SECONDS", 3)
        stalled = pool.submit(writer.write, post(2, "$A freezes here"))
        assert frozen.wait(60)
        assert other.write(post(3, "$B good")).kept == 1
        assert not caplog.text
        assert other.write(post(4, "$A good")).kept == 1
        thawed.set()
        with pytest.raises(DatabaseUnavailable):
            stalled.result()

    assert re.search(rf"tickertone .+ pid {os.getpid()}' \(role ", caplog.text)
    assert other.rows("mentions", tickers=["A"])["post_id"].to_list() == ["4"]


def test_a_role_that_may_not_create_tables_gets_one_line(postgres_url, cli, tmp_path):
    posts = write_dump(tmp_path / "posts.jsonl", [post(1, "$A good")])
    (line,) = cli("replay", posts, "--db", new_role(postgres_url)[1], code=1).stderr.splitlines()
    assert "permission denied" in line
    assert "run `tickertone migrate` as its owner" in line


def test_a_replay_whose_connection_is_cut_gets_one_line(postgres_url, cli, tmp_path):
    cli("migrate", "--db", postgres_url)
    run_sql(
        postgres_url,
        """CREATE FUNCTION cut() RETURNS trigger LANGUAGE plpgsql
        AS 'BEGIN PERFORM pg_terminate_backend(pg_backend_pid()); RETURN new; END';
        CREATE TRIGGER cut BEFORE INSERT ON posts FOR EACH ROW EXECUTE FUNCTION cut()""",
    )
    posts = write_dump(tmp_path / "posts.jsonl", [post(1, "$A good")])
    said = cli("replay", posts, "--db", postgres_url, code=1).stderr
    assert said.count("\n") == 1, said
    assert said.startswith("Error: database ")


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://me:hunter2@127.0.0.1:{port}/x",
        "postgresql://me@127.0.0.1:{port}/x?password=hunter2",
        "postgresql://me:a@hunter2@127.0.0.1:{port}/x",
        "postgresql://me:hunter2@127.0.0.1:port/x",
        "postgresql:/me:hunter2@127.0.0.1:{port}/x",
        "postgresql:me:hunter2@127.0.0.1:{port}/x",
        "mysql://me:hunter2@127.0.0.1/x",
        "host=127.0.0.1 password=hunter2",
    ],
)
def test_an_unusable_database_gets_one_line_without_the_password(cli, url):
    message = cli("migrate", "--db", url.format(port=free_port()), code=1).stderr
    assert message.count("\n") == 1
    assert "hunter2" not in message


def test_a_database_from_a_newer_release_is_refused(db_url):
    with open_database(db_url, write=True) as db, db.write() as tx:
        tx.execute("UPDATE tickertone_version SET version_num = '9999'")
    with pytest.raises(TickertoneError, match="newer tickertone"):
        open_database(db_url, write=True)


def test_a_file_that_is_not_a_database_is_left_alone(cli, tmp_path):
    (tmp_path / "notes.txt").write_text("not a database, but important\n" * 20)
    assert "not a database" in cli("migrate", "--db", "notes.txt", code=1).stderr
    assert (tmp_path / "notes.txt").read_text() == "not a database, but important\n" * 20
