"""`rebuild`, `forget` and `rescore` each end with the rows that a clean replay would give."""

import json
from datetime import UTC, date, datetime

import polars as pl
import pytest

from tests.store.helpers import assert_same, select
from tests.support.posts import post, random_posts, tweet, write_dump
from tickertone.errors import TickertoneError
from tickertone.store.prune import prune

POSTS = [
    each | {"source": "wire" if each["news"] else "forum"}
    for each in random_posts(seed=6, count=400, days=30)
]
# No two are copies, so that none has lost to a post that is then forgotten.
DISTINCT = [each | {"text": f"{each['text']} n{each['id']}"} for each in POSTS]
DISTINCT += [
    DISTINCT[0] | {"id": "first", "text": "$AAA", "created_at": "2024-10-20", "author": "fan3"},
    DISTINCT[0] | {"id": "only", "text": "$ONLY good", "author": "fan3", "source": "wire"},
]


@pytest.fixture
def replayed(make_pipeline, tmp_path):
    def replay(posts, **settings):
        clean = make_pipeline(tmp_path / "clean.db", **settings)
        clean.feed(*posts)
        return clean

    return replay


def scorer_status(cli, db):
    return json.loads(cli("status", "--db", db, "--json").stdout)["scorers"]


def test_rebuild_changes_the_settings_under_a_running_writer(pipeline, db_url, cli, replayed):
    pipeline.feed(*POSTS[:300])
    cli("rebuild", "--db", db_url, "--resolutions", "4h", "--baseline-days", 12)
    pipeline.feed(*POSTS[300:])

    assert_same(pipeline, replayed(POSTS, resolutions=("4h",), baseline_days=12))


def test_rebuild_repairs_buckets_and_keeps_those_of_pruned_days(pipeline, db_url, cli, replayed):
    pipeline.feed(*POSTS)
    prune(pipeline.db, date(2024, 11, 10))  # A Sunday: Monday's close holds pruned posts too.
    select(db_url, "UPDATE buckets SET total = 7, z = 7 WHERE bucket >= '2024-11-13'")
    cli("rebuild", "--db", db_url)

    assert_same(
        pipeline, replayed(POSTS), ["sentiment", "sentiment_by_channel", "sentiment_prices"]
    )


@pytest.mark.parametrize(
    ("kind", "typed", "name"), [("author", "@Fan3", "fan3"), ("source", "Wire", "wire")]
)
def test_a_forgotten_author_or_source_stays_out_until_unblocked(
    pipeline, db_url, cli, replayed, kind, typed, name
):
    pipeline.feed(*DISTINCT)
    before = datetime.now(UTC)
    cli("forget", f"--{kind}", typed, "--db", db_url, "--yes")
    clean = replayed([each for each in DISTINCT if each[kind] != name])
    assert_same(pipeline, clean)
    for relation in "sentiment", "mentions":
        assert pipeline.rows(relation, as_of=before).rows() == clean.rows(relation).rows()
    assert not select(db_url, f"SELECT 1 FROM posts WHERE {kind} = '{name}'")

    summary = pipeline.feed(*DISTINCT)
    assert summary.kept == 0
    assert summary.dropped["blocked"] == sum(each[kind] == name for each in DISTINCT)
    assert f"Blocked {kind}s: {name}" in cli("status", "--db", db_url).stdout

    cli("forget", f"--{kind}", typed, "--db", db_url, "--unblock")
    pipeline.feed(*DISTINCT)
    clean.feed(*DISTINCT)
    assert_same(pipeline, clean)


def test_a_repeat_that_lost_to_a_forgotten_post_returns_when_replayed(pipeline, db_url, cli):
    repeat = post(2, "$A good", "2024-03-05T18:00:00Z")
    pipeline.feed(repeat)
    pipeline.feed(tweet(1, "$A good", handle="Bot"))
    cli("forget", "--author", "bot", "--db", db_url, "--yes")
    assert pipeline.rows("sentiment").is_empty()

    pipeline.feed(repeat)
    assert pipeline.rows("mentions")["post_id"].to_list() == ["2"]


