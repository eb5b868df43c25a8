import gzip
import json
from pathlib import Path

import pytest
from lxml import html

from tests.calls.samples import CEO, FIRST, LAYOUTS, QA, own_json, seeking_alpha, street_events
from tickertone.calls.labels import SCORES, TERMS
from tickertone.store import open_database
from tickertone.store.relations import read_relation


def write(name, text):
    Path(name).write_text(text, "utf-8")
    return name


def results(run):
    return [json.loads(line) for line in run.stdout.splitlines()]


def test_json_holds_the_counts_scores_and_questions(cli):
    (result,) = results(cli("call", write("call.txt", seeking_alpha()), "--json"))

    assert (result["file"], result["ticker"], result["tones"]) == ("call.txt", "ACME", "bing+lm")
    assert (result["questions"], result["answers"]) == (3, 5)
    # The paragraphs' tones are 1 | 1, 0, 0;  -1 | -1;  0 | 0.
    assert (result["global_tone"], result["majority_tone"]) == (0, 1)
    assert result["weighted_tone"] == pytest.approx(1 / 3)
    assert [(each["speaker"], each["degree"]) for each in result["winning"]] == [("René O’Dell", 2)]


def test_people_see_the_winning_and_losing_questions_with_their_speakers(cli):
    text = seeking_alpha().replace("Why is Europe weak?", "And Europe?\x1b[2J")

    winning, losing = cli("call", write("call.txt", text)).stdout.split("Losing questions")

    assert "René O’Dell" in winning
    assert "Ida Vance" in losing and "And Europe?" in losing and "\x1b" not in losing


def test_thanks_are_scored_but_not_quoted_as_a_question(cli):
    qa = [*QA, (FIRST, ["Thanks very much."]), (CEO, ["A bad, weak loss."])]
    file = write("call.json", own_json(qa))

    said, (result,) = cli("call", file).stdout, results(cli("call", file, "--json"))

    assert "Thanks very much." in [each["text"] for each in result["losing"]]
    assert "Thanks very much" not in said
    assert "Losing questions: 1 (0 shown" in said


def test_the_command_and_the_page_label_and_define_the_scores_alike(cli):
    said = cli("call", write("call.txt", seeking_alpha()), "--html", "call.html").stdout

    for text in " ".join(said.split()), html.parse("call.html").getroot().text_content():
        assert TERMS in text
        assert all(label in text and meaning in text for label, meaning in SCORES.values())


@pytest.mark.parametrize("layout", LAYOUTS)
def test_files_as_people_save_them_give_the_same_result(cli, layout):
    text = layout().replace("\n", "\r\n")
    for encoding in ("utf-8", "utf-8-sig", "utf-16", "cp1252"):
        Path(f"{encoding}.txt").write_bytes(text.encode(encoding))
    Path("call.txt.gz").write_bytes(gzip.compress(text.encode()))

    clean, *others = (each | {"file": ""} for each in results(cli("call", ".", "--json")))

    assert others == [clean] * 4


def test_bad_files_are_named_and_the_batch_goes_on(cli):
    Path("noise.bin").write_bytes(bytes(range(256)) * 4)
    bad = [write("remarks.txt", seeking_alpha([])), write("empty.txt", ""), write("a.json", "{}")]
    bad = ["missing.txt", "noise.bin", *bad]

    run = cli("call", *bad, write("good.txt", seeking_alpha()), "--json", code=1)

    assert [each["file"] for each in results(run)] == ["good.txt"]
    assert [line.split(": ")[1] for line in run.stderr.splitlines()] == bad
    assert "remarks.txt: no Q&A" in run.stderr
    assert not Path("tickertone.db").exists()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("written", "held_at"),
    [("December 31, 9999 11:59 PM", None), ("May 2, 2024 5:00 P.M", "2024-05-02T21:00:00Z")],
)
def test_an_odd_time_is_read_or_left_unstated(cli, written, held_at):
    text = seeking_alpha().replace("May  2, 2024  5:00 PM", written)

    assert results(cli("call", write("call.txt", text), "--json"))[0]["held_at"] == held_at


def test_any_scorer_can_replace_a_tone(cli):
    file = write("call.txt", seeking_alpha())

    (result,) = results(cli("call", file, "--general", "vader", "--json"))

    assert result["tones"] == "vader+lm"
    assert 0.5 < result["majority_tone"] < 1


def test_a_base_install_works_and_says_which_tones_it_used(cli, monkeypatch):
    monkeypatch.setattr("tickertone.cli.call_batch.find_spec", lambda name: None)

    run = cli("call", write("call.txt", seeking_alpha()), "--json")

    assert results(run)[0]["tones"] == "bing"
    assert "bing alone" in run.stderr


def test_a_call_is_stored_once_for_each_meaning_of_tone(cli, db_url):
    files = write("a.txt", seeking_alpha()), write("b.txt", street_events())

    for extra in ([], [], ["--financial", "bing"]):
        cli("call", *files, "--ticker", "acme", "--db", db_url, *extra)

    with open_database(db_url) as db:
        rows = read_relation(db, "calls", tickers=["ACME"])
    assert rows.select("tones", "questions", "answers").rows() == [
        ("bing", 3, 5),
        ("bing+lm", 3, 5),
    ]
    assert json.loads(rows["winning"][1])[0]["speaker"] == "René O’Dell"


def test_a_call_without_a_ticker_is_printed_but_not_stored(cli):
    run = cli("call", write("call.txt", street_events()), "--db", "calls.db", "--json", code=1)

    assert results(run)[0]["ticker"] is None
    assert "give --ticker" in run.stderr


def test_the_page_is_self_contained_and_keeps_text_as_text(cli):
    markup = '</title></p><script>alert(1)</script><img src="x"> & more'
    qa = [*QA, ((markup, "analyst", markup), [markup]), (CEO, [markup])]

    cli("call", write("call.json", own_json(qa, title=markup)), "--html", "call.html")

    page = html.parse("call.html").getroot()
    assert not page.xpath("//script | //link | //*[@src]")
    assert page.xpath("//h1/text()") == page.xpath("//*[@id='c0-q9']/p/text()") == [markup]
    assert len(page.xpath("//line")) == 2 * 6
    assert page.xpath("//svg//a/@href") == [f"#{each}" for each in page.xpath("//section/div/@id")]
