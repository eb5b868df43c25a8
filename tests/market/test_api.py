"""The library gives what the commands give, from frames, lists and paths."""

import asyncio
import json
from datetime import UTC, date, datetime
from pathlib import Path

import pandas as pd
import polars as pl
import pytest

from tests.support.posts import random_posts
from tickertone import api
from tickertone.settings import Settings
from tickertone.store.relations import RELATIONS

POSTS = random_posts(seed=5, count=200)
TEXTS = ["Boeing wins a great order", None, "An awful day", ""]


def write_lines(name, records):
    Path(name).write_text("\n".join(map(json.dumps, records)))
    return name


@pytest.mark.parametrize(
    "shape",
    [
        list,
        pd.Series,
        pl.Series,
        lambda texts: [{"text": text} for text in texts],
        lambda texts: pl.LazyFrame({"text": texts}),
        lambda texts: pd.DataFrame({"text": texts}, index=[9, 7, 5, 3]),
    ],
)
def test_score_keeps_every_row_in_order(cli, shape):
    with pytest.warns(UserWarning, match="1 not scored"):
        scored = api.score(shape(TEXTS))

    assert scored["text"].to_list() == TEXTS
    assert scored["score", "label"].rows() == [
        (2, "positive"),
        (None, None),
        (-1, "negative"),
        (0, "neutral"),
    ]


def test_score_gives_what_the_command_prints_and_keeps_a_frames_types(cli):
    rows = [{"body": "$AMD soars, $INTC sinks", "target": target} for target in ("AMD", "INTC")]
    flags = "--scorer", "tone", "--scorer", "bing", "--text-field", "body"
    printed = cli("score", write_lines("rows.jsonl", rows), *flags).stdout.splitlines()
    frame = pl.DataFrame(rows).with_columns(day=date(2024, 1, 2))

    scored = api.score(frame, ["tone", "bing"], text_field="body")

    assert scored.select(frame.columns).equals(frame)
    assert scored["score", "score_bing"].rows() == [
        (line["score"], line["scores"]["bing"]["score"]) for line in map(json.loads, printed)
    ]
    assert api.score("rows.jsonl", "tone,bing", text_field="body").equals(scored.drop("day"))


def test_score_of_nothing_is_empty(cli):
    assert api.score([]).is_empty()
    assert api.score(pl.DataFrame(schema={"text": pl.String})).columns == ["text", "score", "label"]


@pytest.mark.parametrize(
    "shape",
    [
        list,
        iter,
        pl.DataFrame,
        pd.DataFrame,
        lambda posts: [Path(write_lines("posts.jsonl", posts))],
    ],
)
def test_replay_stores_what_the_command_does(cli, shape):
    flags = "--db", "command.db", "--tickers", "AAA,BBB", "--json"
    printed = cli("replay", write_lines("posts.jsonl", POSTS), *flags).stdout

    summary = api.replay(shape(POSTS), Path("library.db"), tickers=["AAA", "BBB"])

    assert summary == json.loads(printed)
    assert api.read("sentiment", "library.db").equals(api.read("sentiment", "command.db"))


def test_it_all_runs_inside_a_notebooks_event_loop(cli, db_url):
    posts = pd.DataFrame({"when": pd.to_datetime(["2024-03-05 15:30"]), "said": ["$BA is great"]})
    days = pd.to_datetime(["2024-03-05", "2024-03-06"])
    fields = {"time_field": "when", "text_field": "said", "timezone": "America/New_York"}

    async def cell():
        api.replay(posts, Settings(db=db_url), scorer="vader", channel="news", **fields)
        return api.import_prices(pd.DataFrame({"Close": [8.0, 10.0]}, days), db_url, ticker="ba")

    assert asyncio.run(cell())["ticker", "days"].rows() == [("BA", 2)]
    assert api.read("mentions", db_url)["scorer", "channel", "posted_at"].rows() == [
        ("vader", "news", datetime(2024, 3, 5, 20, 30, tzinfo=UTC))
    ]
    assert api.read("sentiment_prices", db_url, until="2024-03-06")["next_return"].item() == 0.25


def test_read_gives_every_relation_as_export_does(cli):
    api.replay(POSTS)

    for relation in RELATIONS:
        cli("export", relation, "--tickers", "$bbb", "-o", "rows.parquet")
        assert api.read(relation, tickers="$bbb").equals(pl.read_parquet("rows.parquet"))
    assert api.read("sentiment", as_of="2020-01-01").is_empty()


def test_a_refused_file_is_raised_after_the_others_are_stored(cli):
    Path("notes.csv").write_text("a,b\n1,2\n")

    with pytest.raises(api.TickertoneError, match=r"notes\.csv"):
        api.replay(["notes.csv", write_lines("posts.jsonl", POSTS)])

    assert api.read("mentions").height > 100


def test_records_that_are_set_aside_give_a_warning(cli):
    with pytest.warns(UserWarning, match="Set aside 1"):
        api.replay([*POSTS[:5], {"id": "x", "created_at": "never", "text": "$AAA"}])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: api.score("Boeing wins"), "no such file"),
        (lambda: api.score(7), "give a path"),
        (lambda: api.score(pl.DataFrame({"a": [1]})), "no text among"),
        (lambda: api.score(["a"], "tonne"), "did you mean tone"),
        (lambda: api.replay(POSTS, time_zone="UTC"), "unknown keyword time_zone"),
        (lambda: api.import_prices(pl.DataFrame({"date": ["2024-03-05"], "close": [1]})), "ticker"),
        (lambda: api.read("state"), "no relation"),
        (lambda: api.read("prices", channel="news"), "cannot be narrowed"),
        (lambda: api.signals(half_life=16), "half-life"),
        (lambda: api.signals(channel="tv"), "social or news"),
    ],
)
def test_mistakes_are_expected_failures(cli, call, message):
    cli("migrate")
    with pytest.raises(api.TickertoneError, match=message):
        call()
