"""`replay`, `export` and the commands around them, as users type them."""

import base64
import csv
import io
import json
import signal
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from random import Random

import orjson
import polars as pl
import pytest

from tests.support.posts import delete_notice, post, random_posts, tweet, write_dump
from tickertone.pipeline import batch
from tickertone.replay import loader


@pytest.fixture
def dump(tmp_path):
    return write_dump(tmp_path / "posts.jsonl", map(orjson.dumps, random_posts(5, 1500)))


def lines(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_a_second_replay_and_a_shuffled_one_change_nothing(cli, dump, db_url, monkeypatch):
    monkeypatch.setenv("TICKERTONE_DB", db_url)
    [first] = lines(cli("replay", dump, "--json"))
    exported = cli("export", "sentiment").stdout
    shuffled = dump.read_bytes().splitlines(keepends=True)
    Random(0).shuffle(shuffled)

    for again in (
        cli("replay", dump, "--json"),
        cli("replay", "-", "--json", stdin=b"".join(shuffled)),
    ):
        assert lines(again) == [
            {"read": 1500, "kept": 0, "mentions": 0, "dropped": {"duplicate": 1500}}
        ]
        assert cli("export", "sentiment").stdout == exported
    assert first["read"] == 1500 == first["kept"] + first["dropped"]["duplicate"]
    assert first["mentions"] == len(lines(cli("export", "mentions", "--format", "jsonl")))


def test_a_dry_run_counts_the_same_and_stores_nothing(cli, dump, tmp_path, monkeypatch):
    monkeypatch.setattr(loader, "DECODED_RECORDS", 1)
    monkeypatch.setattr(loader, "STORED_POSTS", 1)
    dry = cli("replay", dump, dump, "--dry-run", "--json").stdout

    assert list(tmp_path.iterdir()) == [dump]
    assert cli("replay", dump, dump, "--json").stdout == dry


def test_a_killed_replay_is_simply_run_again(cli, dump, db_url):
    command = [sys.executable, "-m", "tickertone", "replay", "-", "--db", db_url]
    cli("migrate", "--db", db_url)
    with subprocess.Popen(command, stdin=subprocess.PIPE) as replay:
        replay.stdin.write(b"".join(dump.read_bytes().splitlines(keepends=True)[:1000]))
        replay.stdin.flush()
        while not lines(cli("status", "--json", "--db", db_url))[0]["stale_series"]:
            assert replay.poll() is None
        replay.send_signal(signal.SIGKILL)

    cli("replay", dump, "--db", db_url)
    cli("replay", dump, "--db", "clean.db")
    for relation in "sentiment", "sentiment_prices":
        assert (
            cli("export", relation, "--db", db_url).stdout
            == cli("export", relation, "--db", "clean.db").stdout
        )


def test_a_broken_line_is_kept_with_its_place_and_bytes(cli, tmp_path, db_url):
    broken = b'{"id": "2", "text": "\xff\x00'
    write_dump(tmp_path / "in.jsonl", [post(1, "$A good"), b"", broken, post(3, "$A bad")])
    for _ in range(2):
        result = cli("replay", "in.jsonl", "--db", db_url)

    assert "in.jsonl:3" in result.stderr
    [letter] = lines(cli("dead-letters", "list", "--json", "--db", db_url))
    assert (letter["origin"], letter["reason"]) == ("in.jsonl:3", "malformed")
    assert base64.b64decode(letter["raw_base64"]).rstrip() == broken
    assert letter["id"] in cli("dead-letters", "list", "--db", db_url).stdout


def test_a_retry_stores_what_has_become_good_and_keeps_the_rest(cli, tmp_path, db_url, monkeypatch):
    monkeypatch.setenv("TICKERTONE_DB", db_url)
    soon = datetime.now(UTC) + timedelta(hours=3)
    write_dump(tmp_path / "in.jsonl", [post(1, "$A"), post(2, "$B", soon), b"{broken"])
    cli("replay", "in.jsonl", "--cashtags-only")
    monkeypatch.setattr(batch, "CLOCK_SKEW", timedelta(hours=4))

    [summary] = lines(cli("dead-letters", "retry", "--json"))
    assert summary == {"read": 2, "kept": 1, "mentions": 1, "dropped": {"malformed": 1}}
    assert lines(cli("status", "--json"))[0]["dead_letters"] == {"malformed": 1}
    cli("dead-letters", "drop", "--yes")
    assert cli("dead-letters", "list").stdout == ""


@pytest.mark.parametrize(
    "content", [b"", b"\n\n", b'{"limit": {"track": 1}}\n', b"{no\n{nor this\n"]
)
def test_a_file_with_no_readable_post_gets_one_line(cli, tmp_path, content):
    (tmp_path / "bad.jsonl").write_bytes(content)
    result = cli("replay", "bad.jsonl", code=1)
    assert result.stdout == ""
    assert result.stderr.count("\n") == 1
    assert "bad.jsonl" in result.stderr


def test_a_bad_file_costs_the_others_nothing(cli, tmp_path):
    write_dump(tmp_path / "bad.jsonl", [b"{no"])
    write_dump(tmp_path / "good.jsonl", [tweet(1, "$A good")])
    write_dump(tmp_path / "notices.jsonl", [delete_notice(9)])
    result = cli("replay", "bad.jsonl", "good.jsonl", "notices.jsonl", "--json", code=1)

    assert lines(result)[0]["kept"] == 1
    assert [line.split(":")[1] for line in result.stderr.splitlines() if "Error" in line] == [
        " bad.jsonl"
    ]


@pytest.mark.parametrize(
    "command",
    [
        "replay missing.jsonl",
        "export sentiment",
        "status",
        "rescore",
        "prune --before 2020-01-01",
        "dead-letters retry",
    ],
)
def test_a_mistake_gets_one_line_and_leaves_no_database(cli, tmp_path, command):
    assert cli(*command.split(), code=1).stderr.count("\n") == 1
    assert list(tmp_path.iterdir()) == []


def test_the_three_export_formats_hold_the_same_rows(cli, dump, db_url):
    cli("replay", dump, "--db", db_url)
    for name in "out.csv", "out.jsonl", "out.parquet":
        cli(
            "export",
            "sentiment",
            "--db",
            db_url,
            "--tickers",
            "aaa",
            "--since",
            "2024-12-01",
            "-o",
            name,
        )

    rows = pl.read_parquet("out.parquet")
    assert set(rows["ticker"]) == {"AAA"}
    assert rows["bucket"].min() == datetime(2024, 12, 1, tzinfo=UTC)
    assert rows.equals(rows.sort("ticker", "scorer", "resolution", "bucket"))
    assert rows.equals(pl.read_csv("out.csv", schema=rows.schema))
    assert rows.equals(pl.read_ndjson("out.jsonl", schema=rows.schema))


@pytest.mark.parametrize("text", ["=1+1 $A", "+1 $A", "-1 $A", "@SUM(1) $A", "\t=1 $A", " =1 $A"])
def test_exported_text_cannot_run_as_a_formula(cli, tmp_path, text):
    cli("replay", write_dump(tmp_path / "in.jsonl", [post(1, f"{text} bad", author="=A1")]))
    [row] = csv.DictReader(io.StringIO(cli("export", "mentions").stdout))

    assert (row["text"], row["author"], row["score"]) == (f"'{text} bad", "'=A1", "-1.0")
    assert lines(cli("export", "mentions", "--format", "jsonl"))[0]["text"] == f"{text} bad"


def test_status_tells_a_quiet_market_from_a_dead_feed(cli, tmp_path, monkeypatch):
    records = [post(1, "no ticker", datetime.now(UTC), source="quiet"), post(2, "$A", source="old")]
    cli("replay", write_dump(tmp_path / "in.jsonl", records))

    def states():
        return {k: v["state"] for k, v in lines(cli("status", "--json"))[0]["sources"].items()}

    assert states() == {"quiet": "live", "old": "behind"}
    monkeypatch.setattr("tickertone.store.status.SILENT_AFTER", timedelta(0))
    assert states() == {"quiet": "silent", "old": "silent"}
    assert "silent" in cli("status").stdout


def test_explain_gives_tickers_words_and_reasons(cli):
    said = cli("explain", "Amex wins, AT&amp;T won't").stdout
    assert "Tickers: AXP, T" in said
    assert "T bing: +1 (positive)  wins +1" in said
    assert "Dropped as own_account" in cli("explain", "$BA", "--author", "Boeing").stdout
    assert lines(cli("explain", "nice day", "--json"))[0]["dropped"] == "no_ticker"


def test_the_demo_keeps_to_its_own_files_and_repeats_itself(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("TICKERTONE_DB", "mine.db")
    monkeypatch.setattr("tickertone.demo.run.DAYS", 30)
    said = cli("demo").stdout

    assert "fictional" in said
    assert "ZAIR" in said
    assert cli("demo").stdout == said
    assert {path.stem for path in tmp_path.iterdir()} == {"tickertone-demo"}


def test_the_demo_does_not_replace_a_database_of_real_posts(cli, dump):
    cli("replay", dump, "--db", "tickertone-demo.db")
    assert "not made by the demo" in cli("demo", code=1).stderr
