import json

import pytest

from tests.support.scoring import batch, scorer
from tickertone.errors import TickertoneError
from tickertone.scorers import lm

DICTIONARY = """\
Word,Seq_num,Negative,Positive
GAIN,1,0,2009
LOSS,2,2009,0
CLOSING,3,-2020,0
NULL,4,0,0
"""


@pytest.fixture
def dictionary(tmp_path):
    path = tmp_path / "master [2024].csv"
    path.write_text(DICTIONARY, "utf-8-sig", newline="\r\n")
    return str(path)


def test_the_level_and_both_ratios_count_every_occurrence(dictionary):
    text = "A loss, another loss, third loss and one gain in 2024"
    score, label, detail = scorer("lm", lm_dictionary=dictionary).score(batch(text)).row(0)
    assert (score, label) == (-0.5, -1)
    counts = {"words": 10, "positive": 1, "negative": 3}
    assert json.loads(detail) == {**counts, "level": -2, "per_word": -0.2, "per_hit": -0.5}


@pytest.mark.parametrize(
    ("gains", "losses", "label"), [(13, 7, 0), (7, 13, 0), (2, 1, 1), (1, 2, -1), (0, 0, 0)]
)
def test_a_label_needs_more_than_the_cutoff(dictionary, gains, losses, label):
    text = "gain " * gains + "loss " * losses
    assert scorer("lm", lm_dictionary=dictionary).score(batch(text))["label"][0] == label


def test_punctuation_hides_no_word_but_links_handles_and_removed_words_are_none(dictionary):
    seen = ["loss.", "(Loss)", "“loss”", "loss's", "stop-loss", "#loss", "_loss_", "a…loss—b"]
    unseen = ["$LOSS", "@loss", "https://example.com/loss", "closing", ""]
    scores = scorer("lm", lm_dictionary=dictionary).score(batch(*seen, *unseen))["score"]
    assert scores.to_list() == [-1.0] * len(seen) + [0.0] * len(unseen)


def test_stop_words_leave_the_word_count_and_change_the_version(dictionary, tmp_path):
    (tmp_path / "stop.txt").write_text("THE\nof\n")
    plain = scorer("lm", lm_dictionary=dictionary)
    stopped = scorer("lm", lm_dictionary=dictionary, lm_stop_words=str(tmp_path / "stop.txt"))
    assert json.loads(stopped.score(batch("the gain of today"))["detail"][0])["per_word"] == 0.5
    assert stopped.version != plain.version


def test_the_extra_supplies_the_lists_and_shares_add_up_to_the_score():
    rows = batch("Strong sales, but litigation and more litigation")
    assert scorer("lm").score(rows)["score"][0] == -1 / 3
    assert scorer("lm").explain(rows) == [[("strong", 1 / 3), ("litigation", -2 / 3)]]


@pytest.mark.parametrize("content", ["", "a,b\n1,2\n", "Word,Positive,Negative\nGAIN,yes,no\n"])
def test_another_file_is_refused(tmp_path, content):
    (tmp_path / "other.csv").write_text(content)
    with pytest.raises(TickertoneError, match="is not a Master Dictionary"):
        scorer("lm", lm_dictionary=str(tmp_path / "other.csv"))


def test_without_lists_the_message_gives_both_ways_forward(monkeypatch):
    monkeypatch.setattr(lm, "find_spec", lambda name: None)
    with pytest.raises(TickertoneError, match=r"lm_dictionary.*\[lm\]"):
        scorer("lm")
