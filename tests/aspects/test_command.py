"""`tickertone aspects`, as users type it."""

import gzip
import json
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from threading import Thread

import click
import pytest

from tests.support.data import DATA
from tickertone.aspects.documents import MAX_TEXT_BYTES
from tickertone.cli.commands.aspects import highlighted

TEXT = "Café maker $ACME said that its revenue rose 12% in the quarter.\nIts costs soared 30%."
PAGE = f"""<!doctype html><html><head><meta charset="utf-8"><title>A quarter at a maker</title>
</head><body><nav><a href="/gold">Gold</a></nav><article><p>{TEXT}</p>
<p>{"The meeting was held in the main hall on Tuesday, as it is each year. " * 5}</p>
</article></body></html>"""


def said(report):
    found = (each for each in report["aspects"] if each["class"] != "Company")
    return [(each["company"], each["aspect"], each["polarity"]) for each in found]


EXPECTED = [("ACME", "revenue", "positive"), ("ACME", "costs", "negative")]


@pytest.mark.parametrize(
    "data",
    [
        TEXT.encode(),
        TEXT.replace("\n", "\r\n").encode("utf-16"),
        TEXT.encode("utf-8-sig"),
        TEXT.encode("cp1252"),
        gzip.compress(TEXT.encode(), mtime=0),
    ],
    ids=["utf-8", "utf-16", "marked", "cp1252", "gzip"],
)
def test_a_text_gives_the_same_however_it_was_saved(cli, tmp_path, data):
    (tmp_path / "article").write_bytes(data)
    report = json.loads(cli("aspects", "article", "--json").stdout)
    assert (report["text"], said(report)) == (TEXT, EXPECTED)
    spans = [span for each in report["aspects"] for span in each["spans"]]
    assert [TEXT[start:end] for start, end in spans] == ["$ACME", "revenue", "costs"]


def test_a_page_at_a_url_is_read_without_its_menus(cli, tmp_path):
    (tmp_path / "story.html").write_text(PAGE)
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.handle_request, daemon=True).start()
        result = cli("aspects", f"http://127.0.0.1:{server.server_port}/story.html", "--json")
    assert said(json.loads(result.stdout)) == EXPECTED


def test_the_table_gives_each_aspect_and_then_the_document(cli):
    lines = cli("aspects", "-", stdin="$ACME's costs soared 30%.").stdout.splitlines()
    assert ["ACME", "costs", "Burden", "negative"] in [line.split()[:4] for line in lines]
    assert lines[-1].startswith("Document: negative (-")
    assert "No aspects were found." in cli("aspects", "-", stdin="Hello there").stdout


def test_aspects_are_coloured_and_the_text_cannot_drive_the_terminal(cli):
    text = "\x1b[2J Revenue rose 12%, but costs soared 30%."
    shown = highlighted(json.loads(cli("aspects", "-", "--json", stdin=text).stdout))
    assert click.style("Revenue", fg="green", bold=True) in shown
    assert click.style("costs", fg="red", bold=True) in shown
    assert click.unstyle(shown) == text.replace("\x1b", " ")


def test_rows_are_judged_one_by_one_and_a_bad_one_loses_no_other(cli, tmp_path):
    row = {"text": "Crux soared 20% while Dyno plunged 20%"}
    lines = [json.dumps(row | {"target": "Crux"}), "{broken", json.dumps(row | {"target": "Dyno"})]
    (tmp_path / "rows.jsonl").write_text("\n".join(lines))
    result = cli("aspects", "rows.jsonl", "--json", code=1)
    reports = map(json.loads, result.stdout.splitlines())
    assert [(each["target"], each["polarity"]) for each in reports] == [
        ("Crux", "positive"),
        ("Dyno", "negative"),
    ]
    assert result.stderr.startswith("Error: rows.jsonl:2: ")


def test_score_carries_the_aspects(cli):
    line = cli("score", "-", "--scorer", "aspect", stdin=json.dumps({"text": TEXT})).stdout
    assert said(json.loads(line)["detail"]) == EXPECTED


REFUSED = {
    "the document is empty": b" \n",
    "larger than the limit of 2 MiB": b"a " * MAX_TEXT_BYTES,
    "not text": b"%PDF-1.7",
    "this is JSON": b'{"text": "Gold rose"}',
    "a feed, not an article": b'<?xml version="1.0"?><rss version="2.0"></rss>',
    "no article text": b"<html><body></body></html>",
}


@pytest.mark.parametrize("message", REFUSED)
def test_what_is_no_article_gets_one_line(cli, tmp_path, message):
    (tmp_path / "input").write_bytes(REFUSED[message])
    (line,) = cli("aspects", "input", code=1).output.splitlines()
    assert line.startswith(f"Error: input: {message}")


@pytest.mark.real_data
def test_a_real_report_of_missed_sales(cli):
    page = DATA / "news" / "article_foxbusiness_home_depot.html.gz"
    found = set(said(json.loads(cli("aspects", page, "--json").stdout)))
    assert {("HD", "shares", "negative"), (None, "S&P 500", "positive")} <= found
