"""What the views answer."""

from datetime import UTC, datetime, timedelta
from uuid import uuid4

import pytest
from msgspec.structs import replace
from sqlalchemy import make_url

from tests.support.databases import run_sql
from tests.support.posts import post
from tickertone import api
from tickertone.dashboard import source as sources
from tickertone.dashboard import ticker as ticker_views
from tickertone.dashboard.about import about
from tickertone.dashboard.overview import decayed_rows, overview
from tickertone.dashboard.posts import MOST_POSTS, posts
from tickertone.dashboard.server import VIEWS
from tickertone.dashboard.source import ONE_DAY, Query
from tickertone.dashboard.ticker import decayed, lead_lag, prices, series

DAILY = Query("ACME", "bing", "1d")
MARCH_5 = replace(DAILY, bucket=datetime(2024, 3, 5, tzinfo=UTC))


@pytest.fixture
def source(archive, source_of):
    return source_of(archive.url)


def decayed_by_hand(archive, until, channel="%"):
    mentions = archive.sql(f"""SELECT posted_at, score FROM mentions
        WHERE ticker = 'ACME' AND scorer = 'bing' AND channel LIKE '{channel}'""")
    aged = [(until - datetime.fromisoformat(f"{at}Z"), score) for at, score in mentions]
    half_lives = [(age / timedelta(hours=16), score) for age, score in aged]
    return round(sum(score / 2**age for age, score in half_lives if 0 < age < 10), 2)


def test_a_past_days_row_holds_nothing_later(archive, source):
    until = archive.SPIKE + ONE_DAY

    [row] = overview(source, replace(DAILY, until=until))["rows"]

    [(count, z, close)] = archive.sql("""SELECT posts, round(z, 2), close
        FROM sentiment JOIN prices USING (ticker) WHERE scorer = 'bing' AND resolution = '1d'
        AND bucket LIKE '2014-03-12%' AND day = '2014-03-12'""")
    assert (row["posts"], row["z"], row["close"]) == (count, z, close)
    assert [(row["day_return"],)] == archive.sql("""SELECT DISTINCT round(day_return, 4)
        FROM sentiment_prices WHERE ticker = 'ACME' AND day = '2014-03-12'""")
    nets = decayed_rows(source, replace(DAILY, tickers="ACME,DUO", until=until))
    assert nets == {"ACME": decayed_by_hand(archive, until), "DUO": 0}
    assert set(range(30)) - set(row["slots"]) == {0, 1, 2, 3, 4, 5, 17}  # The outage, a quiet day.


def test_a_day_without_a_close_shows_no_other_days(source):
    [row] = overview(source, replace(DAILY, until=datetime(2014, 3, 10, tzinfo=UTC)))["rows"]

    assert (row["close"], row["day_return"]) == (None, None)


def test_authors_are_counted_once_and_unknown_ones_singly(archive, source):
    hour = archive.SPIKE + timedelta(hours=15)
    query = replace(
        DAILY, resolution="1h", bucket=hour, since=hour, until=hour + timedelta(hours=1)
    )
    regulars = archive.sql("""SELECT DISTINCT author FROM mentions
        WHERE source = 'chat' AND posted_at LIKE '2014-03-12 15%'""")

    counts = overview(source, query)["rows"][0]["authors"], posts(source, query)["authors"]

    assert set(counts) == {7 + len(["eve", "bear", "erased"]) + len(regulars)}


@pytest.mark.parametrize("order", ["z", "volume", "posts", "total", "change"])
def test_the_first_rows_and_the_leaders_are_those_of_all_tickers(source, order):
    few, every = (overview(source, replace(DAILY, sort=order, rows=n)) for n in (2, 1000))

    assert (few["rows"], few["leaders"]) == (every["rows"][:2], every["leaders"])
    assert few["tickers"] == len(every["rows"]) == 77
    assert few["leaders"]["highest"]["z"] == max(row["z"] for row in every["rows"])
    if order in ("posts", "total", "change"):
        assert few["rows"][0]["ticker"] == ("ACME" if order == "change" else "DUO")


def test_the_tickers_setting_narrows_the_overview(archive, source_of):
    page = overview(source_of(archive.url, tickers=("$zqaa",)), DAILY)

    assert [row["ticker"] for row in page["rows"]] == ["ZQAA"]


def test_z_is_rounded_once(archive, source):
    stored = archive.sql("""SELECT round(z, 2) FROM sentiment
        WHERE ticker = 'ACME' AND scorer = 'vader' AND resolution = '1h' ORDER BY bucket""")

    assert series(source, Query("ACME", "vader", "1h"))["buckets"]["z"] == [z for (z,) in stored]


def test_a_long_series_keeps_its_end_and_says_where_it_was_cut(source):
    cut, whole = series(source, DAILY, most=10), series(source, DAILY)

    assert cut["buckets"]["bucket"] == whole["buckets"]["bucket"][-10:]
    assert (cut["cut_before"], whole["cut_before"]) == (cut["buckets"]["bucket"][0], None)


