"""The example queries run on both databases, and they and Grafana's as the read-only role."""

import json
import re
from datetime import UTC, datetime, timedelta
from uuid import uuid4

import pytest

from tests.support.data import ROOT
from tests.support.databases import run_sql, temporary_database
from tests.support.posts import Pipeline, post
from tickertone import api
from tickertone.demo import market
from tickertone.store.grants import grant_reading
from tickertone.store.prices import store_prices

FROM, TO = "'2025-01-11T21:00:00Z'", "'2025-02-10T21:00:00Z'"
VARIABLES = {"ticker": "'ZAIR'", "scorer": "'bing'", "resolution": "'1h'"}
EXAMPLES = {path.stem: path.read_text() for path in sorted(ROOT.glob("db/queries/*.sql"))}
RECENT = {
    2: "$ZAIR great good strong excellent",  # Its score is clipped.
    30: "$ZAIR awful",
    159: "$ZOIL good",
    161: "$ZOIL bad",  # Too old to count.
    -0.5: "$ZOIL weak",  # Dated ahead.
}


def as_grafana_sends(sql):
    sql = re.sub(r"\$__timeFilter\((\w+)\)", rf"\1 BETWEEN {FROM} AND {TO}", sql)
    sql = sql.replace("$__timeFrom()", FROM).replace("$__timeTo()", TO)
    return re.sub(r"\$\{(\w+):sqlstring\}", lambda name: VARIABLES[name[1]], sql)


def grafana_queries():
    for path in sorted(ROOT.glob("db/grafana/dashboards/*.json")):
        dashboard = json.loads(path.read_text())
        for variable in dashboard["templating"]["list"]:
            yield f"{path.stem}: ${variable['name']}", variable["query"]
        for panel in dashboard["panels"]:
            [target] = panel["targets"]
            yield f"{path.stem}: {panel['title']}", as_grafana_sends(target["rawSql"])


GRAFANA = dict(grafana_queries())


def fill(url):
    pipeline, now = Pipeline(url, companies=market.COMPANIES), datetime.now(UTC)
    sessions = market.sessions(seed=1, days=40, posts_a_day=10)
    recent = [post(text, text, now - timedelta(hours=age)) for age, text in RECENT.items()]
    pipeline.feed(*market.posts(sessions, seed=1), *recent)
    store_prices(pipeline.db, market.prices(sessions, seed=1))
    return pipeline


@pytest.fixture(scope="module")
def sqlite(tmp_path_factory):
    path = str(tmp_path_factory.mktemp("examples") / "examples.db")
    pipeline = fill(path)
    with pipeline.db.read() as tx:
        yield path, lambda sql: tx.connection.exec_driver_sql(sql).all()
    pipeline.ingest.close()


@pytest.fixture(scope="module")
def postgres(postgres_server):
    with temporary_database(postgres_server) as url:
        pipeline, role = fill(url), f"reader_{uuid4().hex}"
        grant_reading(pipeline.db, role, None)
        pipeline.ingest.close()
        session = f"SET ROLE {role}; SET TimeZone = 'America/Los_Angeles'"
        yield url, lambda sql: run_sql(url, f"{session}; {sql}")
        run_sql(url, f"DROP OWNED BY {role}; DROP ROLE {role}")


@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example_gives_the_same_rows_on_both_databases(sqlite, postgres, name):
    ours, theirs = ([row[0] for row in run(EXAMPLES[name])] for _, run in (sqlite, postgres))

    assert ours
    assert sorted(ours) == sorted(theirs)


@pytest.mark.parametrize("name", GRAFANA)
def test_a_grafana_query_returns_rows(postgres, name):
    _, run = postgres
    assert run(GRAFANA[name])


@pytest.mark.parametrize(
    ("database", "sql"),
    [
        ("sqlite", EXAMPLES["decayed_score_now"]),
        ("postgres", EXAMPLES["decayed_score_now"]),
        ("postgres", GRAFANA["overview: Decayed score now (half-life 16 h)"]),
    ],
    ids=["sqlite", "postgres", "grafana"],
)
def test_the_decayed_score_now_is_that_of_signals(request, database, sql):
    url, run = request.getfixturevalue(database)
    expected = api.signals(url, at="now", tickers="ZAIR,ZOIL").select("ticker", "net", "buzz")

    assert {row[0]: tuple(row[1:]) for row in run(sql)} == {
        row[0]: pytest.approx(row[1:], rel=1e-3) for row in expected.rows()
    }


def test_grafanas_decayed_line_passes_through_the_signals(postgres):
    url, run = postgres
    line = {
        row[0]: tuple(row[1:]) for row in run(GRAFANA["ticker: Decayed score (half-life 16 h)"])
    }
    signals = api.signals(url, tickers="ZAIR", since="2025-01-13", until="2025-02-11")

    for known_at, *values in signals.select("known_at", "net", "buzz").rows():
        assert line[known_at] == pytest.approx(tuple(values))


def test_the_point_in_time_query_gives_nothing_stale(sqlite):
    _, run = sqlite

    assert run(EXAMPLES["point_in_time"].replace("2025-02-0", "2025-06-0")) == []
