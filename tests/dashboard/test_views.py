"""What the views answer."""

from datetime import UTC, datetime, timedelta
from uuid import uuid4

import pytest
from sqlalchemy import make_url

from tests.support.databases import run_sql
from tests.support.posts import post
from tickertone import api
from tickertone.dashboard import source as sources
from tickertone.dashboard.overview import MOST_ROWS, about, overview
from tickertone.dashboard.posts import EXCERPT, MOST_POSTS, posts
from tickertone.dashboard.server import VIEWS
from tickertone.dashboard.source import Query
from tickertone.dashboard.ticker import lead_lag, series, ticker
from tickertone.store.relations import read_relation
from tickertone.store.state import put_state

DAY = 86_400
DAILY = Query("ACME", "bing", "1d")
MARCH_5 = int(datetime(2024, 3, 5, tzinfo=UTC).timestamp())


@pytest.fixture
def source(archive, source_of):
    return source_of(archive.url)


def test_an_archive_is_shown_as_of_its_last_day(archive, source):
    facts = about(source, Query())

    assert facts["archive"]
    assert facts["now"] == archive.LAST.timestamp() + DAY
    assert overview(source, DAILY)["bucket"] == archive.LAST.timestamp()


def test_a_live_database_is_shown_as_of_the_clock(pipeline, db_url, source_of):
    pipeline.feed(post(1, "$ACME good", datetime.now(UTC), source="wire"))

    facts = about(source_of(db_url), Query())

    assert not facts["archive"]
    assert facts["now"] == facts["clock"]
    assert [(feed["name"], feed["state"]) for feed in facts["feeds"]] == [("wire", "live")]


def test_one_post_tickers_are_counted_but_do_not_crowd_out_a_busy_one(source):
    page = overview(source, DAILY)

    assert (page["tickers"], len(page["rows"])) == (601, MOST_ROWS)
    assert (page["rows"][0]["ticker"], page["rows"][0]["name"]) == ("ACME", "Superb Acme")


def test_the_overview_of_a_past_day_holds_nothing_later(archive, source):
    until = int(archive.SPIKE.timestamp()) + DAY
    [row] = overview(source, Query("", "bing", "1d", until=until), most=1)["rows"]

    [stored] = (
        read_relation(source.db, "sentiment", tickers=["ACME"], scorer="bing", resolution="1d")
        .filter(bucket=archive.SPIKE)
        .to_dicts()
    )
    assert (row["posts"], row["z"]) == (81, pytest.approx(stored["z"], abs=1e-4))
    assert row["day"] == row["bucket"] == archive.SPIKE.timestamp()
    assert row["slots"] == list(range(6, 30))  # The first six days were silent.


def test_the_tickers_setting_narrows_the_overview(archive, source_of):
    page = overview(source_of(archive.url, tickers=("$zqaaa",)), DAILY)

    assert [row["ticker"] for row in page["rows"]] == ["ZQAAA"]


def test_a_ticker_is_found_however_it_is_typed(source):
    assert ticker(source, Query("$acme", "bing"))["ticker"] == "ACME"
    assert ticker(source, Query("fb", "bing"))["ticker"] == "META"


def test_a_long_series_keeps_its_end_and_says_where_it_was_cut(archive, source):
    cut, whole = series(source, DAILY, most=10), series(source, DAILY)

    assert cut["buckets"]["bucket"] == whole["buckets"]["bucket"][-10:]
    assert (cut["cut_before"], whole["cut_before"]) == (archive.LAST.timestamp() - 9 * DAY, None)


def test_lead_and_lag_are_those_that_correlate_reports(archive, source):
    report = api.correlate(archive.url, tickers="ACME", scorers="bing")

    answer = lead_lag(source, DAILY)

    assert answer["verdict"] == report.verdicts["verdict"].item()
    for column in "r", "low", "high":
        shown = [row[column] for row in answer["lags"]]
        assert shown == pytest.approx(report.pooled[column].to_list(), abs=1e-4)