def test_forgetting_tickers_and_scorers(db_url, make_pipeline, cli, replayed, twin):
    both = make_pipeline(db_url, scorers=("bing", "twin"))
    both.feed(*POSTS[:300])

    cli("forget", "--scorer", "twin", "--db", db_url, "--yes")
    both.feed(*POSTS[300:])
    cli("forget", "--tickers", "$bbb, CCC", "--db", db_url, "--yes")

    clean = replayed(POSTS, tickers=("AAA", "DDD"))
    assert_same(both, clean)
    assert list(scorer_status(cli, db_url)) == ["bing"]
    assert not select(db_url, "SELECT text FROM posts WHERE lower(text) = '$bbb good'")


def test_forget_asks_first_and_refuses_what_cannot_apply(tmp_path, make_pipeline, cli):
    pipeline = make_pipeline(tmp_path / "tickertone.db")
    pipeline.feed(post(1, "$A good"))

    assert "for good?" in cli("forget", "--tickers", "A", stdin="n\n", code=1).stderr
    assert "Give one of" in cli("forget", "--tickers", "A", "--author", "b", code=2).stderr
    assert "--unblock goes with" in cli("forget", "--tickers", "A", "--unblock", code=2).stderr
    assert "has no vader" in cli("forget", "--scorer", "vader", "--yes", code=1).stderr
    assert pipeline.rows("mentions").height == 1


def test_rescore_sees_what_replay_saw(pipeline, db_url, cli, replayed):
    posts = [post(1, "Apple looks awful while Boeing looks great", tickers=["AAPL"]), *POSTS[:50]]
    pipeline.feed(*posts)
    cli("rescore", "--scorer", "tone", "--db", db_url)

    assert_same(pipeline, replayed(posts, scorers=("bing", "tone")))


@pytest.mark.parametrize("costly", [False, True])
def test_rescore_moves_a_series_to_a_new_version(
    db_url, make_pipeline, cli, replayed, twin, costly
):
    twin.costly = costly
    old = make_pipeline(db_url, scorers=("twin",))
    old.feed(*POSTS[:150])
    twin.version, twin.sign = "2", -1

    cli("rescore", "--db", db_url)

    assert_same(old, replayed(POSTS[:150], scorers=("twin",)))
    assert list(scorer_status(cli, db_url)) == ["twin"]
    twin.version = "1"
    with pytest.raises(TickertoneError, match="holds version 2 of twin"):
        old.write(*POSTS[150:])


def test_a_database_remembers_its_scorers_and_settings(db_url, make_pipeline, cli, twin, tmp_path):
    running = make_pipeline(db_url, max_cashtags=4, resolutions=("5m",))
    running.feed(post(1, "$A good"))
    cli("rescore", "--scorer", "twin", "--db", db_url)

    running.feed(post(2, "$A great"))
    cli("replay", write_dump(tmp_path / "more.jsonl", [post(3, "$A $B $C $D win")]), "--db", db_url)

    counts = running.rows("sentiment", resolution="5m").group_by("scorer").agg(pl.sum("posts"))
    assert dict(counts.rows()) == {"bing": 6, "twin": 6}


def test_a_scorer_that_a_run_left_out_shows_as_behind(db_url, make_pipeline, cli, twin):
    make_pipeline(db_url, scorers=("bing", "twin")).feed(post(1, "$A good"), post(2, "$A bad"))
    earlier_copy = post(3, "$A good", "2024-03-05T09:00:00Z")
    make_pipeline(db_url, scorers=("bing",)).feed(earlier_copy, post(4, "$A win"))

    def behind():
        return {name: each["behind"] for name, each in scorer_status(cli, db_url).items()}

    assert behind() == {"bing": 0, "twin": 2}
    assert "twin is behind by 2 mentions" in cli("status", "--db", db_url).stdout
    cli("rescore", "--db", db_url)
    assert behind() == {"bing": 0, "twin": 0}


def test_rescore_waits_for_a_writer_that_began_before_the_scorer_was_added(
    postgres_url, make_pipeline, monkeypatch
):
    from concurrent.futures import ThreadPoolExecutor, wait

    from tests.support.posts import post
    from tickertone.ingest.rescore import rescore
    from tickertone.store import writer

    first, note_activity, rescoring = make_pipeline(postgres_url), writer.note_activity, []

    def overtaken(*arguments):
        second = make_pipeline(postgres_url, scorers=("vader",))
        rescoring.append(pool.submit(rescore, second.ingest, lambda count: None))
        wait(rescoring, timeout=1)
        note_activity(*arguments)

    monkeypatch.setattr(writer, "note_activity", overtaken)
    with ThreadPoolExecutor(1) as pool:
        first.write(post(1, "$A good"))

    assert rescoring[0].result() == 1
