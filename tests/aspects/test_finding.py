"""Which aspects a text has, and whose they are."""

import re
from textwrap import fill

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.aspects.asking import aspects, ontology, owned, polarities, rows, scorer, verdict
from tests.support.data import ROOT
from tickertone.aspects.ontology import load_labels
from tickertone.aspects.terms import Terms
from tickertone.errors import TickertoneError
from tickertone.scorers import tone
from tickertone.settings import Settings
from tickertone.tickers import bundled_companies


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Earnings per share and market share", ["earnings per share", "market share"]),
        ("Retail sales and the stock market", ["consumer spending", "stock market"]),
        (
            "Write downs, PENALTIES and same store sales",
            ["write-down", "penalty", "comparable sales"],
        ),
        ("The Fed fed nobody, and it cleaned the windows", ["Federal Reserve"]),
        ("The gold standard, kept at all costs", []),
        ("See https://news.example/gold/debt or ask @oil", []),
        ("İİİ 日本 😀 People’s Bank of China", ["People's Bank of China"]),
    ],
)
def test_the_longest_label_wins_and_only_as_words(text, expected):
    assert owned(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Acme's revenue rose while Bolt Motors' debt grew", ["ACME revenue", "BOLT debt"]),
        ("Acme, which supplies Bolt Motors, cut its dividend", ["ACME dividend"]),
        ("Acme raises price target on Bolt Motors", ["BOLT price target"]),
        ("Acme sinks as $BOLT reports higher profit", ["BOLT profit"]),
        ("Acme reported. Bolt Motors did too. Its margins fell.", ["BOLT margin"]),
        ("Acme reported. Bolt Motors did too.\nMargins fell.", ["ACME margin"]),
        ("Acme reported. A Bolt Motors analyst said that costs rose.", ["ACME costs"]),
        ("Acme said that oil demand fell and inflation rose", ["oil", "demand", "inflation"]),
        ("Acme gained as iPhone sales fell", ["AAPL iPhone", "AAPL revenue"]),
        ("Satya Nadella raised the dividend", ["MSFT Satya Nadella", "MSFT dividend"]),
    ],
)
def test_an_aspect_goes_to_its_company(text, expected):
    assert owned(text) == expected


def test_a_target_gets_only_its_own_aspects():
    text = "Acme's revenue rose while Bolt Motors' debt grew, and gold fell"
    assert owned(text, "ACME") == ["ACME revenue"]
    assert owned(text, "CRUX") == []
    assert owned("Sales rose, but costs soared", "sales") == ["revenue"]
    assert owned("Crux Mining cut its dividend", "Crux Mining") == ["Crux Mining", "dividend"]


def test_a_text_that_names_no_company_is_about_the_ticker_that_its_source_gave():
    assert owned("Revenue rose, and gold fell", "ACME") == ["ACME revenue"]


def test_a_product_may_hold_its_company_s_name(tmp_path):
    mine = ontology(
        tmp_path, ':a a fin:Product; rdfs:label "Acme Anvil"; fin:productOf ticker:ACME.'
    )
    found = aspects("The Acme Anvil is here", "ACME", ontology=mine)
    assert [(each["aspect"], each["class"]) for each in found] == [("Acme Anvil", "Product")]


def test_wrapped_lines_read_as_the_unwrapped_text():
    text = (
        "Acme said that its free cash flow rose sharply, but that the net loss had widened again."
    )
    for width in range(12, 60, 5):
        assert aspects(fill(text, width))[1:] == aspects(text)[1:]


WORDS = ["Acme", "Acme Corp", "Bolt Motors", "$acme", "$BOLT's", "US$", "$5", "(NYSE: BOLT)", "é😀"]
WORDS += ["net loss", "gold", "iPhone", "rose", "but", "of", ".", ",", "\n", " ", " ", " ", "İ"]


