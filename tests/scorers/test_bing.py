import polars as pl
import pytest

from tickertone.scorers.bing import Bing, word_list


def scores(*texts):
    return Bing().score(pl.DataFrame({"tagged": texts}))["score"].to_list()


@pytest.mark.parametrize(
    ("text", "score"),
    [
        ("good good GOOD, (great)!", 2),
        ("good but bad", 0),
        ("they won", 1),
        ("they won't, and won’t", 0),
        ("@great $GOOD http://x.example/bad www.bad.example", 0),
        ("#fail", -1),
        ("bad📉weak…poor", -3),
        ("the winner's best-ever day", 2),
        ("problem-free", 1),
        ("'good' *great* -bad-", 1),
        ("a goodie", 0),
        ("", 0),
    ],
)
def test_score(text, score):
    assert scores("weak", text, "good") == [-1, score, 1]


def test_every_plain_entry_of_the_lexicon_can_be_found():
    positive, negative = word_list("positive"), word_list("negative")
    words = sorted(word for word in positive ^ negative if word[-1] not in "*-")
    assert len(words) > 6700
    assert scores(*words) == [1 if word in positive else -1 for word in words]
