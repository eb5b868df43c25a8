"""The real yfinance, with its HTTP session answering from memory: Yahoo is never contacted."""

import json
import sys
from datetime import UTC, date, datetime
from pathlib import Path
from urllib.parse import unquote

import pytest
import yfinance
from yfinance._http import requests

from tests.support.prices import chart
from tickertone.cli.commands import prices as command

WEEK = {"2024-03-04 14:30": 100, "2024-03-05 14:30": 104}
UNKNOWN = {"code": "Not Found", "description": "No data found, symbol may be delisted"}


class Yahoo:
    def __init__(self):
        self.replies = {}  # By symbol: a chart, a status code or an exception.
        self.starts = {}

    def request(self, method, url, params=None, **options):
        response = requests.Response()
        response.url, response.content = url, b"crumb"
        if "/chart/" in url:
            symbol = unquote(url.rpartition("/")[2])
            reply = self.replies.get(symbol, 404)
            if isinstance(reply, Exception):
                raise reply
            if isinstance(reply, int):
                response.status_code, response.ok = reply, False
                reply = json.dumps({"chart": {"result": None, "error": UNKNOWN}})
            response.content = reply.encode()
            start = params.get("period1")
            self.starts[symbol] = start and datetime.fromtimestamp(start, UTC).date()
        return response


@pytest.fixture(autouse=True)
def yahoo(monkeypatch, tmp_path):
    stand_in = Yahoo()
    monkeypatch.setattr(requests.Session, "request", stand_in.request)
    yfinance.set_tz_cache_location(str(tmp_path))
    yfinance.data.YfData.cache_get.cache_clear()
    return stand_in


def test_closes_are_stored_under_our_spelling_and_the_exchanges_date(cli, yahoo, stored_prices):
    yahoo.replies["ZORP-B"] = chart("ZORP-B", WEEK, adjusted=[98, 104])
    yahoo.replies["ACME.AX"] = chart("ACME.AX", {"2024-03-03 23:00": 7}, "Australia/Sydney")

    cli("prices", "fetch", "--tickers", "zorp.b,acme.ax", "--since", "2024-03-01")

    assert stored_prices("ticker", "day", "close", "adj_close") == [
        ("ACME.AX", "2024-03-04", 7, 7),
        ("ZORP.B", "2024-03-04", 100, 98),
        ("ZORP.B", "2024-03-05", 104, 104),
    ]
    assert yahoo.starts["ZORP-B"] == date(2024, 3, 1)


def test_a_split_between_two_fetches_is_no_return(cli, yahoo, stored_prices):
    yahoo.replies["ACME"] = chart("ACME", WEEK)
    cli("prices", "fetch", "--tickers", "ACME")
    yahoo.replies["ACME"] = chart("ACME", {"2024-03-05 14:30": 26, "2024-03-06 14:30": 27})

    cli("prices", "fetch", "--tickers", "ACME")

    assert stored_prices("adj_close") == [(25,), (26,), (27,)]
    assert yahoo.starts["ACME"] == date(2024, 3, 4)


def test_by_default_it_fetches_the_users_companies_and_what_is_discussed(cli, yahoo):
    texts = {day: "$ZORP" if day > 1 else "$ZORP $RAREX $AAPL" for day in range(1, 32)}
    posts = [
        json.dumps({"id": day, "created_at": f"2024-03-{day:02}T12:00:00Z", "text": text})
        for day, text in texts.items()
    ]
    Path("posts.jsonl").write_text("\n".join(posts))
    assert "--tickers" in cli("prices", "fetch", code=1).stderr
    cli("replay", "posts.jsonl")
    Path("tickertone.toml").write_text("[companies.MINE]")
    yahoo.replies["ZORP"] = chart("ZORP", WEEK)

    outcomes = json.loads(cli("prices", "fetch", "--json", code=1).stdout)

    assert {each["ticker"] for each in outcomes} == {"AAPL", "MINE", "ZORP"}
    assert yahoo.starts["ZORP"] == date(2024, 2, 16)


