import json

import pytest

from tests.support.chat import answer
from tests.support.data import DATA
from tests.support.scoring import batch, scorer

LABELLED = """\
Sentence,Sentiment
good,positive
great,Bullish
bad,POSITIVE
awful,negative
today,neg
Tuesday,neutral
"""


def test_figures_are_the_ones_worked_by_hand(cli):
    report = json.loads(cli("evaluate", "-", "--json", stdin=LABELLED).stdout)
    [bing] = report["scorers"]
    assert bing["confusion"] == {
        "positive": {"positive": 2, "neutral": 0, "negative": 1},
        "neutral": {"positive": 0, "neutral": 1, "negative": 0},
        "negative": {"positive": 0, "neutral": 1, "negative": 1},
    }
    assert bing["classes"]["neutral"] == {"precision": 0.5, "recall": 1, "f1": 2 / 3, "rows": 1}
    figures = [bing[name] for name in ("accuracy", "precision", "recall", "f1")]
    assert figures == pytest.approx([4 / 6, 2 / 3, 13 / 18, (4 / 5 + 2 / 3 + 1 / 2) / 3])
    assert (report["majority"]["accuracy"], report["majority"]["f1"]) == pytest.approx((0.5, 2 / 9))


def test_scorers_stand_side_by_side_with_the_majority_class(cli):
    lines = cli("evaluate", "-", "--scorer", "bing,vader", stdin=LABELLED).stdout.splitlines()
    rows = [line.split()[:3] for line in lines]
    first = rows.index(["majority", "class", "0.500"])
    assert [row[:2] for row in rows[first + 1 : first + 3]] == [
        ["bing", "0.667"],
        ["vader", "0.667"],
    ]


def test_a_failure_counts_as_wrong_and_never_as_neutral(cli, chat):
    chat.script = lambda asked: answer() if asked["post"] == "good" else (400, "", {})
    result = cli("evaluate", "-", "--scorer", "llm", "--json", stdin=LABELLED, code=1)
    [llm] = json.loads(result.stdout)["scorers"]
    assert (llm["accuracy"], llm["failed"]) == (1 / 6, 5)


def test_signed_numbers_are_labels_and_a_missing_class_does_not_lower_the_mean(cli):
    rows = '{"text":"good","y":1}\n{"text":"bad","y":-1.0}'
    report = json.loads(cli("evaluate", "-", "--label-field", "y", "--json", stdin=rows).stdout)
    assert report["scorers"][0]["f1"] == 1


@pytest.mark.parametrize(
    ("good", "bad"),
    [("+1", "−1"), ("1,00", "-1.00E+00"), ("Positive.", "ｎｅｇ"), ("１", "-1\xa0")],
)
def test_labels_are_read_as_people_and_spreadsheets_write_them(cli, good, bad):
    table = f"text;label\ngood;{good}\nbad;{bad}\n"
    report = json.loads(cli("evaluate", "-", "--json", stdin=table).stdout)
    assert (report["rows"], report["scorers"][0]["accuracy"]) == (2, 1)


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("text,label\n,positive\n", "stdin:2: the text is empty"),
        ("text,label\ngood,1\nbad,0\n", "stdin:2: label '1' is unclear"),
        ("text,class\ngood,positive\n", "give --label-field"),
        ("", "no row has both"),
    ],
)
def test_labels_are_never_guessed(cli, table, message):
    result = cli("evaluate", "-", stdin=table, code=1)
    assert message in result.stderr and result.stdout == ""


def test_a_row_with_a_bad_label_is_reported_and_left_out(cli):
    result = cli("evaluate", "-", "--json", stdin=LABELLED + "fine,mixed\n", code=1)
    assert json.loads(result.stdout)["rows"] == 6
    assert "stdin:8: label 'mixed'" in result.stderr


@pytest.mark.real_data
def test_the_lexicons_reach_their_usual_figures_on_financial_tweets(cli):
    path = DATA / "labelled" / "tfns.test.jsonl.gz"
    report = json.loads(cli("evaluate", path, "--scorer", "vader,lm", "--json").stdout)
    assert report["majority"]["accuracy"] == pytest.approx(0.656, abs=0.001)
    assert [each["f1"] for each in report["scorers"]] == pytest.approx([0.447, 0.447], abs=0.02)


def test_only_a_scorer_with_probabilities_has_a_calibration_error(cli):
    """Both rows get the same probabilities and one of them is right, so accuracy is a half."""
    table = "text,label\nshares soar,positive\nshares soar,negative\n"
    report = json.loads(cli("evaluate", "-", "--scorer", "bing,tone", "--json", stdin=table).stdout)
    confidence = scorer("tone").probabilities(batch("shares soar")).max()
    errors = [each["calibration_error"] for each in report["scorers"]]
    assert errors == [None, pytest.approx(confidence - 0.5)]
