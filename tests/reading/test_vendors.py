"""JSON and tables in no known format: where their posts are, and what they say."""

import json

import pandas as pd
import pytest

from tests.reading.samples import (
    FORMATS,
    ISO,
    OWN,
    REDDIT,
    TWEET,
    UNIX,
    WHEN,
    decoded,
    line,
    only_post,
    read,
    read_whole,
)
from tickertone.reading import chunks, portable
from tickertone.settings.reading import ReadingSettings

STORIES = [{"title": title, "pubDate": ISO, "url": title} for title in ("A", "B")]
WRAPPED = {
    "deep": {"response": {"page": {"docs": STORIES}}, "facets": [{"name": "x"}] * 9},
    "hits": {"hits": {"hits": [{"_id": 1, "_source": each} for each in STORIES]}},
    "edges": {"data": {"news": {"edges": [{"node": each} for each in STORIES]}}},
    "content": [{"id": each["url"], "content": each} for each in STORIES],
    "by ticker": {"ACME": STORIES[:1], "ZED": STORIES[1:]},
    "by id": {"7": STORIES[0], "8": STORIES[1]},
    "titled feed": {"title": "Wire", "date": ISO, "url": "u", "items": STORIES},
    "pages": [STORIES[:1], STORIES[1:]],
    "by column": json.loads(pd.DataFrame(STORIES).to_json()),
    "split": json.loads(pd.DataFrame(STORIES).to_json(orient="split")),
    "nested fields": [
        {"headline": {"main": each["title"]}, "meta": {"date": ISO}} for each in STORIES
    ],
    "mongo": [{"title": each["title"], "date": {"$date": ISO}} for each in STORIES],
}
LAYOUTS = {
    "one line": json.dumps,
    "tabs": lambda value: json.dumps(value, indent="\t"),
    "a record to a line": lambda value: (
        json.dumps(value).replace("[{", "[\n{").replace("}, ", "},\n")
    ),
    "commas first": lambda value: json.dumps(value, separators=("\n,", ":")),
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("name", WRAPPED)
def test_posts_are_found_however_they_are_wrapped(saved, name, layout):
    posts = read_whole(saved(LAYOUTS[layout](WRAPPED[name])))
    assert posts["text", "posted_at", "source"].rows() == [("A", WHEN, "news"), ("B", WHEN, "news")]


def test_an_archive_that_is_a_script(saved):
    path = saved(f"window.YTD.tweets.part0 = {json.dumps([{'tweet': TWEET}] * 2, indent=1)};")
    assert read_whole(path)["source"].to_list() == ["twitter"] * 2


@pytest.mark.parametrize("indent", [None, 1])
def test_a_wrapper_too_long_to_hold_is_streamed_and_its_truncation_reported(
    saved, indent, monkeypatch
):
    monkeypatch.setattr(chunks, "MAX_RECORD_BYTES", 2000)
    monkeypatch.setattr(chunks, "CHUNK_BYTES", 500)
    monkeypatch.setattr("tickertone.reading.streams.BLOCK_BYTES", 500)
    text = json.dumps(
        {"name": "x", "a": STORIES * 100, "n": 1, "b": STORIES, "end": {}}, indent=indent
    )

    assert len(read_whole(saved(text))) == 202
    posts, _, (problem,) = read(saved(text[: len(text) // 2]))
    assert len(posts) > 90 and "truncated" in problem


def test_a_post_is_not_taken_for_a_wrapper_of_what_it_quotes():
    post = STORIES[0] | {"comments": [OWN], "quoted": OWN, "user": {"created_at": "2001-01-01"}}
    assert only_post(post)["text"] == "A"


@pytest.mark.parametrize(
    ("written", "text"),
    [
        ("<p>Weak <strong>$ZED</strong></p><p>R&amp;D</p>", "Weak $ZED R&D"),
        ('<a href="https://x.example/acme">#<span>Zed</span></a><br/>up', "#Zed up"),
        ("<div>a<script>good()</script><!-- best --> x < 3</div>", "a x < 3"),
        *(
            (text, text)
            for text in ("x < 3 and y > 2", "<3 $ZED", "Zed <ZED.N>  <B>", "a<b and c>d")
        ),
        (["Sold ", {"type": "cashtag", "text": "$ZED"}], "Sold $ZED"),
    ],
)
@pytest.mark.parametrize("record", [OWN, {"date": ISO}])
def test_markup_is_not_text(record, written, text):
    assert only_post(record | {"text": written})["text"] == text


@pytest.mark.parametrize(
    ("fields", "text"),
    [
        ({"title": "Zed wins - The Daily Fool", "source": {"name": "Daily Fool"}}, "Zed wins"),
        ({"title": "Zed wins | Wire", "publisher": "wire.com", "summary": "S"}, "Zed wins\nS"),
        ({"title": "Zed wins - Flip", "description": "Zed wins  Flip"}, "Zed wins"),
        ({"title": "Zed wins - shares soar", "source": "Wire"}, "Zed wins - shares soar"),
        ({"title": "A", "description": "", "summary": "S"}, "A\nS"),
    ],
)
def test_a_publisher_is_not_part_of_the_headline(fields, text):
    assert only_post(fields | {"date": ISO})["text"] == text


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"headline": "a", "source": "reuters"}, ("news", "news", None)),
        ({"tweet": "a", "source": "Twitter for iPhone"}, ("twitter", "social", None)),
        ({"title": "a", "subreddit": "Stocks"}, ("reddit", "social", "stocks")),
        ({"content": "a", "account": {"acct": "ann"}}, ("mastodon", "social", None)),
        ({"message": "a", "source": "Desk", "channel": "general"}, ("Desk", "social", None)),
        ({"text": "a", "source": "rss", "channel": "news"}, ("rss", "news", None)),
    ],
)
def test_source_and_channel_come_from_the_fields(fields, expected):
    assert decoded(fields | {"date": UNIX}).posts["source", "channel", "forum"].row(0) == expected


