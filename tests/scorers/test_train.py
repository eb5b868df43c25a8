import json
from itertools import permutations
from pathlib import Path

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.scoring import batch, scorer
from tickertone.errors import TickertoneError
from tickertone.scorers.trained.fit import fit, split
from tickertone.scorers.trained.model import Trained

VERBS = {"zooms": "positive", "wilts": "negative", "idles": "neutral"}
ROWS = [
    {"text": f"${a} {first}, ${b} {second}", "target": target, "label": VERBS[verb]}
    for a, b in permutations(["ACME", "WIDG", "BOLT", "GEAR"], 2)
    for first, second in permutations(VERBS, 2)
    for target, verb in [(a, first), (b, second)]
]


def write(rows, name="labels.jsonl"):
    Path(name).write_text("".join(json.dumps(row) + "\n" for row in rows))
    return name


def test_a_model_scores_each_ticker_under_its_files_name(cli):
    report = json.loads(cli("train", write(ROWS), "-o", "mine.json", "--json").stdout)
    assert (report["rows"], report["held_out"]["accuracy"]) == (144, 1)

    post = {"id": "1", "created_at": "2024-03-01T12:00:00Z", "text": "$NUTS wilts, $COGS zooms"}
    cli("replay", write([post], "posts.jsonl"), "--scorer", "mine.json")
    stored = pl.read_csv(cli("export", "mentions").stdout.encode())
    assert stored.select("ticker", "scorer", pl.col("score").round()).rows() == [
        ("COGS", "mine", 1),
        ("NUTS", "mine", -1),
    ]
    [reasons] = scorer("mine.json").explain(batch(post["text"], target="COGS"))
    assert "zoom" in reasons[0][0] and reasons[0][1] > 0


def test_the_version_changes_with_the_labels_and_with_nothing_else(cli):
    for name, rows in {"a": ROWS, "b": ROWS, "c": ROWS[1:]}.items():
        Path(name).mkdir()
        cli("train", write(rows), "-o", f"{name}/mine.json")
    a, b, c = (scorer(f"{name}/mine.json").version for name in "abc")
    assert a == b != c
    clash = cli("score", "labels.jsonl", "--scorer", "a/mine.json,c/mine.json", code=1)
    assert "two different scorers are named mine" in clash.stderr


@pytest.fixture(scope="module")
def trained():
    texts = ["$A zooms, -4% 🚀", "wilts $A but", "$B idles.", "$A wilts; $B zooms"]
    labelled = batch(*texts, target="A").with_columns(label=pl.Series([1, -1, 0, -1]))
    return Trained("mine", fit(labelled, "finance"))


WORDS = st.sampled_from(["$A", "$B", "zooms", "wilts", "idles", ",", "but", "-4%", "🚀", "new"])


@given(st.lists(st.lists(WORDS, max_size=8).map(" ".join), max_size=9))
def test_a_score_is_the_same_whatever_else_is_in_the_batch(trained, texts):
    alone = [trained.score(batch(text, target="A")).row(0) for text in texts]
    assert trained.score(batch(*texts, target="A")).rows() == alone


def test_copies_of_a_text_are_never_on_both_sides_of_the_split():
    seen, unseen = split(pl.DataFrame(ROWS))
    assert set(seen["text"]).isdisjoint(unseen["text"])
    assert (seen.height, unseen.height) == (116, 28)


def test_two_rows_of_two_labels_make_a_model_but_no_test(cli):
    assert "too few rows" in cli("train", "-", stdin="text,label\nzooms,pos\nwilts,neg\n").stderr
    model = scorer("model.json")
    assert model.score(batch("zooms", "wilts", target="A"))["label"].to_list() == [1, -1]
    assert not model.targeted


@pytest.mark.parametrize(
    ("table", "output", "message"),
    [
        ("a,pos\nb,pos", "model.json", "at least two labels"),
        ("~,pos\n^,neg", "model.json", "no words"),
        ("a,pos\nb,neg", "vader.json", "built-in scorer"),
        ("a,pos\nb,neg", "absent/model.json", "no such folder"),
        ("a,pos\nb,neg", "labels.csv", "will not be replaced"),
    ],
)
def test_a_refusal_names_its_cause_and_writes_nothing(cli, table, output, message):
    Path("labels.csv").write_text(f"text,label\n{table}")
    assert message in cli("train", "labels.csv", "-o", output, code=1).stderr
    assert {file.name: file.read_text() for file in Path().iterdir()} == {
        "labels.csv": f"text,label\n{table}"
    }


def test_a_damaged_or_badly_named_model_is_refused(cli):
    cli("train", write(ROWS))
    model = json.loads(Path("model.json").read_text())
    with pytest.raises(TickertoneError, match="name of a built-in scorer"):
        scorer(write([model], "bing.json"))
    with pytest.raises(TickertoneError, match="differ in length"):
        scorer(write([{**model, "rarity": [1]}], "cut.json"))


@pytest.mark.real_data
def test_the_study_preset_reaches_83_percent_on_the_movie_reviews(cli, nltk_data):
    files = (nltk_data / "corpora" / "movie_reviews").glob("*/*.txt")
    reviews = write({"text": file.read_text(), "label": file.parent.name} for file in files)
    held_out = json.loads(cli("train", reviews, "--preset", "study", "--json").stdout)["held_out"]
    assert sum(each["rows"] for each in held_out["classes"].values()) == 400
    assert held_out["accuracy"] >= 0.83
    features = json.loads(Path("model.json").read_text())["features"]
    assert sorted(feature.count(" ") for feature in features) == [0] * 1000 + [1] * 1000
    assert "film" in features and "the" not in features
