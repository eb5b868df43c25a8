"""The default method's verdicts."""

import subprocess
import sys
from functools import cache

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.aspects.asking import FILLER, aspects, ontology, polarities, rows, scorer, verdict
from tests.support.data import DATA, ROOT
from tickertone.aspects.clauses import MAX_CHARACTERS
from tickertone.scorers import tone
from tickertone.scorers.labelled import read_labelled
from tickertone.settings import Settings
from tickertone.store.companies import load_watchlist


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Revenue rose 12%, but costs rose 30%.", {"revenue": "positive", "costs": "negative"}),
        ("Sales fell 9% while the net loss narrowed.", {"revenue": "negative", "loss": "positive"}),
        ("Charge-offs jumped 40%.", {"bad loans": "negative"}),
        ("Jobless claims fell sharply.", {"unemployment": "positive"}),
        ("Oil surged while gold slumped.", {"oil": "positive", "gold": "negative"}),
        ("It will report earnings on Tuesday.", {"profit": "neutral"}),
    ],
)
def test_each_aspect_is_judged_in_its_own_direction(text, expected):
    assert polarities(text) == expected


def test_the_words_are_the_deciding_clause_as_it_was_written():
    text = (
        "Sales will be reported on Tuesday. Gold rose, but Acme Corp's sales\nplunged 30%. "
        + FILLER[:50]
    )
    (found,) = (each for each in aspects(text) if each["aspect"] == "revenue")
    assert (found["words"], found["occurrences"]) == ("but Acme Corp's sales plunged 30%.", 2)


def test_the_weights_decide_between_the_start_and_the_end():
    text = f"Acme's revenue soared 40%. {FILLER} Acme's revenue plunged 40%."
    for weights, label, polarity in ("HML", 1, "positive"), ("LMH", -1, "negative"):
        assert verdict(text, "ACME", weights=weights)["label"] == label
        assert polarities(text, "ACME", weights=weights)["revenue"] == polarity


def test_an_article_counts_the_sentences_that_do_not_repeat_the_name():
    text = f"Acme met on Monday. Bolt Motors soared 20%.\n{FILLER}\nSales plunged. Debt soared."
    assert [verdict(text, each, weights="MMM")["label"] for each in ("ACME", "BOLT")] == [-1, 1]


def test_a_product_speaks_for_its_company(tmp_path):
    mine = ontology(tmp_path, ':a a fin:Product; rdfs:label "Anvil"; fin:productOf ticker:ACME.')
    text = "Bolt Motors soared 20% to a record, but Anvil sales plunged"
    assert verdict(text, "ACME", ontology=mine)["label"] == -1


@pytest.mark.parametrize("filler", ["", FILLER])
def test_explain_shows_the_words_behind_a_verdict_and_no_bare_ticker(filler):
    text = f"Acme's sales plunged. {filler} Bolt Motors soared."
    batch = rows((text, "ACME"), (text, "BOLT"), ("Acme reports on Tuesday.", "ACME"))
    acme, bolt, neutral = scorer().explain(batch)
    assert "plunged" in acme[0][0] and "soared" in bolt[0][0] and neutral == []
    assert sum(dict(acme).values()) == pytest.approx(scorer().score(batch)["score"][0], abs=0.001)


PAIRS = [
    ("", None),
    ("Acme's costs soared but Bolt Motors rallied", "ACME"),
    ("Acme's costs soared but Bolt Motors rallied", "BOLT"),
    ("Acme's costs soared but Bolt Motors rallied", None),
    ("Copper slid as Crux Mining cut output", "Crux Mining"),
    ("nothing\0 to see", "ACME"),
    (f"Acme's profit fell. {FILLER} Its dividend was raised.", "ACME"),
]


@cache
def alone(pair):
    return scorer().score(rows(pair)).row(0)


@given(st.lists(st.sampled_from(PAIRS), max_size=6))
def test_a_row_s_result_does_not_depend_on_its_neighbours(pairs):
    assert scorer().score(rows(*pairs)).rows() == list(map(alone, pairs))


def test_a_text_without_punctuation_is_judged_in_bounded_pieces():
    (found,) = aspects("sales rose and " * 5000)
    assert (found["occurrences"], found["polarity"]) == (5000, "positive")
    assert len(found["words"]) <= MAX_CHARACTERS + 1


def test_the_default_method_loads_no_nltk_and_other_commands_no_rdflib():
    script = """
import sys
from tickertone.cli import main
main(["--help"], standalone_mode=False)
main(["score", "-", "--scorer", "tone"], standalone_mode=False)
assert "rdflib" not in sys.modules
from tests.aspects.asking import verdict
assert verdict("Costs rose")["detail"] and "nltk" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], input=b"", cwd=ROOT, check=True)


@pytest.mark.real_data
@pytest.mark.parametrize(("name", "least"), [("sentfin", 0.78), ("finentity", 0.7), ("tfns", 0.8)])
def test_on_headlines_it_is_as_accurate_as_tone(name, least):
    path, settings = str(DATA / "labelled" / f"{name}.test.jsonl.gz"), Settings()
    batch = read_labelled([path], None, settings.reading, load_watchlist(settings), pytest.fail)
    ours, plain = (
        (each.score(batch)["label"] == batch["label"]).mean()
        for each in (scorer(), tone.load(settings))
    )
    assert ours >= max(least, plain - 0.005)
