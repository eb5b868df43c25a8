"""Where commands write, and how they end when the reader has gone."""

import errno
import io
import json
import os
import pty
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import polars as pl
import pytest

from tests.support.posts import post
from tickertone.errors import TickertoneError
from tickertone.store.export import write_pages


@pytest.fixture(autouse=True)
def stored(cli):
    cli("replay", "-", "--scorer", "bing,vader,tone", stdin=post(1, "$ACME is great"))


@pytest.mark.parametrize("command", ["status", "export sentiment", "tickers list"])
def test_a_closed_pipe_ends_a_command_quietly(command):
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "wb") as closed:
        arguments = [sys.executable, "-m", "tickertone", *command.split()]
        done = subprocess.run(arguments, stdout=closed, stderr=subprocess.PIPE)
    assert (done.returncode, done.stderr) == (0, b"")


@pytest.mark.parametrize("flags", ["--scorer bing --scorer vader", "--scorer bing,vader"])
def test_export_takes_several_scorers(cli, flags):
    lines = cli("export", "mentions", "--format", "jsonl", *flags.split()).stdout.splitlines()
    assert [json.loads(line)["scorer"] for line in lines] == ["bing", "vader"]


@pytest.mark.parametrize(
    ("flags", "code", "message"),
    [
        ("--scorer bign -o out.csv", 1, "has no bign: it keeps bing, "),
        ("--resolution 1D -o out.csv", 1, "has no 1D: it keeps "),
        ("-o out.xlsx", 2, "or give --format"),
    ],
)
def test_export_writes_nothing_after_a_mistake(cli, flags, code, message):
    assert message in cli("export", "sentiment", *flags.split(), code=code).stderr
    assert not list(Path().glob("out.*"))


def test_a_report_can_go_to_standard_output(cli):
    page = cli("report", "-o", "-").stdout
    assert page.startswith("<!doctype html>") and page.endswith("</html>\n")
    assert not Path("-").exists()


def test_a_mistyped_command_gets_the_nearest_name(cli):
    assert "Did you mean 'correlate'?" in cli("corelate", code=2).stderr


def test_a_parquet_export_that_cannot_be_written_says_so_in_one_line():
    class Full(io.BytesIO):
        def write(self, data):
            raise OSError(errno.ENOSPC, "No space left on device")

    with pytest.raises(TickertoneError, match=r"the export is incomplete.*No space left"):
        write_pages([pl.DataFrame({"posts": [1]})], {"posts": pl.Int64}, "parquet", Full())


CODES = "\x1b]0;title\x07 \x1b[2J \x9b2J \x08 \rover"


def on_a_terminal(*arguments):
    """Return what a command writes to a terminal on both of its streams."""
    screen, terminal = pty.openpty()
    command = [sys.executable, "-m", "tickertone", *arguments]
    environment = {**os.environ, "TERM": "xterm", "COLUMNS": "200"}
    with subprocess.Popen(command, stdout=terminal, stderr=terminal, env=environment):
        os.close(terminal)
        shown = b""
        with suppress(OSError):  # Linux's way to say that the command has gone.
            while block := os.read(screen, 2**16):
                shown += block
    os.close(screen)
    return shown.decode()


@pytest.mark.parametrize(
    "arguments",
    [
        ["export", "mentions", "--format", "csv"],
        ["export", "mentions", "--format", "jsonl"],
        ["status"],
        ["replay", f"absent{CODES}.jsonl"],
    ],
)
def test_no_escape_code_of_a_post_reaches_a_terminal(cli, arguments):
    cli("replay", "-", stdin=post(2, f"$ACME {CODES}", source=CODES))

    shown = on_a_terminal(*arguments)

    assert "]0;title" in shown and "u001b[0m" not in shown
    assert not [code for code in CODES.split(" ") if code in shown]


def test_data_for_a_pipe_stays_exact(cli):
    cli("replay", "-", stdin=post(2, f"$ACME {CODES}"))
    assert CODES.encode() in cli("export", "mentions", "--format", "csv").stdout_bytes


@pytest.mark.parametrize("log_format", ["text", "json"])
def test_no_escape_code_reaches_the_log(log_format):
    script = "import logging, sys, tickertone.logs as logs; logs.start_logging(sys.argv[1])\n"
    script += "logging.error(sys.argv[2])"
    done = subprocess.run([sys.executable, "-c", script, log_format, CODES], capture_output=True)
    assert "title" in (line := done.stderr.decode().strip()) and line.isprintable()


def test_a_progress_bar_and_a_table_keep_their_own_codes():
    Path("in.jsonl").write_bytes(post(2, "$ACME is fine"))
    for arguments in ["replay", "in.jsonl"], ["status"]:
        shown = on_a_terminal(*arguments)
        assert "\x1b[" in shown and "u001b" not in shown