def test_a_buckets_strongest_posts_come_with_the_words_that_scored(archive, source):
    answer = posts(source, Query("ACME", "bing", "1d", int(archive.SPIKE.timestamp())))

    hostile, erased, named = sorted(
        answer["posts"][:3], key=lambda p: (p["score"], p["text"] or "")
    )
    assert len(answer["posts"]) == MOST_POSTS
    assert (hostile["text"], hostile["score"]) == (archive.HOSTILE, -3)
    assert (erased["text"], erased["author"], erased["words"]) == (None, None, [])
    assert named["author"] == "bear"  # The handle, not the id.
    assert dict(named["words"]) == {"good": 1, "loss": -1, "terrible": -1}  # Not the name's word.
    assert answer["words"][0][:2] == ("hurts", False)


def test_a_post_with_only_a_date_is_in_no_hour(archive, source):
    last_hour = int((archive.SPIKE + timedelta(hours=23)).timestamp())

    answer = posts(source, Query("ACME", "bing", "1h", last_hour))

    assert [each["text"] for each in answer["posts"]] == ["$ACME timed"]


def test_a_long_article_is_cut_short_but_explained_whole(pipeline, db_url, source_of):
    pipeline.feed(post(1, f"$ACME {'report ' * 500} superb"))

    [article] = posts(source_of(db_url), Query("ACME", "bing", "1d", MARCH_5))["posts"]

    assert (len(article["text"]), article["words"]) == (EXCERPT + 1, [("superb", 1)])


@pytest.mark.parametrize("name", ["finbert", "llm", "hf:owner/model", "model.json"])
def test_a_model_is_never_loaded_for_a_request(
    tmp_path, make_pipeline, source_of, monkeypatch, name
):
    pipeline = make_pipeline(tmp_path / "a.db")
    pipeline.feed(post(1, "$ACME good"))
    with pipeline.db.write() as tx:
        for table in "mention_rows", "buckets", "series":
            tx.execute(f"UPDATE {table} SET scorer = :name", name=name)
        put_state(tx, "scorers", {name: "1"})
    monkeypatch.setattr(sources, "load_scorer", lambda *_: pytest.fail("a scorer was loaded"))

    answer = posts(source_of(pipeline.db.name), Query("ACME", name, "1d", MARCH_5))

    assert ([each["score"] for each in answer["posts"]], answer["words"]) == ([1], None)


def test_scores_are_not_explained_by_another_version(tmp_path, make_pipeline, source_of):
    pipeline = make_pipeline(tmp_path / "a.db")
    pipeline.feed(post(1, "$ACME good"))
    with pipeline.db.write() as tx:
        put_state(tx, "scorers", {"bing": "earlier"})

    assert posts(source_of(pipeline.db.name), Query("ACME", "bing", "1d", MARCH_5))["words"] is None


def test_postgres_answers_the_read_only_role_as_sqlite_does(
    archive, archive_on_postgres, source, source_of, cli, monkeypatch
):
    url, role = archive_on_postgres.url, f"reader_{uuid4().hex}"
    monkeypatch.setenv("TICKERTONE_READER_PASSWORD", "secret")
    cli("grant", role, "--db", url)
    as_role = make_url(url).set(username=role, password="secret")
    reader = source_of(as_role.render_as_string(hide_password=False))
    spike = int(archive.SPIKE.timestamp())
    queries = [
        Query("ACME", "bing", "1d", spike),
        Query("ACME", "vader", "1h", spike + 15 * 3600, spike - DAY, spike + DAY),
        Query("BOLT", "bing", "1d"),
        Query("' OR 1=1; -- %s :ticker", "%", "\\"),
    ]
    try:
        for name in VIEWS.keys() - {"about"}:
            for query in queries:
                assert VIEWS[name](reader, query) == VIEWS[name](source, query), (name, query)
        assert about(reader, Query())["now"] == about(source, Query())["now"]
    finally:
        run_sql(url, f"DROP OWNED BY {role}; DROP ROLE {role}")
