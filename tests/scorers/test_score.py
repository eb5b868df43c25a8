import gzip
import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.chat import answer

BERT = Path(__file__).parent / "models" / "bert"
ROWS = [{"text": "Café sales are great", "id": "7"}, {"text": 'A "bad",\nslow day', "id": "8"}]
LINES = "".join(json.dumps(row) + "\n" for row in ROWS)
TABLE = 'text,id\r\nCafé sales are great,7\r\n"A ""bad"",\nslow day",8\r\n'


def printed(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_other_fields_come_back_exactly_as_written(cli):
    line = '{"id":123456789012345678901234567890,"price":1.10,"text":"good","more":{"a":[null]}'
    result = cli("score", "-", stdin=line + "}\n")
    assert result.stdout == line + ',"score":1.0,"label":"positive"}\n'
    assert result.stderr == ""


@pytest.mark.parametrize(
    "content",
    [
        LINES.encode(),
        LINES.replace("\n", "\r\n\r\n").encode("utf-8-sig"),
        LINES.encode("utf-16"),
        gzip.compress(LINES.encode()),
        json.dumps(ROWS, indent=2).encode(),
        TABLE.encode("utf-8-sig"),
        TABLE.encode("cp1252"),
        gzip.compress(TABLE.replace("t,", "t;").replace(",8", ";8").encode()),
    ],
    ids=["lines", "bom", "utf-16", "gzip", "array", "csv", "cp1252", "semicolons"],
)
def test_every_way_of_saving_gives_the_same_rows(cli, content):
    Path("rows").write_bytes(content)
    assert printed(cli("score", "rows")) == [
        {**ROWS[0], "score": 1.0, "label": "positive"},
        {**ROWS[1], "score": -2.0, "label": "negative"},
    ]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (b'{"text": "cut', "not JSON"),
        (b"[1]", "Expected `object`"),
        (b'{"text": 4}', "`text` is not a string"),
        (b'{"text": null}', "the text is null"),
        (b'{"text": "a", "target": ["A"]}', "`target` is not a string"),
        (b'{"words": "a"}', "no text among 'words'"),
        (b'{"text": "a", "by": "\xff"}', "utf-8"),
        (b'{"text": "a", "b":' + b"[" * 100_000, "nested too deeply"),
    ],
    ids=lambda value: "" if isinstance(value, bytes) else value,
)
def test_a_bad_line_is_named_and_costs_no_neighbour(cli, line, message):
    result = cli("score", "-", stdin=b'{"text":"good"}\n' + line + b'\n{"text":"bad"}', code=1)
    assert [row["score"] for row in printed(result)] == [1, -1]
    [reported] = result.stderr.splitlines()
    assert reported.startswith("Error: stdin:2: ") and message in reported


def test_a_bad_csv_row_or_a_cut_file_costs_only_itself(cli):
    Path("a.csv").write_text("text,id\ngood,1\ngood, but,2\nbad,3\n")
    Path("b.gz").write_bytes(gzip.compress(b'{"text":"great"}\n')[:-4])
    Path("c.csv").write_text("x,y\n1,2\n")
    result = cli("score", "c.csv", "b.gz", "a.csv", code=1)
    assert [row["text"] for row in printed(result)] == ["great", "good", "bad"]
    assert [line.split(": ")[1] for line in result.stderr.splitlines()] == [
        "c.csv",
        "b.gz",
        "a.csv:3",
    ]


def test_many_bad_lines_are_counted_rather_than_listed(cli):
    result = cli("score", "-", stdin="{}\n" * 25, code=1)
    assert result.stderr.splitlines()[10:] == ["... and 15 more"]


def test_what_python_writes_but_json_forbids_is_mended(cli):
    [row] = printed(cli("score", "-", stdin=json.dumps({"text": "good \ud83d", "x": float("nan")})))
    assert row == {"text": "good \ufffd", "x": None, "score": 1.0, "label": "positive"}


def test_the_text_can_be_in_other_fields(cli):
    result = cli("score", "-", "--text-field", "A,b", stdin="a,b,text\ngood,great,bad\n")
    assert printed(result)[0]["score"] == 2


def test_a_targets_name_is_not_a_word(cli):
    rows = '{"text":"Crash Labs wins","target":"Crash Labs"}\n{"text":"Crash Labs wins"}'
    assert [row["score"] for row in printed(cli("score", "-", stdin=rows))] == [1, 0]


def test_several_scorers_run_at_once_and_the_first_gives_the_score(cli, chat):
    names = f"vader,bing,lm,llm,{BERT},bing"
    [row] = printed(cli("score", "-", "--scorer", names, stdin='{"text":"good","target":"A"}'))
    assert list(row["scores"]) == ["vader", "bing", "lm", "llm", "bert"]
    assert row["score"] == row["scores"]["vader"]["score"] == 0.4404
    assert row["scores"]["lm"]["detail"]["level"] == 1


def test_a_failed_row_is_null_and_fails_the_command(cli, chat):
    chat.script = lambda asked: answer() if asked["post"] == "a" else (500, "", {})
    result = cli("score", "-", "--scorer", "llm", stdin="text\nb\na\n", code=1)
    assert [(row["score"], row["label"]) for row in printed(result)] == [
        (None, None),
        (0.8, "positive"),
    ]
    assert "stdin:2: llm gave no score" in result.stderr


def test_rows_come_out_before_the_input_ends(tmp_path):
    command = [sys.executable, "-m", "tickertone", "score", "-"]
    with subprocess.Popen(command, stdin=-1, stdout=-1, cwd=tmp_path, bufsize=0) as process:
        for text, score in ("good", 1), ("bad", -1):
            process.stdin.write(b'{"text":"%s"}\n' % text.encode())
            assert json.loads(process.stdout.readline())["score"] == score
    assert process.returncode == 0


@pytest.mark.parametrize(
    ("name", "message"),
    [("VADR", "did you mean vader?"), ("acme/model", "hf:OWNER/MODEL"), (__file__, "not a model")],
)
def test_an_unknown_scorer_is_refused_with_a_way_forward(cli, name, message):
    assert message in cli("score", "-", "--scorer", name, stdin="", code=1).stderr
