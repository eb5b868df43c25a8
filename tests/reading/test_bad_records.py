import json

import msgspec
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.reading.samples import FORMATS, ISO, OWN, TWEET, X_POST, decoded, line, only_post
from tickertone.reading import POST_SCHEMA, Post, portable
from tickertone.reading.chunks import MAX_RECORD_BYTES
from tickertone.reading.formats import MARKS
from tickertone.settings.reading import ReadingSettings

BROKEN = {
    "tombstone": None,
    "not JSON": b'{"id": "1", "te',
    "not UTF-8": line(TWEET)[:-1] + b', "unused": "\xff"}',
    "Expected `object`": b"[1, 2, 3]",
    "no `id`": {"created_at": ISO, "text": "a"},
    "no `id`:": OWN | {"id": None},
    "id is empty": OWN | {"id": ""},
    "longer than 2,000": OWN | {"id": "9" * 3000},
    "no time": {"id": "1", "text": "a"},
    "tweet.fields": {"data": {"id": "1", "text": "a", "edit_history_tweet_ids": ["1"]}},
    "cannot read 'soon'": OWN | {"created_at": "soon"},
    "$.text": OWN | {"text": 5},
    "$.lang": OWN | {"lang": 5},
    "$.user": TWEET | {"user": "ann"},
    "followers_count": TWEET | {"user": {"followers_count": 10**30}},
    "nested too deeply": b'{"id":' + b"[" * 100_000 + b"]" * 100_000 + b"}",
    "32 MiB": b"x" * (MAX_RECORD_BYTES + 1),
}

FIELDS = sorted(
    {mark for marks, _ in MARKS for mark in marks} | {"lang", "author", "source", "title", "time"}
)
VALUES = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.text(st.characters(), max_size=8)
    | st.sampled_from([ISO, *FORMATS.values()]),
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(FIELDS), inner, max_size=2)
    ),
    max_leaves=3,
)
SAMPLES = st.sampled_from(list(FORMATS.values()))
RECORDS = st.one_of(
    SAMPLES,
    st.builds(dict.__or__, SAMPLES, SAMPLES),
    st.builds(dict.__or__, SAMPLES, st.dictionaries(st.sampled_from(FIELDS), VALUES, max_size=2)),
    st.binary(max_size=20).map(b"{".__add__),
)


@pytest.mark.parametrize("detail", BROKEN)
def test_a_broken_record_is_set_aside_with_its_cause_and_its_neighbours_go_through(detail):
    result = decoded(TWEET, BROKEN[detail], b" \r", OWN)

    assert result.posts["record"].to_list() == [0, 3]
    (reject,) = result.rejects
    assert reject[:2] == (1, "malformed")
    assert detail in reject.detail


@pytest.mark.parametrize("page", [{"includes": {}}, {}])
def test_one_broken_post_does_not_spoil_its_page(page):
    result = decoded(page | {"data": [X_POST, X_POST | {"text": 5}, X_POST]})
    assert (len(result.posts), len(result.rejects)) == (2, 1)


@pytest.mark.parametrize("record", [OWN, TWEET, X_POST])
@pytest.mark.parametrize(
    ("written", "text"),
    [
        ("a\0b", "ab"),
        ("cut \ud83d", "cut \ufffd"),
        ("\ude00 \U0001f600 \\ud83d", "\ufffd \U0001f600 \\ud83d"),
        ("&#0;&#xD800;&#x1F600;&amp;lt;", "\ufffd\ufffd\U0001f600&lt;"),
        ("Nestle\u0301", "Nestlé"),
    ],
)
def test_text_is_cleaned_rather_than_refused(record, written, text):
    assert only_post(record | {"text": written})["text"] == text


def test_nan_as_python_writes_it_is_a_missing_value():
    assert only_post(OWN | {"lang": float("nan")})["english"]


def test_an_empty_batch_has_the_schema():
    assert decoded().posts.schema == POST_SCHEMA


@settings(max_examples=100)
@given(st.lists(RECORDS, min_size=2, max_size=5))
def test_a_records_result_never_depends_on_its_neighbours(records):
    together = decoded(*records)

    for index, record in enumerate(records):
        alone = decoded(record)
        posts = together.posts.filter(pl.col("record") == index)
        assert posts.drop("record").equals(alone.posts.drop("record"))
        assert [r[1:] for r in together.rejects if r.record == index] == [
            r[1:] for r in alone.rejects
        ]
        assert len(alone.posts) + len(alone.rejects) >= 1


def test_published_records_need_no_settings_to_mean_the_same():
    given = {"timezone": "Asia/Tokyo", "date_order": "mdy", "text_field": ("note",)}
    records = [
        TWEET,
        OWN | {"created_at": "2024-03-14", "text": "&amp;lt;", "lang": "es"},
        {"rows": [{"note": "a", "date": "01/02/2024 10:00"}, {"note": "b", "date": "soon"}]},
        OWN | {"created_at": "13/01/2024"},
    ]
    meant = decoded(*records, **given)

    sent = portable(list(map(line, records)), ReadingSettings(**given))

    assert sent[0] == line(TWEET)
    assert (len(meant.posts), len(meant.rejects)) == (3, 2)
    assert decoded(*sent).posts.equals(meant.posts)
    assert [each[:3] for each in decoded(*sent).rejects] == [each[:3] for each in meant.rejects]


def test_the_own_shape_has_a_json_schema():
    schema = json.loads(json.dumps(msgspec.json.schema(Post)))
    assert schema["$defs"]["Post"]["required"] == ["id", "created_at", "text"]


@pytest.mark.parametrize("page", [{"includes": {}}, {}])
@pytest.mark.parametrize("fault", [{"created_at": "soon"}, {"text": 5}])
def test_a_bad_entry_carries_only_its_own_bytes_and_fails_alone_alike(page, fault):
    entries = [X_POST | {"id": str(n)} | fault for n in range(500)]

    result = decoded(page | {"data": [*entries, X_POST]})

    assert [reject.entry for reject in result.rejects] == list(map(line, entries))
    assert decoded(result.rejects[0].entry).rejects == [result.rejects[0]._replace(entry=None)]
    assert result.entries.to_list() == [line(X_POST)]


@pytest.mark.parametrize(
    "record",
    [
        TWEET | {"retweeted_status": {"id_str": "9" * 3200, "text": "a"}},
        TWEET | {"user": {"id_str": "é" * 1000}},
        OWN | {"source": "s" * 1500, "author": "a" * 501},
        OWN | {"source": "s" * 2001},
    ],
)
def test_every_indexed_field_is_bounded(record):
    (reject,) = decoded(record).rejects
    assert "longer than 2,000 bytes" in reject.detail


def test_a_page_cannot_multiply_one_long_text():
    repost = X_POST | {"referenced_tweets": [{"type": "retweeted", "id": "9"}]}
    page = {"data": [repost] * 100, "includes": {"tweets": [{"id": "9", "text": "a" * 10**6}]}}
    (reject,) = decoded(page).rejects
    assert "characters" in reject.detail
