"""A database matches as it first did, until its user upgrades it."""

import json
from pathlib import Path

import polars as pl
import pytest

from tests.support.posts import post, write_dump
from tests.tickers.matching import tickers
from tickertone.settings import Settings
from tickertone.settings.companies import Company
from tickertone.store import companies, open_database
from tickertone.store.catalog import record_setting
from tickertone.tickers import Watchlist
from tickertone.tickers.bundled import upgraded

FIRST_LIST = {
    "AAPL": Company(names=("Apple Inc",), ambiguous_names=("Apple",)),
    "C": Company(names=("Citigroup",)),
    "TGT": Company(common_names=("Target",)),
    "KO": Company(names=("Coca-Cola",)),
    "COKE": Company(names=("Coca-Cola Consolidated",)),
}
TEXTS = ["Apple to open a store", "NVDA calls", "Toyota shares rise", "$BA:LN", "Apple shares rise"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Apple to open a store, AAPL calls", ""),
        ("Apple says so, apple stock, Target cuts", "AAPL TGT"),
        ("$ZZZ upgraded by Citigroup", "C ZZZ"),
        ("Coca-Cola Consolidated", "COKE KO"),
        ("$BA:LN $7203:JP S&$T $SOLUSD", "BA SOLUSD T"),
        ("(NYSE: BA) (HKG: 0700)", "BA"),
    ],
)
def test_version_1_of_the_rules_is_unchanged(text, expected):
    assert tickers(text, Watchlist(FIRST_LIST, version=1), channel="news") == expected


def replayed(cli, db_url):
    write_dump(Path("posts.jsonl"), [post(n, text) for n, text in enumerate(TEXTS)])
    return json.loads(cli("replay", "posts.jsonl", "--db", db_url, "--json").stdout)["mentions"]


def test_an_old_database_changes_only_with_the_command(cli, db_url):
    rows = {"ticker": "AAPL", "definition": '{"ambiguous_names": ["Apple"], "exchange": null}'}
    with open_database(db_url, write=True) as db, db.write() as tx:
        tx.insert("companies", pl.DataFrame(rows))
    assert [replayed(cli, db_url), replayed(cli, db_url)] == [2, 0]

    first, second = (cli("tickers", "upgrade", "--db", db_url, "--json").stdout for _ in range(2))
    assert json.loads(first)["added"] > 7000
    assert json.loads(second) == {"added": 0, "changed": 0}
    assert replayed(cli, db_url) == 4


def test_a_new_database_ignores_a_later_list(cli, db_url, monkeypatch):
    assert replayed(cli, db_url) == 5
    monkeypatch.setattr(companies, "bundled_companies", lambda: {"NEW": Company(names=("Newco",))})
    with open_database(db_url) as db, db.read() as tx:
        assert tickers("Newco, Boeing", companies.load_watchlist(Settings(), db)) == "BA"
        sql = "SELECT cik, name, exchange FROM companies WHERE ticker = 'BA'"
        boeing = tx.query(sql, {"cik": pl.Int64, "name": pl.String, "exchange": pl.String})
    assert boeing.rows() == [(12927, "Boeing Co", "XNYS")]


def test_rules_from_a_newer_release_are_refused(cli):
    with open_database("tickertone.db", write=True) as db, db.write() as tx:
        record_setting(tx, companies.SETTING, 99)
    assert "newer release" in cli("tickers", "upgrade", code=1).stderr


def test_upgrade_creates_no_database(cli):
    cli("tickers", "upgrade", code=1)
    assert not Path("tickertone.db").exists()


def test_an_upgrade_moves_no_series_and_keeps_the_users_own_companies():
    recorded = {
        "OLD": Company(names=("Acme",), cik=1, yahoo="ACME.X", accounts=("acme",)),
        "LINK": Company(names=("Chainlink",), exchange="24/7"),
        "GONE": Company(names=("Delisted",), cik=3),
    }
    newer = {
        "NEW": Company(names=("Acme", "Acme Labs"), cik=1),
        "LINK": Company(names=("Interlink",), cik=2),
        "GONE": Company(names=("Successor",), cik=4),
    }
    acme = Company(
        names=("Acme", "Acme Labs"), cik=1, yahoo="ACME.X", accounts=("acme",), cashtags=("NEW",)
    )
    assert upgraded(recorded, newer) == recorded | {"OLD": acme}
