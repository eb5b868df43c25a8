import json

import polars as pl
import pytest

from tests.reading.samples import (
    COMMIT,
    FORMATS,
    ISO,
    OWN,
    POSTS,
    REDDIT,
    TEXT,
    TWEET,
    TWIT,
    UNIX,
    WHEN,
    X_POST,
    X_USER,
    decoded,
    only_post,
)
from tickertone.reading import POST_SCHEMA

AUTHOR = ("source", "post_id", "author", "handle", "author_followers", "author_posts")
BLUESKY_ID = f"at://did:plc:a/{POSTS}/3k"
CUT = "RT @bob: up goes $ACM…"
RETWEETED = {"type": "retweeted", "id": "9"}


@pytest.mark.parametrize("name", FORMATS)
@pytest.mark.parametrize("indent", [None, 2])
def test_every_format_is_recognised_without_a_flag(name, indent):
    result = decoded(json.dumps(FORMATS[name], indent=indent).encode())

    assert result.posts.schema == POST_SCHEMA
    found = result.posts.select(
        "text", "posted_at", "date_only", "english", social=pl.col("channel") == "social"
    )
    assert found.rows() == [(TEXT, WHEN, False, True, True)]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        *(
            (name, ("twitter", "1", "7", "ann", 12, 34))
            for name in ("twitter", "x flattened", "x stream", "x page", "snscrape")
        ),
        ("own", ("posts", "1", None, None, None, None)),
        ("jetstream", ("bluesky", BLUESKY_ID, "did:plc:a", None, None, None)),
        ("jetstream v2", ("bluesky", BLUESKY_ID, "did:plc:a", None, None, None)),
        ("reddit", ("reddit", "1", "ann", "ann", None, None)),
        ("stocktwits", ("stocktwits", "1", "7", "ann", 12, 34)),
        ("usual names", ("posts", "1", "ann", "ann", None, None)),
    ],
)
def test_source_id_and_author(name, expected):
    assert decoded(FORMATS[name]).posts.select(AUTHOR).row(0) == expected


@pytest.mark.parametrize(
    "repost",
    [
        TWEET
        | {
            "text": CUT,
            "retweeted_status": {"id_str": "9", "text": "…", "extended_tweet": {"full_text": TEXT}},
        },
        X_POST | {"text": CUT, "referenced_tweets": [RETWEETED | {"text": TEXT}]},
        {
            "data": X_POST | {"text": CUT, "referenced_tweets": [RETWEETED]},
            "includes": {"tweets": [{"id": "9", "text": "…", "note_tweet": {"text": TEXT}}]},
        },
        FORMATS["snscrape"]
        | {"rawContent": CUT, "retweetedTweet": {"id": 9, "date": "2020-01-01", "content": TEXT}},
    ],
)
def test_a_repost_has_the_originals_full_text_and_its_own_time_and_author(repost):
    found = decoded(repost).posts.select("text", "original_id", "posted_at", "author")
    assert found.rows() == [(TEXT, "9", WHEN, "7")]


@pytest.mark.parametrize(
    "record",
    [
        TWEET | {"text": "…", "extended_tweet": {"full_text": TEXT}},
        TWEET | {"text": None, "full_text": TEXT},
        X_POST | {"text": "…", "note_tweet": {"text": TEXT}},
        X_POST | {"referenced_tweets": [{"type": "quoted", "id": "9", "text": "other"}]},
        {"data": TWEET},
        {"kind": "Listing", "data": {"children": [{"kind": "t1", "data": REDDIT}]}},
        REDDIT | {"body": None, "title": TEXT, "selftext": "[removed]"},
        [OWN],
    ],
)
def test_the_full_text_is_found(record):
    assert only_post(record)["text"] == TEXT


@pytest.mark.parametrize(
    ("notice", "name"),
    [
        ({"delete": {"status": {"id": 1, "id_str": "1"}}}, "x page"),
        ({"id": "1", "action": "delete", "created_at": ISO, "reason": "protected"}, "twitter"),
        ({"data": {"delete": {"tweet": {"id": "1"}, "event_at": ISO}}}, "snscrape"),
        (FORMATS["jetstream"] | {"commit": COMMIT | {"operation": "delete"}}, "jetstream v2"),
        (REDDIT | {"_meta": {"was_deleted_later": True}}, "reddit"),
    ],
)
def test_a_delete_notice_names_its_post_in_any_format_of_the_source(notice, name):
    result = decoded(notice, FORMATS[name])

    assert (
        result.deletes.drop("author").rows()
        == result.posts.select("source", "post_id").rows()
        != []
    )
    assert [reject[:2] for reject in result.rejects] == [(0, "not_a_post")]