def test_the_decayed_score_covers_silent_days_and_says_where_it_was_cut(
    archive, source, monkeypatch
):
    since = datetime(2014, 2, 8, tzinfo=UTC)
    query = replace(DAILY, channel="social", since=since, until=since + 40 * ONE_DAY)

    whole = decayed(source, query)
    monkeypatch.setattr(ticker_views, "MOST_DECAYED_POSTS", 130)
    cut = decayed(source, query)

    ends = [since + days * ONE_DAY for days in range(1, 41)]
    assert whole["buckets"]["net"] == [decayed_by_hand(archive, end, "social") for end in ends]
    kept = cut["buckets"]["net"]
    assert (whole["cut_before"], cut["cut_before"]) == (None, cut["buckets"]["bucket"][0])
    assert kept == whole["buckets"]["net"][-len(kept) :]


def test_a_split_is_no_crash(source):
    closes = [each for each in prices(source, DAILY)["adj_close"] if each]

    assert max(closes) / min(closes) < 1.1


def test_lead_and_lag_are_those_that_correlate_reports(archive, source):
    report = api.correlate(archive.url, tickers="ACME", scorers="bing")

    answer = lead_lag(source, DAILY)

    assert answer["verdict"] in report.verdicts["verdict"].item()
    for column in "r", "low", "high":
        shown = [row[column] for row in answer["lags"]]
        assert shown == [round(each, 2) for each in report.pooled[column]]
    assert lead_lag(source, replace(DAILY, until=archive.FIRST + 20 * ONE_DAY))["lags"] == []


def test_a_buckets_strongest_posts_come_with_the_words_that_scored(archive, source):
    answer = posts(source, replace(DAILY, channel="social", bucket=archive.SPIKE))

    hostile, erased, named = sorted(
        answer["posts"][:3], key=lambda p: (p["score"], p["text"] or "")
    )
    assert len(answer["posts"]) == MOST_POSTS
    assert (hostile["text"], hostile["score"]) == (archive.HOSTILE, -3)
    assert (erased["text"], erased["writer"], erased["words"]) == (None, None, [])
    assert named["writer"] == "bear"  # The handle, not the id.
    assert dict(named["words"]) == {"good": 1, "loss": -1, "terrible": -1}  # Not the name's word.
    assert answer["words"][0][:2] == ("hurts", False)


def test_a_post_with_only_a_date_is_in_no_hour(archive, source):
    last_hour = replace(DAILY, resolution="1h", bucket=archive.SPIKE + timedelta(hours=23))

    answer = posts(source, last_hour)

    assert ([each["text"] for each in answer["posts"]], answer["authors"]) == (["$ACME timed"], 1)
    assert series(source, last_hour)["date_only"] == 1


@pytest.mark.parametrize("name", ["finbert", "llm", "hf:owner/model", "model.json"])
def test_a_model_is_never_loaded_for_a_request(
    tmp_path, make_pipeline, source_of, monkeypatch, name
):
    pipeline = make_pipeline(tmp_path / "a.db")
    pipeline.feed(post(1, "$ACME good"))
    with pipeline.db.write() as tx:
        tx.execute("UPDATE current_mentions SET scorer = :name", name=name)
        tx.execute("UPDATE scorers SET name = :name", name=name)
    monkeypatch.setattr(sources, "load_scorer", lambda *_: pytest.fail("a scorer was loaded"))

    answer = posts(source_of(pipeline.db.name), replace(MARCH_5, scorer=name))

    assert ([each["score"] for each in answer["posts"]], answer["words"]) == ([1], None)


def test_scores_are_not_explained_by_another_version(tmp_path, make_pipeline, source_of):
    pipeline = make_pipeline(tmp_path / "a.db")
    pipeline.feed(post(1, "$ACME good"))
    with pipeline.db.write() as tx:
        tx.execute("UPDATE scorers SET version = 'earlier'")

    assert posts(source_of(pipeline.db.name), MARCH_5)["words"] is None


def test_postgres_answers_the_read_only_role_as_sqlite_does(
    archive, archive_on_postgres, source, source_of, cli, monkeypatch
):
    url, role = archive_on_postgres.url, f"reader_{uuid4().hex}"
    monkeypatch.setenv("TICKERTONE_READER_PASSWORD", "secret")
    cli("grant", role, "--db", url)
    as_role = make_url(url).set(username=role, password="secret")
    reader = source_of(as_role.render_as_string(hide_password=False))
    spike, hour = archive.SPIKE, timedelta(hours=1)
    queries = [
        Query("ACME", "bing", "1d", "", spike, archive.FIRST, sort="change", tickers="ACME,X"),
        Query("ACME", "vader", "1h", "news", spike + 16 * hour, spike, spike + ONE_DAY),
        Query("BOLT", "bing", "1d", "social", until=datetime(2014, 2, 13, tzinfo=UTC)),
        Query("' OR 1=1; -- %s :ticker :tickers \\", "%"),
    ]
    try:
        for name in VIEWS.keys() - {"about"}:
            for query in queries:
                assert VIEWS[name](reader, query) == VIEWS[name](source, query), (name, query)
        assert about(reader, Query())["now"] == about(source, Query())["now"]
    finally:
        run_sql(url, f"DROP OWNED BY {role}; DROP ROLE {role}")
