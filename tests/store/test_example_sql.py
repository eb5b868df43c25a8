"""The example queries and every Grafana query return rows, as the read-only role."""

import json
import re
from uuid import uuid4

import pytest

from tests.support.data import ROOT
from tests.support.databases import run_sql, temporary_database
from tests.support.posts import Pipeline
from tickertone.demo import market
from tickertone.store.grants import grant_reading
from tickertone.store.prices import store_prices

FROM, TO = "'2025-01-10T00:00:00Z'", "'2025-02-10T00:00:00Z'"
VARIABLES = {"ticker": "'ZAIR'", "scorer": "'bing'", "resolution": "'1h'"}


def as_grafana_sends(sql):
    sql = re.sub(r"\$__timeFilter\((\w+)\)", rf"\1 BETWEEN {FROM} AND {TO}", sql)
    sql = sql.replace("$__timeFrom()", FROM).replace("$__timeTo()", TO)
    return re.sub(r"\$\{(\w+):sqlstring\}", lambda name: VARIABLES[name[1]], sql)


def queries():
    for path in sorted(ROOT.glob("db/queries/*.sql")):
        yield pytest.param(path.read_text(), id=path.name)
    for path in sorted(ROOT.glob("db/grafana/dashboards/*.json")):
        dashboard = json.loads(path.read_text())
        for variable in dashboard["templating"]["list"]:
            yield pytest.param(variable["query"], id=f"{path.stem}: ${variable['name']}")
        for panel in dashboard["panels"]:
            [target] = panel["targets"]
            yield pytest.param(
                as_grafana_sends(target["rawSql"]), id=f"{path.stem}: {panel['title']}"
            )


@pytest.fixture(scope="module")
def as_reader(postgres_server):
    with temporary_database(postgres_server) as url:
        pipeline, role = Pipeline(url, companies=market.COMPANIES), f"reader_{uuid4().hex}"
        sessions = market.sessions(seed=1, days=40, posts_a_day=10)
        pipeline.feed(*market.posts(sessions, seed=1))
        store_prices(pipeline.db, market.prices(sessions, seed=1))
        grant_reading(pipeline.db, role, None)
        pipeline.ingest.close()
        yield lambda sql: run_sql(url, f"SET ROLE {role}; {sql}")
        run_sql(url, f"DROP OWNED BY {role}; DROP ROLE {role}")


@pytest.mark.parametrize("sql", list(queries()))
def test_query_returns_rows(as_reader, sql):
    assert as_reader(sql)