@given(st.lists(st.sampled_from(WORDS)).map("".join), st.sampled_from([None, "ACME", "gold"]))
def test_occurrences_lie_in_the_text_and_never_overlap(text, target):
    (answer,) = scorer().analyse(rows((text, target)))
    spans = sorted(each[:2] for aspect in answer.aspects for each in aspect.occurrences)
    edges = [0, *(edge for span in spans for edge in span), len(text)]
    assert edges == sorted(edges)


def test_a_long_run_of_dollar_signs_hides_no_company():
    assert owned("$" * 200_000 + " Acme's debt") == ["ACME debt"]


def test_every_bundled_label_has_one_meaning_and_is_found():
    labels = load_labels()
    terms = Terms(labels)
    for label, concept in labels:
        assert next(terms.find(label)) == (0, len(label), concept)
    assert {concept.company for _, concept in labels} - {None} <= set(bundled_companies())


def test_a_user_s_measure_inherits_its_direction(tmp_path):
    mine = ontology(
        tmp_path,
        """:Waste a owl:Class; rdfs:subClassOf fin:Burden,
               [a owl:Restriction; owl:onProperty :at; owl:minCardinality 1].
           :at a owl:ObjectProperty; rdfs:label "rose".
           :scrap a owl:NamedIndividual, :Waste; rdfs:label "scrap rate"; skos:altLabel "spoilage".
           :yield a fin:Performance; rdfs:label "wafer yield".""",
    )
    text = "Spoilage rose 20%. Wafer yields rose 20%."
    assert polarities(text, ontology=mine) == {"scrap rate": "negative", "wafer yield": "positive"}
    assert aspects(text, ontology=mine)[0]["class"] == "Waste"
    assert verdict("Spoilage rose 20%", "spoilage", ontology=mine)["label"] == -1


def test_a_user_s_file_can_extend_replace_and_silence_bundled_labels(tmp_path):
    mine = ontology(
        tmp_path,
        """fin:revenue skos:altLabel "takings".
           :gold a fin:Product; rdfs:label "gold"; fin:productOf ticker:acme.
           :quiet a fin:Ignored; rdfs:label "debt".""",
    )
    assert owned("Takings, debt and gold", ontology=mine) == ["ACME revenue", "ACME gold"]


def test_the_manual_s_ontology_works_as_written(tmp_path):
    (turtle,) = re.findall(r"(?s)```turtle\n(.*?)```", (ROOT / "docs" / "aspects.md").read_text())
    text = "Full Name owes a debt of gratitude for the Anvil Pro"
    assert owned(text, ontology=ontology(tmp_path, turtle)) == ["ACME Full Name", "ACME Anvil Pro"]


def test_the_version_follows_what_can_change_a_result(tmp_path):
    one, same, other = (
        ontology(tmp_path, turtle)
        for turtle in (
            ':a a fin:Burden; rdfs:label "scrap".',
            '# Reordered.\n:a rdfs:label "scrap"; a fin:Burden.',
            ':a a fin:Performance; rdfs:label "scrap".',
        )
    )
    assert scorer(ontology=one).version == scorer(ontology=same).version
    different = [scorer(), scorer(ontology=one), scorer(ontology=other), scorer(weights="LLH")]
    assert len({each.version for each in different}) == 4
    assert tone.load(Settings()).version in scorer().version


@pytest.mark.parametrize(
    ("turtle", "message"),
    [
        (":a a fin:Burden rdfs:label", r"0\.ttl: not an ontology in Turtle syntax \(line 8\)"),
        (':a rdfs:label "cut sho', "not an ontology in Turtle"),
        (":a a fin:Burden.", "nothing in it has an rdfs:label"),
        (':a rdfs:label "Anvil"; fin:productOf :Acme.', "company of Anvil as <urn:tickertone"),
    ],
)
def test_a_faulty_ontology_is_refused_with_the_cause(tmp_path, turtle, message):
    with pytest.raises(TickertoneError, match=message):
        load_labels(ontology(tmp_path, turtle))
