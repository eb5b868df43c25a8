"""What the docs show works: every command, query, script and settings file in them."""

import os
import re
import shlex
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import click
import pytest

from scripts.generate import generated
from tests.support.data import DATA, ROOT
from tickertone.cli import main
from tickertone.settings import load_settings
from tickertone.store import open_database

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, *languages):
    found = re.findall(r"(?ms)^```(\w+)\n(.*?)^```$", page.read_text("utf-8"))
    return [code for language, code in found if language in languages]


def pages_with(*languages):
    return pytest.mark.parametrize(
        "page", [page for page in PAGES if blocks(page, *languages)], ids=lambda page: page.name
    )


def shell(script, folder):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = {k: v for k, v in os.environ.items() if not k.startswith("TICKERTONE_")}
    command = ["bash", "-eo", "pipefail", "-c", script]
    done = subprocess.run(
        command, cwd=folder, env=environment | {"PATH": path}, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr


@pytest.fixture(scope="module")
def users_files(tmp_path_factory):
    """The files that the examples name, and the databases that they take for granted."""
    folder = tmp_path_factory.mktemp("docs")
    (folder / "stocknet").symlink_to(DATA / "stocknet")
    with tarfile.open(DATA / "calls" / "calls.tar.xz") as calls:
        calls.extractall(folder / "calls", filter="data")
    shell(
        """mkdir prices transcripts ratings
        cp stocknet/prices/BA.* prices/
        cp stocknet/prices/AAPL.* HistoricalData.csv
        cp stocknet/tweets-2014.jsonl.zst tweets.jsonl.zst
        find calls -name '201[2-7]-*-AAPL.txt' -exec cp {} transcripts/ ';'
        find calls -name 'AAPL_*.json' -exec cp {} ratings/ ';'
        cp transcripts/2012-01-24-AAPL.txt 2024-05-02-ACME.txt
        tickertone demo
        tickertone replay tweets.jsonl.zst --tickers BA,T
        tickertone prices import prices""",
        folder,
    )
    return folder


@pytest.mark.real_data
@pages_with("sh", "python")
def test_commands_and_scripts_run(page, users_files, tmp_path):
    shutil.copytree(users_files, tmp_path, symlinks=True, dirs_exist_ok=True)
    shell("".join(blocks(page, "sh")), tmp_path)
    (tmp_path / "example.py").write_text("".join(blocks(page, "python")), "utf-8")
    shell("python example.py", tmp_path)


@pages_with("console")
def test_commands_that_need_a_network_have_real_flags(page):
    script = "".join(blocks(page, "console")).replace("\\\n", " ")
    for line in script.splitlines():
        program, *words = shlex.split(line, comments=True) or [""]
        if program == "make":
            assert f"\n{words[0]}:" in (ROOT / "Makefile").read_text()
        elif program == "tickertone":
            command = main
            while isinstance(command, click.Group):
                command = command.get_command(click.Context(command), words.pop(0))
            command.make_context(program, words, **main.context_settings)


@pages_with("sql")
def test_queries_run_on_both_databases(page, db_url):
    with open_database(db_url, write=True) as db, db.read() as tx:
        for query in blocks(page, "sql"):
            assert tx.connection.exec_driver_sql(query).returns_rows


@pages_with("toml")
def test_settings_are_accepted(page, tmp_path):
    for toml in blocks(page, "toml"):
        (tmp_path / "example.toml").write_text(toml, "utf-8")
        load_settings(file=tmp_path / "example.toml")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_generated_files_are_current():
    stale = [path for path, text in generated().items() if (ROOT / path).read_text("utf-8") != text]
    assert stale == [], "run `make generate`"


def test_every_command_has_an_example():
    sections = generated()["docs/commands.md"].split("\n## ")[1:]
    assert len(sections) > 20
    assert [each.split("\n")[0] for each in sections if "Example" not in each] == []


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "tickertone", "--help"]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "click" in imports
    assert not re.search(r" (polars|numpy|sqlalchemy|faust|kafka|httpx|sklearn|nltk)\b", imports)


def test_help_lists_every_command_by_task_with_its_whole_summary(cli):
    modules = [path.stem for path in (ROOT / "streams/tickertone/cli/commands").glob("[a-z]*.py")]
    listed = re.findall(r"(?m)^  ([a-z][a-z-]+)  +[A-Z]", text := cli("--help").stdout)

    assert sorted(listed) == sorted(name.replace("_", "-") for name in modules)
    assert "..." not in text.partition("\n")[2]
