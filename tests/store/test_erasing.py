"""Delete notices and pruning take text away and leave the numbers."""

import os
import subprocess
import sys
from datetime import date
from itertools import permutations

import orjson
import pytest

from tests.store.helpers import select
from tests.support.posts import delete_notice, post, random_posts, tweet
from tickertone.errors import TickertoneError
from tickertone.store.forget import forget_posts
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


def test_a_notice_reaches_dead_letters_whichever_comes_first(pipeline, db_url):
    cut_short = [b'{"id_str": "%d", "text": "$A regrett' % n for n in (1, 2, 3)]
    pipeline.feed(cut_short[0], tweet(4, "$A soon", "Tue Mar 05 15:00:00 +0000 2097"))
    pipeline.feed(delete_notice(1), delete_notice(2), delete_notice(4))
    pipeline.feed(*cut_short)

    assert [bytes(raw) for (raw,) in select(db_url, "SELECT raw FROM dead_letters")] == cut_short[
        2:
    ]


@pytest.mark.parametrize("way", ["notice", "forget", "prune"])
def test_erased_text_is_in_none_of_sqlites_files(make_pipeline, tmp_path, way):
    pipeline = make_pipeline(tmp_path / "test.db")
    long = tweet(1, "$A " + "regrettable " * 3000)
    cut_short = [] if way == "forget" else [long[:-9]]
    pipeline.feed(long, *cut_short, *random_posts(seed=2, count=50))

    def files():
        return b"".join(path.read_bytes() for path in tmp_path.glob("test.db*"))

    assert b"regrettable" in files()
    select(str(tmp_path / "test.db"), "UPDATE dead_letters SET stored_at = '2024-03-05 00:00:00'")
    match way:
        case "notice":
            pipeline.write(delete_notice(1))
        case "forget":
            forget_posts(pipeline.db, "author", ["77"])
        case "prune":
            prune(pipeline.db, date(2024, 4, 1))
    assert b"regrettable" not in files()


def skeet(did, rkey, text, at="2024-03-05T15:00:00Z"):
    record = {"$type": "app.bsky.feed.post", "createdAt": at, "text": text}
    commit = {"operation": "create", "collection": record["$type"], "rkey": rkey, "record": record}
    return {"did": did, "time_us": 1709650800000000, "kind": "commit", "commit": commit}


def test_deleting_a_bluesky_account_erases_all_its_posts(pipeline, db_url):
    gone, other = "did:plc:gone", "did:plc:other"
    account = {"active": False, "did": gone, "status": "deleted"}
    broken = orjson.dumps(skeet(gone, "c", "$A broken"))[:-3]
    pipeline.feed(skeet(gone, "a", "$A good"), skeet(other, "a", "$A bad"), broken)
    assert select(db_url, "SELECT id FROM dead_letters")

    pipeline.feed({"did": gone, "time_us": 1709650900000000, "kind": "account", "account": account})
    pipeline.feed(skeet(gone, "b", "$A late"))

    said = select(db_url, "SELECT text, author FROM mentions")
    assert said == [("$A bad", other), (None, None), (None, None)]
    assert not select(db_url, "SELECT id FROM dead_letters")


def test_pruning_deletes_old_dead_letters_only(pipeline, db_url, cli):
    pipeline.feed(b'{"id": "1", "te', b'{"id": "2", "te')
    select(db_url, "UPDATE dead_letters SET stored_at = '2024-02-01 00:00:00' WHERE origin = '0'")
    cli("prune", "--before", "2024-03-01", "--db", db_url)

    assert select(db_url, "SELECT origin FROM dead_letters") == [("1",)]
    assert select(db_url, "SELECT post_id FROM dead_letter_posts") == [("2",)]


def test_prune_asks_first_on_a_terminal(make_pipeline, tmp_path):
    pipeline = make_pipeline(tmp_path / "test.db")
    pipeline.feed(ORIGINAL)
    command = ["prune", "--before", "2024-04-01", "--db", tmp_path / "test.db"]
    keyboard, terminal = os.openpty()
    os.write(keyboard, b"n\n")

    done = subprocess.run(
        [sys.executable, "-m", "tickertone", *command], stdin=terminal, capture_output=True
    )

    assert (done.returncode, b"Delete every post" in done.stderr) == (1, True)
    assert pipeline.rows("mentions").height == 1
