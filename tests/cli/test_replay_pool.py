"""A replay on several processes gives the rows of one, and leaves nothing running."""

import bz2
import gzip
import io
import json
import os
import signal
import subprocess
import sys
import tarfile
from pathlib import Path

import orjson
import polars as pl
import pytest

from tests.support.posts import random_posts, write_dump
from tests.support.workers import eventually
from tickertone.replay import run, tasks

POSTS = random_posts(seed=5, count=3000)
LINES = [orjson.dumps(post) for post in POSTS]


@pytest.fixture
def pooled(monkeypatch):
    """Makes a few hundred kilobytes count as large."""
    monkeypatch.setattr(run, "SMALL_BYTES", 10_000)
    monkeypatch.setattr(tasks, "RANGE_BYTES", 50_000)


def one_file(folder):
    return write_dump(folder / "in.jsonl", LINES)


def one_compressed_file(folder):
    (folder / "in.gz").write_bytes(gzip.compress(b"\n".join(LINES)))
    return folder / "in.gz"


def many_files(folder):
    (folder / "in").mkdir()
    (folder / "in" / "empty.jsonl").touch()
    for at in range(6):
        (folder / "in" / f"{at}.gz").write_bytes(gzip.compress(b"\n".join(LINES[at::6])))
    return folder / "in"


def tar_of_bz2(folder):
    with tarfile.open(folder / "in.tar", "w") as tar:
        for at in range(6):
            member, data = tarfile.TarInfo(f"{at}.json.bz2"), bz2.compress(b"\n".join(LINES[at::6]))
            member.size = len(data)
            tar.addfile(member, io.BytesIO(data))
    return folder / "in.tar"


def table(folder):
    pl.DataFrame(POSTS).drop("news").write_csv(folder / "in.csv")
    return folder / "in.csv"


@pytest.mark.parametrize("shape", [one_file, one_compressed_file, many_files, tar_of_bz2, table])
def test_a_pool_stores_what_one_process_does(cli, tmp_path, request, shape, postgres_url):
    path, db = shape(tmp_path), postgres_url if shape is one_file else "pooled.db"
    alone = json.loads(cli("replay", path, "--json", "--db", "alone.db").stdout)
    request.getfixturevalue("pooled")

    shared = json.loads(cli("replay", path, "--json", "--db", db, "--jobs", 2).stdout)

    assert (shared["read"], shared["mentions"]) == (3000, alone["mentions"])
    assert cli("export", "sentiment", "--db", db).stdout == (
        cli("export", "sentiment", "--db", "alone.db").stdout
    )


def test_a_dry_run_in_a_pool_names_a_broken_line_by_its_number(cli, tmp_path, pooled):
    dump = write_dump(tmp_path / "in.jsonl", [*LINES[:2500], b'{"cut": "$A', *LINES[2500:]])

    result = cli("replay", dump, "--json", "--dry-run", "--jobs", 2)

    assert "in.jsonl:2501:" in result.stderr
    stored = json.loads(cli("replay", dump, "--json", "--jobs", 1).stdout)
    assert json.loads(result.stdout)["mentions"] == stored["mentions"]


def is_running(pid):
    stat = Path(f"/proc/{pid}/stat")
    return stat.exists() and ") Z " not in stat.read_text()


@pytest.mark.parametrize(
    ("victim", "number"),
    [("parent", signal.SIGKILL), ("parent", signal.SIGINT), ("child", signal.SIGKILL)],
)
def test_no_death_leaves_an_orphan(tmp_path, victim, number):
    """It is also a script with no `__main__` guard, reading a pipe."""
    script = tmp_path / "script.py"
    script.write_text(
        "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "from tickertone import cli, replay\nreplay.run.SMALL_RECORDS = 1\n"
        "cli.main(['replay', '-', '--jobs', '2', '--dry-run'])"
    )
    pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, script], **pipes) as parent:
        listed = Path(f"/proc/{parent.pid}/task/{parent.pid}/children")
        while len(children := listed.read_text().split()) < 2:
            parent.stdin.write(b"\n".join(LINES) + b"\n")
        os.kill(parent.pid if victim == "parent" else int(children[0]), number)

        assert parent.wait(60) != 0
        eventually(lambda: not any(map(is_running, children)))
        said = parent.stderr.read().decode()
    assert "Traceback" not in said
    assert ("run the replay again" in said) == (victim == "child")