def test_a_given_source_and_channel_survive_publishing_and_deletes_follow():
    records = [*FORMATS.values(), {"delete": {"status": {"id": 1}}}, OWN | {"text": ""}]
    records.append(TWEET | {"retweeted_status": {"id_str": "9", "text": "a"}})
    given = {"source": "desk", "channel": "news"}
    meant = decoded(*records, **given)

    sent = decoded(*portable(list(map(line, records)), ReadingSettings(**given)))

    assert meant.posts["source", "channel"].unique().rows() == [("desk", "news")]
    assert meant.deletes.rows() == [("twitter", "1", None), ("desk", "1", None)]
    assert sent.posts.equals(meant.posts) and sent.deletes.equals(meant.deletes)
    assert [each[:2] for each in sent.rejects] == [each[:2] for each in meant.rejects]
    assert only_post(REDDIT)["forum"] in sent.posts["forum"].drop_nulls()


@pytest.mark.parametrize("flag", ["tags.code", "code"])
def test_a_field_flag_reaches_into_a_list(saved, flag):
    tagged = STORIES[0] | {"tags": [{"code": "ACME"}, {"code": "NA"}]}
    path = saved(json.dumps({"feed": [STORIES[1], tagged]}))
    assert read_whole(path, tickers_field=flag)["tickers"].to_list() == [None, "ACME,NA"]


@pytest.mark.parametrize("flag", [{"tickers_field": "tags.cod"}, {"text_field": ("tags.cod",)}])
def test_a_field_flag_that_matches_nothing_refuses_the_file(saved, flag):
    posts, _, problems = read(saved(line(STORIES[0] | {"tags": [{"code": "A"}]})), **flag)
    assert posts.is_empty() and problems == ["no post has a field 'tags.cod'"]


@pytest.mark.parametrize(
    "fields", [{"headline_text": "a"}, {"news_text": "a"}, {"text": "a", "publisher": "Wire"}]
)
def test_a_headline_or_a_publisher_marks_news(fields):
    post = only_post(fields | {"date": ISO})
    assert (post["source"], post["channel"]) == ("news", "news")


def test_only_an_entity_with_a_symbol_is_a_ticker():
    entities = [{"name": "Paris"}, {"name": "Acme Corp", "symbol": "ACME"}]
    assert only_post({"title": "a", "date": ISO, "entities": entities})["tickers"] == "ACME"


def test_a_list_of_languages_is_read():
    assert not only_post({"text": "a", "date": ISO, "langs": ["de"]})["english"]


def test_an_article_with_an_author_id_is_not_a_tweet():
    tweet = OWN | {"author_id": "7"}
    posts = decoded(tweet, tweet | {"title": "A", "text": "B"}).posts
    assert posts["source", "text"].rows() == [("twitter", OWN["text"]), ("news", "A\nB")]