@pytest.mark.parametrize(
    "record",
    [
        {"limit": {"track": 5}},
        {"errors": [{"title": "operational-disconnect"}]},
        {"meta": {"result_count": 0}},
        {"data": [{"start": ISO, "end": ISO, "tweet_count": 3}], "meta": {}},
        {"status": "ok", "articles": []},
        {"id": "1", "action": "delete", "reason": "scrub_geo"},
        {"did": "did:plc:a", "time_us": 1, "kind": "identity"},
        FORMATS["jetstream"]
        | {"commit": {"collection": "app.bsky.feed.like", "operation": "delete"}},
        REDDIT | {"body": "[deleted]"},
    ],
)
def test_other_notices_are_neither_posts_nor_faults(record):
    result = decoded(record)

    assert [reject.reason for reject in result.rejects] == ["not_a_post"]
    assert result.posts.is_empty() and result.deletes.is_empty()


@pytest.mark.parametrize(
    ("key", "fields", "tickers"),
    [
        (
            "articles",
            {
                "url": "u",
                "publishedAt": ISO,
                "title": "A",
                "description": "B",
                "content": "C… [+9 chars]",
            },
            None,
        ),
        (
            "news",
            {
                "id": 1,
                "created_at": ISO,
                "headline": "A",
                "summary": "B",
                "symbols": ["ACME", "ZED"],
            },
            "ACME,ZED",
        ),
        (
            "results",
            {
                "id": "1",
                "published_utc": ISO,
                "title": "A",
                "description": "B",
                "tickers": ["ACME"],
            },
            "ACME",
        ),
    ],
)
def test_news_vendors_replies(key, fields, tickers):
    posts = decoded({"status": "ok", key: [fields, fields]}).posts
    assert (
        posts["text", "posted_at", "tickers", "channel"].rows()
        == [("A\nB", WHEN, tickers, "news")] * 2
    )


@pytest.mark.parametrize("extra", [{}, {"likes": 3}, {"author_id": "7"}])
def test_the_own_shape_keeps_its_fields_beside_unknown_ones(extra):
    post = only_post(OWN | {"source": "desk", "author": "ann", "tickers": ["ZED"]} | extra)
    assert (post["source"], post["author"], post["tickers"]) == ("desk", "ann", "ZED")


def test_stocktwits_symbols_are_tickers():
    assert only_post(TWIT)["tickers"] == "ACME"


@pytest.mark.parametrize(
    ("lang", "english"),
    [
        (None, True),
        ("", True),
        ("en-GB", True),
        ("English", True),
        ("es", False),
        ("und", False),
        ("qct", True),
        ("zxx", True),
    ],
)
def test_only_a_stated_other_language_is_not_english(lang, english):
    assert only_post(OWN | {"lang": lang})["english"] is english


def test_a_mapping_reads_any_json_and_leaves_other_formats_alone():
    odd = {"ref": 5, "msg": {"head": "A", "rest": "B"}, "when": {"sent": UNIX}}
    mapping = {
        "text_field": ("msg.head", "msg.rest"),
        "time_field": ("when.sent",),
        "id_field": "ref",
    }

    posts = decoded(odd, TWEET, {"rows": [odd]}, **mapping).posts

    assert posts["post_id", "text", "posted_at"].rows() == [
        ("5", "A\nB", WHEN),
        ("1", TEXT, WHEN),
        ("5", "A\nB", WHEN),
    ]


@pytest.mark.parametrize("name", ["jetstream", "jetstream v2"])
@pytest.mark.parametrize(("status", "deletes"), [("deleted", 1), ("deactivated", 0), (None, 0)])
def test_a_deleted_bluesky_account_withdraws_its_author(name, status, deletes):
    event = {"did": "did:plc:a", "account": {"active": not status, "status": status}}
    record = (
        event | {"time_us": 1} if name == "jetstream" else {"$type": "message", "payload": event}
    )

    result = decoded(record, FORMATS[name])

    assert result.deletes.rows() == [("bluesky", None, result.posts["author"].item())] * deletes


def test_both_of_xs_spellings_give_the_same_posts():
    page = {
        "data": [
            X_POST | {"text": "…", "note_tweet": {"text": TEXT}},
            X_POST | {"text": CUT, "referenced_tweets": [RETWEETED]},
        ],
        "includes": {"tweets": [{"id": "9", "note_tweet": {"text": TEXT}}], "users": [X_USER]},
    }
    bare = {"id": "1", "created_at": ISO, "text": TEXT, "edit_history_tweet_ids": ["1"]}

    posts = decoded(
        *(json.dumps(each).replace("tweet", "post").encode() for each in (page, bare))
    ).posts

    assert posts.equals(decoded(page, bare).posts)
    assert posts["text", "source"].unique().rows() == [(TEXT, "twitter")]
    assert posts["author_posts"].to_list() == [34, 34, None]


@pytest.mark.parametrize(
    "record", [OWN | {"text": " "}, {"date": ISO, "body": None}, TWEET | {"text": "\0"}]
)
def test_an_empty_text_is_no_post_and_no_fault(record):
    assert [reject.reason for reject in decoded(record).rejects] == ["not_a_post"]
