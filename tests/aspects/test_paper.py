"""The paper's method and its grid, against the paper's own examples."""

import json

import nltk
import pytest

from tests.aspects.asking import aspects, polarities, rows, scorer, verdict
from tickertone.aspects import sentiwordnet
from tickertone.aspects.ontology import load_labels
from tickertone.aspects.paper import Windows, weigh
from tickertone.aspects.questions import ask
from tickertone.aspects.sentiwordnet import UNIT, Reader, look_up
from tickertone.aspects.terms import Terms

pytestmark = [pytest.mark.real_data, pytest.mark.usefixtures("nltk_data")]
POLAR = {"method": "paper-polar"}


def test_cheat_as_a_verb_has_the_paper_s_scores():
    lemma, scores = look_up("cheated", "v")
    assert (lemma, [round(each / UNIT, 3) for each in scores]) == ("cheat", [0, 0.156, 0.844])


def test_explain_shows_the_window_of_a_verdict_and_nothing_for_a_neutral_one():
    texts = rows(("The market is wonderful.", None), ("The market.", None))
    [(words, weight)], nothing = scorer(**POLAR).explain(texts)
    assert (words, weight > 0, nothing) == ("wonderful", True, [])


def test_the_paper_s_market_example_weighs_325():
    said, unsaid = "The market will cheat. ", "The person will leave. "
    text = said * 2 + said + unsaid + said * 2
    (question,) = ask(rows((text, None)), Terms(load_labels()))
    thirds = Windows(Reader().read(text)).by_third(question, question.occurrences, "after-2")
    assert weigh(thirds, "MLH", "paper").tolist() == [325 * n for n in look_up("cheat", "v")[1]]


@pytest.mark.parametrize(
    ("window", "words"),
    [
        ("before-2", "say annual"),
        ("after-2", "grow quickly"),
        ("around-3", "director say annual grow quickly small"),
        ("after-6", "grow quickly small town"),
        ("sentence", "new director say annual grow quickly small town"),
    ],
)
def test_a_window_holds_lemmas_of_one_sentence_without_stop_words(window, words):
    text = (
        "Snow fell. The new directors said that annual net sales grew quickly in the small towns."
    )
    (found,) = aspects(f"{text} Rain came.", window=window, **POLAR)
    assert found["words"] == words


def test_objectivity_swamps_the_literal_rule_and_not_the_polar_one():
    text = "The bank on the corner had a bad dividend this year. The region had good sales in May."
    assert polarities(text, method="paper") == {"dividend": "neutral", "revenue": "neutral"}
    assert polarities(text, **POLAR) == {"dividend": "negative", "revenue": "positive"}
    assert polarities("The revenue was excellent.", method="paper") == {"revenue": "positive"}


def test_a_document_sums_its_features_by_their_weights():
    text = "Revenue was excellent. They met at the hall on a Tuesday. It had a terrible dividend."
    assert [verdict(text, weights=each, **POLAR)["label"] for each in ("HLL", "LLH")] == [1, -1]
    assert verdict("", **POLAR)["label"] == 0


def test_the_method_and_its_window_are_in_the_version():
    chosen = [{}, POLAR, {"method": "paper"}, {"window": "after-2", **POLAR}]
    assert len({scorer(**each).version for each in chosen}) == 4


LABELLED = [
    ("Excellent Crux and terrible Dyno", "Crux", "positive"),
    ("Excellent Crux and terrible Dyno", "Dyno", "negative"),
    ("Revenue was excellent. They met at the hall. It had a terrible dividend.", None, "negative"),
    ("Nothing here", None, "neutral"),
]


def test_the_grid_reads_each_text_once_and_agrees_with_evaluate(cli, tmp_path, monkeypatch):
    lines = (
        json.dumps(dict(zip(("text", "target", "label"), row, strict=True))) for row in LABELLED
    )
    (tmp_path / "rows.jsonl").write_text("\n".join(lines))
    texts, read = [], Reader.read
    monkeypatch.setattr(Reader, "read", lambda self, text: texts.append(text) or read(self, text))

    found = json.loads(cli("aspect-grid", "rows.jsonl", "--method", "paper-polar", "--json").stdout)

    assert len(texts) == 3
    cells = {(cell.pop("weights"), cell.pop("window")): cell for cell in found["grid"]}
    assert len(cells) == 27 * 16
    assert found["best"]["accuracy"] == max(cell["accuracy"] for cell in cells.values())
    chosen = [("HLL", "before-2"), ("LLH", "after-3"), ("LMH", "around-2")]
    assert len({cells[each]["accuracy"] for each in chosen}) > 1
    for weights, window in chosen:
        settings = f'[aspects]\nmethod = "paper-polar"\nweights = "{weights}"\nwindow = "{window}"'
        (tmp_path / "tickertone.toml").write_text(settings)
        report = json.loads(cli("evaluate", "rows.jsonl", "--scorer", "aspect", "--json").stdout)
        assert cells[weights, window].items() <= report["scorers"][0].items()


def test_missing_data_gets_one_line_that_says_how_to_fetch_it(cli, monkeypatch):
    monkeypatch.setattr(nltk.data, "path", [])
    (line,) = cli(
        "aspects", "-", "--method", "paper", stdin="Gold rose", code=1
    ).output.splitlines()
    assert f"-m nltk.downloader {' '.join(sentiwordnet.DATA)}`" in line