def test_a_failure_costs_one_ticker_and_a_rate_limit_ends_the_round(cli, yahoo, stored_prices):
    outage = requests.exceptions.ConnectionError("connection refused")
    yahoo.replies = {"DOWN": outage, "ACME": chart("ACME", WEEK), "BUSY": 429}

    result = cli("prices", "fetch", "--tickers", "NONE,DOWN,ACME,BUSY,NEXT", code=1)

    unknown, down, busy = result.stderr.splitlines()
    assert unknown.startswith("Error: Yahoo: NONE: ")
    assert down == "Error: Yahoo: DOWN: connection refused"
    assert busy == "Error: Yahoo: BUSY: too many requests; 2 left to try later"
    assert stored_prices("ticker") == [("ACME",)] * 2
    assert "NEXT" not in yahoo.starts


def test_a_schedule_outlives_a_failed_round(cli, yahoo, stored_prices, monkeypatch):
    waits = []

    def wait(seconds):
        waits.append(seconds)
        yahoo.replies["ACME"] = chart("ACME", WEEK)
        if len(waits) == 2:
            raise KeyboardInterrupt

    yahoo.replies["ACME"] = 429
    monkeypatch.setattr(command, "sleep", wait)

    cli("prices", "fetch", "--tickers", "ACME", "--every", "6h", code=1)

    assert waits == [6 * 3600] * 2
    assert stored_prices("close") == [(100,), (104,)]


def test_without_the_extra_it_says_what_to_install(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "yfinance", None)

    assert ".[yahoo]" in cli("prices", "fetch", code=1).stderr


COIN = {"zone": "UTC", "instrumentType": "CRYPTOCURRENCY"}


@pytest.mark.parametrize(
    ("company", "symbol", "meta"),
    [
        ("exchange = '24/7'\nnames = ['Zorp Chain']", "ZORP-USD", COIN | {"longName": "Zorpchain"}),
        ("exchange = 'XLON'", "ZORP.L", {"zone": "Europe/London"}),
        ("exchange = 'XETR'", "ZORP.DE", {"zone": "Europe/Paris"}),
        ("exchange = '24/7'\nyahoo = 'ZORP7083-USD'", "ZORP7083-USD", COIN),
        ("yahoo = '^ZRP'", "^ZRP", {"zone": "America/Chicago", "instrumentType": "INDEX"}),
    ],
)
def test_a_companys_exchange_or_own_symbol_chooses_the_asset(
    cli, yahoo, stored_prices, company, symbol, meta
):
    Path("tickertone.toml").write_text(f"[companies.ZORP]\n{company}")
    yahoo.replies["ZORP"] = chart("ZORP", dict.fromkeys(WEEK, 1))
    yahoo.replies[symbol] = chart(symbol, WEEK, **meta)

    cli("prices", "fetch", "--tickers", "ZORP")

    assert stored_prices("ticker", "close") == [("ZORP", 100), ("ZORP", 104)]


@pytest.mark.parametrize(
    ("company", "symbol", "reply"),
    [
        ("", "ZORP", chart("ZORPW", WEEK)),
        ("", "ZORP", chart("ZORP", WEEK, **COIN)),
        ("exchange = '24/7'", "ZORP-USD", chart("ZORP-USD", WEEK)),
        ("exchange = 'XLON'", "ZORP.L", chart("ZORP.L", WEEK)),
        ("names = ['Zorp Inc']", "ZORP", chart("ZORP", WEEK, instrumentType="ETF", longName="2x")),
        (
            "exchange = '24/7'\nnames = ['Zorpswap']",
            "ZORP-USD",
            chart("ZORP-USD", WEEK, **COIN, shortName="Unicorn Token USD"),
        ),
    ],
    ids=["symbol", "coin", "share", "zone", "fund", "name"],
)
def test_another_assets_prices_are_not_stored(cli, yahoo, stored_prices, company, symbol, reply):
    Path("tickertone.toml").write_text(f"[companies.ZORP]\n{company}")
    yahoo.replies[symbol] = reply

    assert "another asset" in cli("prices", "fetch", "--tickers", "ZORP", code=1).stderr
    assert stored_prices("close") == []


def test_a_coin_is_not_held_to_the_names_of_the_share_with_its_symbol(cli, yahoo, stored_prices):
    Path("tickertone.toml").write_text("[companies.LINK]\nexchange = '24/7'")
    yahoo.replies["LINK"] = chart("LINK", dict.fromkeys(WEEK, 1))
    yahoo.replies["LINK-USD"] = chart("LINK-USD", WEEK, **COIN, longName="Chainlink USD")

    cli("prices", "fetch", "--tickers", "LINK")

    assert stored_prices("close") == [(100,), (104,)]
