"""Which posts count."""

from datetime import UTC, date, datetime, timedelta

import polars as pl
import pytest

from tests.support.posts import post, tweet
from tickertone.pipeline import batch
from tickertone.pipeline.fingerprint import fingerprints


@pytest.mark.parametrize(
    "copy",
    [
        "$ACME UP 1.5% TODAY",
        "  $acme   up\n1.5 % today ",
        "RT @fan: RT @other_fan: $ACME up 1.5% today",
        "$ACME up 1.5% today https://t.co/Ab-9 pic.twitter.com/x1",
        "$ACME: “up” 1.5% — #today…!",
        "$ACME\u00a0up - 1.5%, to\u200bday.",
    ],
)
def test_dressing_does_not_make_a_text_new(copy):
    assert fingerprints(pl.Series(["$ACME up 1.5% today", copy])).n_unique() == 1


def test_numbers_signs_and_emoji_do():
    endings = [
        "15%",
        "1.5%",
        "16%",
        "-15%",
        "+15%",
        ".15%",
        "-.15%",
        "$15",
        "-$15",
        "15% 🚀",
        "15% 📉",
    ]
    assert fingerprints(pl.Series([f"$ACME {each}" for each in endings])).n_unique() == len(endings)
    assert fingerprints(pl.Series(["$A -5%", "$A −5%", "$A –5%", "$A (-5%)"])).n_unique() == 1


def test_fingerprints_are_stable_because_they_are_stored():
    assert fingerprints(pl.Series(["$ACME up -1.5% 🚀"])).item() == -5832102931787611232


def test_every_record_is_accounted_for(pipeline):
    summary = pipeline.feed(
        tweet(1, "AT&amp;T and Amex are great"),
        tweet(2, "at&amp;t and amex are GREAT!"),
        tweet(3, "$BA ist gut", lang="de"),
        tweet(4, "nothing to see"),
        tweet(5, "Boeing is proud", handle="boeing"),
        tweet(6, "$A $B $C $D"),
        post(7, "$BA", at=datetime.now(UTC) + timedelta(hours=2)),
        b'{"limit": {"track": 4}}',
        b'{"id": "9", "text"',
        b'{"id": "10", "created_at": "2024-03-05T15:00:00Z", "text": "$BA \xff"}',
        None,
    )

    reasons = [
        "duplicate",
        "language",
        "no_ticker",
        "own_account",
        "stuffed",
        "future",
        "not_a_post",
    ]
    dropped = dict.fromkeys(reasons, 1) | {"malformed": 3}
    assert summary.as_dict() == {"read": 11, "kept": 1, "mentions": 2, "dropped": dropped}
    assert pipeline.rows("mentions").select("ticker", "score").rows() == [("AXP", 1), ("T", 1)]


def test_an_own_account_still_counts_for_other_companies(pipeline):
    pipeline.feed(tweet(1, "$BA thanks $GE", handle="Boeing"))
    assert pipeline.rows("mentions")["ticker"].to_list() == ["GE"]


def test_untracked_cashtags_count_towards_stuffing(make_pipeline, tmp_path):
    narrow = make_pipeline(tmp_path / "narrow.db", tickers=("A",))
    summary = narrow.feed(post(1, "$A $B $C $D"), post(2, "$A $B $C $c"))
    assert (summary.kept, summary.dropped) == (1, {"stuffed": 1})


def test_the_earliest_copy_wins_whenever_it_arrives(pipeline):
    pipeline.feed(post("late", "$A good", "2024-03-05T22:00:00Z"))
    pipeline.feed(post("b", "$A good!", "2024-03-05T09:00:00Z"))
    summary = pipeline.feed(post("a", "$A GOOD", "2024-03-05T09:00:00Z"))
    pipeline.feed(post("next day", "$A good", "2024-03-06T00:00:00Z"))

    assert summary.dropped == {"duplicate": 1}
    assert pipeline.rows("mentions")["post_id"].to_list() == ["a", "next day"]
    assert pipeline.rows("sentiment", resolution="1h")["bucket"].dt.hour().to_list() == [9, 0]
    assert pipeline.rows("sentiment_prices")["posts"].to_list() == [1, 1]


def test_a_post_with_only_a_date_joins_no_hour_and_no_earlier_close(pipeline):
    pipeline.feed(post(1, "$A good", "2024-03-08"))  # A Friday.

    assert pipeline.rows("mentions")["posted_at"][0] == datetime(2024, 3, 8, 23, 59, 59, tzinfo=UTC)
    assert pipeline.rows("sentiment")["resolution"].to_list() == ["1d"]
    assert pipeline.rows("sentiment_prices")["day"].to_list() == [date(2024, 3, 11)]


def test_a_post_dated_today_is_not_in_the_future(pipeline):
    assert pipeline.feed(post(1, "$A good", datetime.now(UTC).date())).kept == 1


def test_buckets_clip_scores_and_mentions_do_not(pipeline):
    pipeline.feed(post(1, "$A good great love win strong"))
    assert pipeline.rows("mentions")["score"].to_list() == [5]
    assert pipeline.rows("sentiment")["mean"].to_list() == [3, 3]


@pytest.mark.parametrize(
    "text", ['$A "q", \\. \\N {a,b}\r\n\\', "$A '); DROP TABLE state; -- %s :rows", "$A NULL é🚀"]
)
def test_text_is_stored_as_written(pipeline, text):
    pipeline.feed(post(text, text, "2024-03-05T16:00:00Z", author=text))
    assert pipeline.rows("mentions").select("post_id", "author", "text").row(0) == (text,) * 3
    pipeline.feed(post(text, text, "2024-03-05T15:00:00.25Z", author=text))
    assert pipeline.rows("mentions").select("post_id", "author", "text").row(0) == (text,) * 3
    assert pipeline.rows("mentions")["posted_at"][0].microsecond == 250_000


@pytest.mark.parametrize(
    "odd",
    [
        post(bytes(range(256)).hex() + "".join(map(str, range(9000))), "$A"),
        post(2, "$A", source="".join(map(str, range(9000)))),
        post(2, "text", tickers=["X" + "".join(map(str, range(9000)))]),
        post(2, "$A", at="0001-01-01T00:00:00Z"),
        post(2, "$A", at="0999-01-01T00:00:00Z"),
        post(2, "$A", at="1969-12-31T00:00:00Z"),
        post(2, "$A", at="9999-12-31T23:59:59Z"),
        b'{"delete": {"status": {"id_str": "%s"}}}' % "".join(map(str, range(9000))).encode(),
    ],
    ids=lambda record: record[:24].decode(),
)
def test_no_record_can_make_the_database_refuse_a_batch(pipeline, odd):
    assert pipeline.feed(odd, post(1, "$B good")).read == 2
    assert pipeline.rows("sentiment", tickers=["B"]).height == 2


def test_a_record_that_breaks_the_pipeline_is_set_aside_alone(pipeline, monkeypatch):
    def brittle(texts):
        assert not texts.str.contains("poison").any()
        return fingerprints(texts)

    monkeypatch.setattr(batch, "fingerprints", brittle)
    summary = pipeline.feed(*(post(n, f"$A {'poison' if n == 5 else n}") for n in range(9)))

    assert (summary.kept, summary.dropped) == (8, {"failed": 1})
