"""Compose's move from Postgres 17 to 18, with the script and the real servers but no containers."""

import os
import shutil
import subprocess
from contextlib import ExitStack

import pytest

from tests.support.data import ROOT
from tests.support.databases import INSTALLED, Postgres, free_port, run_sql
from tests.support.posts import random_posts
from tickertone.store.grants import grant_reading


def test_the_upgrade_keeps_everything_and_never_starts_empty(make_pipeline):
    if not all((INSTALLED / version).is_dir() for version in ["17", "18"]):
        pytest.skip("needs Postgres 17 and 18; run .ci/postgres")
    with ExitStack() as stack:
        old = stack.enter_context(Postgres(INSTALLED / "17/bin", "tickertone", fsync="off"))
        url = old.new_database()
        before = make_pipeline(url)
        before.feed(*random_posts(seed=1, count=200))
        grant_reading(before.db, "reader", "secret")
        expected = {name: before.rows(name) for name in ["sentiment", "mentions"]}
        old.stop()

        new = Postgres(INSTALLED / "18/bin", "tickertone")
        stack.push(new)
        shutil.rmtree(new.data)
        script = shutil.copy(ROOT / "db/upgrade-postgres.sh", new.folder)

        def run(server, *arguments, dump=None):
            environment = {
                "PATH": f"{server.binaries}:{os.defpath}",
                "OLD_DATA": old.data,
                "PGDATA": new.data,
                "PGPORT": str(server.port if server is old else free_port()),
                "POSTGRES_PASSWORD": "it's new",
            }
            options = {"env": environment, "user": new.user, "cwd": new.folder, "input": dump}
            return subprocess.run(["sh", script, *arguments], capture_output=True, **options)

        assert b"CHANGELOG" in run(new, "start", "true").stderr
        dump = run(old, "dump").stdout
        assert run(new, "restore", dump=dump[: dump.rindex(b"COPY ")]).returncode == 1
        assert run(new, "start", "true").returncode == 1
        assert run(new, "restore", dump=dump).returncode == 0
        assert run(new, "start", "true").returncode == 0
        assert b"left alone" in run(new, "restore", dump=dump).stderr

        new.configure(port=new.port, listen_addresses="127.0.0.1", unix_socket_directories="")
        new.start()
        url = url.replace(str(old.port), str(new.port))
        after = make_pipeline(url.replace("tickertone@", "tickertone:it's new@"))
        assert all(after.rows(name).equals(rows) for name, rows in expected.items())
        assert run_sql(url.replace("tickertone@", "reader:secret@"), "TABLE sentiment")
        assert (old.data / "PG_VERSION").read_text() == "17\n"
