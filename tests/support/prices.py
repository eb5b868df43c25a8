"""Price files in the shapes that Yahoo gives, and the rows that importing them leaves."""

import json
from datetime import UTC, datetime

import pytest

from tickertone.store import open_database
from tickertone.store.relations import read_relation


def chart(symbol, closes, zone="America/New_York", adjusted=None, **meta):
    """A reply of the chart API. `closes` is keyed by each bar's time, written in UTC."""
    prices = list(closes.values())
    result = {
        "meta": {"symbol": symbol, "exchangeTimezoneName": zone, "dataGranularity": "1d"}
        | {"currency": "USD", "instrumentType": "EQUITY", "validRanges": ["1d", "max"]}
        | meta,
        "timestamp": [seconds(time) for time in closes],
        "indicators": {
            "quote": [
                dict.fromkeys(["open", "high", "low", "close"], prices)
                | {"volume": [price and 1000 for price in prices]}
            ],
            "adjclose": [{"adjclose": adjusted or prices}],
        },
    }
    return json.dumps({"chart": {"result": [result], "error": None}})


def seconds(time):
    return int(datetime.fromisoformat(time).replace(tzinfo=UTC).timestamp())


@pytest.fixture
def stored_prices(cli):
    """`stored_prices("day", "close")` gives those columns of the default database's prices."""

    def read(*columns, db=None):
        with open_database(db) as database:
            prices = read_relation(database, "prices")
        return prices.cast({"day": str}).select(columns).rows()

    return read
