import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from tests.support.data import DATA
from tests.support.scoring import batch, scorer

VADER = scorer("vader")
LIBRARY = SentimentIntensityAnalyzer()
# Something for each of the library's rules. Valences of 2.0, 1.0 and 1.5 collide around "but".
PHRASES = [
    *("good", "GOOD", "bad", "great", "gains", "clean", "agree", "fine", "amazing", "cute", "join"),
    *("not", "isn't", "no", "nor", "never so", "without doubt", "at least", "least", "but", "BUT"),
    *("very", "VERY", "barely", "kind", "kind of", "sort of", "the bomb", "kiss of death"),
    *("to die for", "yeah right", "stock", "it", ":)", "!", "???", "😁", "up😁down", "❤️", "\n"),
]


def library_scores(texts):
    return [LIBRARY.polarity_scores(text)["compound"] for text in texts]


@settings(max_examples=500)
@given(st.lists(st.sampled_from(PHRASES), max_size=20).map(" ".join))
def test_scores_are_the_librarys(text):
    assert VADER.score(batch(text))["score"].to_list() == library_scores([text])


def test_but_scales_the_word_that_the_library_scales():
    texts = ["cute join but cute join", "good good but good bad good"]
    assert VADER.score(batch(*texts))["score"].to_list() == library_scores(texts)


@pytest.mark.real_data
def test_real_tweets_score_as_in_the_library():
    texts = pl.read_ndjson(DATA / "labelled" / "pyfin.test.jsonl.gz")["text"].to_list()
    straight = [text.replace("’", "'").replace("‘", "'") for text in texts]
    assert VADER.score(batch(*texts))["score"].to_list() == library_scores(straight)


def test_words_that_cancel_give_a_zero_with_no_sign():
    assert str(VADER.score(batch("loss gain risk"))["score"].item()) == "0.0"


def test_a_curly_apostrophe_negates():
    curly, straight = VADER.score(batch("It isn’t good", "It isn't good")).rows()
    assert curly == straight == (-0.3412, -1)


def test_rules_see_only_a_few_words_however_long_the_text(monkeypatch):
    seen, rule = [], VADER.rules.sentiment_valence

    def watched(valence, text, *rest):
        seen.append(len(text.words_and_emoticons))
        return rule(valence, text, *rest)

    monkeypatch.setattr(VADER.rules, "sentiment_valence", watched)
    assert VADER.score(batch("😁" * 2000 + " but " + "😁" * 2000)).row(0) == (1.0, 1)
    assert max(seen) == 6


def test_explain_gives_each_word_in_its_context():
    assert VADER.explain(batch("not good but great", "Tuesday")) == [
        [("good", pytest.approx(1.9 * -0.74 * 0.5)), ("great", pytest.approx(3.1 * -0.74 * 1.5))],
        [],
    ]
