import json
import re
from importlib.resources import files

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.data import DATA
from tests.support.scoring import batch, scorer
from tickertone.scorers import tone
from tickertone.scorers.tone import Tone, network, tokens
from tickertone.scorers.tone.explanation import FUNCTION_WORDS
from tickertone.scorers.tone.features import PASSAGE
from tickertone.tickers import Watchlist, bundled_companies

TONE = scorer("tone")
WEIGHTS = files("tickertone.scorers.tone") / "weights.npz"
WATCHLIST = Watchlist(bundled_companies())
PIECES = [
    *("$ACME", "$ZORG", "soars", "misses", "not", "loss", "narrows", "but", "puts", "🚀", "-4%"),
    *("$50", "$40", "from", ".", ",", "\n", "https://example.com/a", "@ann", "word " * 70),
    *("the", "on", "up", "it's", "&amp;", "<AB.O>", "Inc.", "$-", "..", "-", "1,2.3", "sooo", "é"),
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


def phrases(text, target):
    return [phrase for phrase, _ in TONE.explain(rows((text, target)))[0]]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Don’t sell $BRK.B's B shares", "Don’t sell <company> 's B shares"),
        ("$0700.HK $BTC-USD $es $5", "<company> <company> <company> <money>"),
        (
            "-4.5% (+.5) $-3 −2 5%-6% 10-K",
            "<minus> <plus> <minus> <minus> <percent> <percent> <number> K",
        ),
        ("150c $40P €1,200.50 2019 2019.5", "<call> <put> <money> <year> <number>"),
        ("@ann_1: see https://a.b/c?d=1🚀🚀", "<user> see <link> 🚀 🚀"),
        ("Acme Inc. <ACM.O> &amp; U.S. café [nL4N2]", "Acme Inc U.S. café"),
        (
            "a...5 - b… c?! d!!\ne.",
            "a <dots> <number> <dash> b <dots> c <question> d <shout> <line> e <stop>",
        ),
        ("股票 (\0) :)", ":)"),
    ],
)
def test_tokens(text, expected):
    found = tokens.tokenize(pl.Series([text]))
    pairs = zip(found.written(), found.kinds, strict=True)
    assert " ".join(tokens.KINDS[kind] if kind else word for word, kind in pairs) == expected


def test_every_word_of_the_vocabulary_has_its_own_checksum():
    vocabulary = TONE._reader.vocabulary
    assert len(set(vocabulary._checksums)) == len(vocabulary.ids)


def test_stretched_letters_and_apostrophes_are_read_through():
    assert score("$ACME won’t gooooo to the mooooon") == score("$ACME wont gooooo to the moon")
    assert score("$ACME to the mooooon") != score("$ACME to the mzzzzzn")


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
        assert (sizes[name].sum(-2) * network.LIMIT).max() < 2**24
    assert sizes["window"].max(1).sum(0).max() + sizes["marks"].max() < 2**15


def test_the_version_changes_with_the_weights():
    assert Tone(WEIGHTS.read_bytes() + b"\0").version != TONE.version


def test_texts_without_words_score_zero():
    assert TONE.score(batch("", None, " () ")).rows() == [(0.0, 0)] * 3
    assert TONE.score(batch()).schema == {"score": pl.Float64, "label": pl.Int8}


def test_a_text_without_sentences_is_still_read_in_bounded_passages():
    read = TONE._reader.read(batch("up " * 5000, "🚀" * 5000))
    assert read.lengths.sum() == 10_000
    assert read.lengths.max() < 3 * PASSAGE


def test_reading_a_batch_in_parts_changes_nothing(monkeypatch):
    texts = batch(*(f"$ACME up {n}% to {n}.5" for n in range(50)), None, "so weak " * 40)
    whole = TONE.score(texts), TONE.explain(texts)
    monkeypatch.setattr(tone, "CHARACTERS", 100)
    assert TONE.score(texts).equals(whole[0]) and TONE.explain(texts) == whole[1]


def test_explain_gives_each_target_its_own_words():
    text = "Really impressed by $AMD lately. $INTC looks dreadful. https://example.com"
    assert "impressed" in phrases(text, "AMD")[0]
    assert "dreadful" in phrases(text, "INTC")[0]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("$BA falls -4.35%", "falls"),
        ("$BA plunges, tumbles, crashes and collapses", "plunges|tumbles|crashes|collapses"),
        ("Frankly the $BA outlook is not good", "not good"),
        ("the old $BA is on fire this month", "fire"),
    ],
)
def test_explain_shows_what_carries_a_score_however_sure_it_is(text, expected):
    assert any(re.search(expected, phrase) for phrase in phrases(text, "BA"))


@given(st.lists(ROWS, max_size=4))
def test_phrases_are_quoted_and_add_up_to_the_score_and_a_neutral_row_has_none(pairs):
    texts = pl.concat([batch(), *(batch(text, target=target) for text, target in pairs)])
    results = zip(texts["text"], TONE.score(texts).rows(), TONE.explain(texts), strict=True)
    for text, (value, label), found in results:
        assert all(phrase in text and weight * label > 0 for phrase, weight in found)
        if found:
            assert sum(weight for _, weight in found) == pytest.approx(value, abs=0.001)


@pytest.mark.real_data
def test_every_strong_score_of_real_posts_is_explained_and_hardly_ever_by_a_function_word():
    posts = pl.read_ndjson(DATA / "labelled" / "stocktwits-amoooma.train.jsonl.gz").head(1500)
    texts = rows(*posts["text", "target"].rows())
    strong = TONE.explain(texts.filter(TONE.score(texts)["score"].abs() >= 0.5))
    assert len(strong) > 300 and all(strong)
    shown = [phrase.lower() for found in strong for phrase, _ in found]
    assert not {"the", "on", "a", "of", "to", "is"} & set(shown)
    assert sum(phrase in FUNCTION_WORDS.split() for phrase in shown) < len(shown) / 100


@pytest.mark.real_data
@pytest.mark.parametrize(
    ("name", "floor"), [("tfns", 0.82), ("sentfin", 0.85), ("finentity", 0.79), ("pyfin", 0.59)]
)
def test_macro_f1_on_the_public_test_sets(cli, name, floor):
    path = DATA / "labelled" / f"{name}.test.jsonl.gz"
    results = json.loads(cli("evaluate", path, "--scorer", "tone", "--json").stdout)
    assert results["scorers"][0]["f1"] >= floor
    assert results["scorers"][0]["calibration_error"] < 0.06
