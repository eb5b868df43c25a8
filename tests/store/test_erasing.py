"""Delete notices and pruning take text away and leave the numbers."""

from datetime import date
from itertools import permutations

import pytest

from tests.support.posts import delete_notice, post, random_posts, tweet
from tickertone.errors import TickertoneError
from tickertone.store.prune import prune

ORIGINAL = tweet(1, "$A is great")
REPOST = tweet(
    2,
    "RT @fan: $A is gr…",
    "Wed Mar 06 15:00:00 +0000 2024",
    retweeted_status={"id_str": "1", "text": "$A is great"},
)


@pytest.mark.parametrize(
    "records", list(permutations([ORIGINAL, REPOST, delete_notice(1)])), ids=lambda _: ""
)
def test_a_notice_erases_a_post_and_its_reposts_in_any_order(pipeline, records):
    for record in records:
        pipeline.write(record)
    pipeline.feed(ORIGINAL, REPOST, post(1, "$A is bad", source="elsewhere"))

    mentions = pipeline.rows("mentions").sort("source", "post_id")
    assert mentions.select("text", "author", "author_followers", "score").rows() == [
        ("$A is bad", None, None, -1),
        (None, None, None, 1),
        (None, None, None, 1),
    ]
    assert pipeline.rows("sentiment", resolution="1d")["posts"].to_list() == [2, 1]


def test_an_earlier_copy_that_was_deleted_replaces_without_its_text(pipeline):
    pipeline.feed(tweet(5, "$A is great!", "Tue Mar 05 18:00:00 +0000 2024"), delete_notice(1))
    pipeline.feed(ORIGINAL)
    assert pipeline.rows("mentions").select("post_id", "text").rows() == [("1", None)]


def test_pruning_keeps_buckets_and_drops_old_posts_from_then_on(pipeline):
    posts = random_posts(seed=2, count=500)
    pipeline.feed(*posts)
    before = {name: pipeline.rows(name) for name in ["sentiment", "sentiment_prices", "mentions"]}
    old = (before["mentions"]["posted_at"].dt.date() < date(2024, 11, 20)).sum()

    assert prune(pipeline.db, date(2024, 11, 20)) == old > 0
    assert prune(pipeline.db, date(2024, 11, 5)) == 0
    summary = pipeline.feed(*posts)

    assert summary.dropped["pruned"] == sum(each["created_at"] < "2024-11-20" for each in posts)
    assert summary.kept == 0
    assert pipeline.rows("mentions").height == before["mentions"].height - old
    for name in ["sentiment", "sentiment_prices"]:
        assert pipeline.rows(name).equals(before[name])


def test_pruning_forgets_only_the_notices_that_can_no_longer_apply(pipeline):
    pipeline.feed(delete_notice(1), delete_notice(9))
    with pipeline.db.write() as tx:
        tx.execute("UPDATE erasures SET stored_at = '2024-02-01 00:00:00' WHERE post_id = '9'")
    prune(pipeline.db, date(2024, 3, 1))
    pipeline.feed(ORIGINAL)

    assert pipeline.rows("mentions")["text"].to_list() == [None]
    with pipeline.db.read() as tx:
        assert tx.scalar("SELECT count(*) FROM erasures") == 1


def test_the_future_cannot_be_pruned(pipeline):
    with pytest.raises(TickertoneError, match="future"):
        prune(pipeline.db, date(2999, 1, 1))
