import json
from importlib.resources import files

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.data import DATA
from tests.support.scoring import batch, scorer
from tickertone.scorers.tone import Tone, network, tokens, vocabulary
from tickertone.scorers.tone.features import PASSAGE
from tickertone.tickers import Watchlist, bundled_companies

TONE = scorer("tone")
WEIGHTS = files("tickertone.scorers.tone") / "weights.npz"
WATCHLIST = Watchlist(bundled_companies())
PIECES = [
    *("$ACME", "$ZORG", "soars", "misses", "not", "loss", "narrows", "but", "puts", "🚀", "-4%"),
    *("$50", "$40", "from", ".", ",", "\n", "https://example.com/a", "@ann", "word " * 70),
]
TEXTS = st.lists(st.sampled_from(PIECES) | st.text(max_size=8), max_size=20).map(" ".join)
ROWS = st.tuples(TEXTS, st.sampled_from(["ACME", "ZORG", None]))


def rows(*pairs):
    schema = {"text": pl.String, "target": pl.String}
    return WATCHLIST.tag_targets(pl.DataFrame(pairs, schema, orient="row"))


def labels(text, *targets):
    return TONE.score(rows(*((text, target) for target in targets)))["label"].to_list()


def score(text, target="ACME"):
    return TONE.score(batch(text, target=target))["score"].item()


@pytest.mark.parametrize("target", ["ACME", None, "UNMENTIONED"])
@pytest.mark.parametrize(
    ("good", "bad"),
    [
        ("$ACME beats on earnings", "$ACME misses on earnings"),
        ("$ACME upgraded at Jefferies", "$ACME downgraded at Jefferies"),
        ("$ACME loss narrows", "$ACME loss widens"),
        ("$ACME profit rose 12%", "$ACME profit fell 12%"),
        ("$ACME costs fell 12%", "$ACME costs rose 12%"),
        ("$ACME +4%", "$ACME -4%"),
        ("Bought $ACME calls", "Bought $ACME puts"),
        ("$ACME looks good", "$ACME doesn’t look good"),
        ("$ACME 🚀", "$ACME 📉"),
        ("$ACME EPS $1.20 vs $1.05 est", "$ACME EPS $1.05 vs $1.20 est"),
        ("$ACME to the moooooon", "$ACME is TANKING"),
    ],
)
def test_it_reads_news_and_traders_with_or_without_a_target(good, bad, target):
    assert labels(good, target) + labels(bad, target) == [1, -1]


@pytest.mark.parametrize("text", ["$ACME reports on Tuesday", "Anyone watching $ACME?"])
def test_a_text_without_an_opinion_is_neutral(text):
    assert labels(text, "ACME") == [0]


@pytest.mark.parametrize(
    ("text", "winner", "loser"),
    [
        ("Love $AMD here. $INTC is a disaster.", "AMD", "INTC"),
        ("Boeing slumps while Microsoft rallies", "MSFT", "BA"),
        ("Acme Mills gains 3%; Zorg Steel falls 5%", "Acme Mills", "Zorg Steel"),
        ("Revenue rose 8%, but costs rose 15%", "revenue", "costs"),
    ],
)
def test_each_target_has_its_own_score(text, winner, loser):
    assert labels(text, winner, loser) == [1, -1]


def test_an_article_is_judged_by_the_passages_that_name_the_target():
    filler = "The index is reviewed in March and in September. " * 40
    article = f"$ACME soared on record profit. {filler}$ZORG plunged after a profit warning."
    assert labels(article, "ACME", "ZORG") == [1, -1]


def test_spacing_and_the_address_of_a_link_change_nothing():
    assert score("$ACME beats https://a.example/crash") == score(" $ACME  beats\thttp://b.example ")


@given(st.lists(ROWS, max_size=12))
def test_a_score_is_the_same_alone_as_in_any_batch(pairs):
    alone = [TONE.score(batch(text, target=target)).row(0) for text, target in pairs]
    together = pl.concat([batch(), *(batch(text, target=target) for text, target in pairs)])
    assert TONE.score(pl.concat([together] * 20)).rows() == alone * 20
    for value, label in alone:
        assert -1 <= value <= 1
        assert value == round(value, 4)
        assert label in (0, np.sign(value))


def test_no_sum_of_products_can_be_rounded():
    """Below 2 ** 24 a whole number is exact in float32, so the order of adding cannot matter."""
    with WEIGHTS.open("rb") as file, np.load(file) as arrays:
        sizes = {name: abs(arrays[name].astype(np.int64)) for name in arrays}
    for name in network.LAYERS:
        assert (sizes[name][:, :-1].sum(1) * network.LIMIT + sizes[name][:, -1]).max() < 2**24
    window = sizes["words"].max(0) @ sizes["window"]
    assert window.max() < 2**24
    assert (window.sum(0) / network.WEIGHT_STEPS + sizes["marks"]).max() < 2**15 - 2


def test_the_version_changes_with_the_weights():
    assert Tone(WEIGHTS.read_bytes() + b"\0").version != TONE.version


def test_texts_without_words_score_zero():
    assert TONE.score(batch("", None, " () ")).rows() == [(0.0, 0)] * 3
    assert TONE.score(batch()).schema == {"score": pl.Float64, "label": pl.Int8}


def test_a_text_without_sentences_is_still_read_in_bounded_passages():
    read = TONE._reader.read(batch("up " * 5000, "🚀" * 5000))
    assert read.lengths.sum() == 10_000
    assert read.lengths.max() < 3 * PASSAGE


def test_what_it_remembers_is_bounded_and_changes_no_score(monkeypatch):
    texts = batch(*(f"$ACME up {n}% to {n}.5" for n in range(200)))
    monkeypatch.setattr(vocabulary, "MOST_CHUNKS", 10)
    forgetful = scorer("tone")
    assert forgetful.score(texts).equals(TONE.score(texts))
    assert len(forgetful._reader._vocabulary) <= 10


@given(st.lists(st.sampled_from([*"@$#(),:!?….'_1é", "Up", "A", "b", "www."]), max_size=4))
@settings(max_examples=500)
def test_short_cuts_give_what_the_tokenizer_gives(pieces):
    known, chunk = TONE._reader._vocabulary, "".join(pieces)
    assert known[chunk] == b"".join(known._token(*each) for each in tokens.tokens(chunk))


def test_explain_names_the_words_that_decided():
    text = "Love $AMD here. $INTC is a disaster. https://example.com"
    for_amd, for_intel = TONE.explain(rows((text, "AMD"), (text, "INTC")))
    assert (for_amd[0][0], for_intel[0][0]) == ("Love", "disaster")
    assert for_amd[0][1] > 0 > for_intel[0][1]


@given(st.lists(TEXTS, max_size=3))
def test_explain_quotes_each_rows_own_text(texts):
    for text, words in zip(texts, TONE.explain(batch(*texts, target="ACME")), strict=True):
        assert all(word in text for word, _ in words)


@pytest.mark.real_data
@pytest.mark.parametrize(
    ("name", "floor"), [("tfns", 0.82), ("sentfin", 0.85), ("finentity", 0.82), ("pyfin", 0.55)]
)
def test_macro_f1_on_the_public_test_sets(cli, name, floor):
    path = DATA / "labelled" / f"{name}.test.jsonl.gz"
    results = json.loads(cli("evaluate", path, "--scorer", "tone", "--json").stdout)
    assert results["scorers"][0]["f1"] >= floor
