import json
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from tests.support.data import DATA
from tickertone import api
from tickertone.calendars import trading_days
from tickertone.market.recipe import cutoff_times, make_recipe
from tickertone.market.returns import with_returns

CLOSES = trading_days("XNYS").filter(pl.col("day") >= date(2024, 1, 2)).head(120)
CUT = date(2024, 5, 1)


def write(name, until=date.max):
    """Posts whose tone, an hour before each close, foretells the next day's return."""
    rng, price, posts, prices = np.random.default_rng(0), 100.0, [], ["Date,Close"]
    for day, closes_at in CLOSES.filter(pl.col("day") < until).rows():
        mood = rng.choice([-1, 1])
        for number in range(4):
            word = "great" if mood + rng.normal() > 0 else "awful"
            at = (closes_at - timedelta(hours=1)).isoformat()
            posts.append(
                {"id": f"{day}/{number}", "created_at": at, "text": f"$ACME {word} {number}"}
            )
        prices.append(f"{day},{price}")
        price *= 1 + 0.01 * mood + rng.normal(0, 0.005)
    Path(f"{name}.jsonl").write_text("\n".join(map(json.dumps, posts)))
    Path(f"{name}.csv").write_text("\n".join(prices))


def load(cli, db, until=date.max):
    write("ACME", until)
    cli("replay", "ACME.jsonl", "--db", db)
    cli("prices", "import", "ACME.csv", "--db", db)


def test_a_lead_planted_in_posts_reaches_both_reports(cli, db_url):
    load(cli, db_url)

    correlation = json.loads(cli("correlate", "--db", db_url, "--json").stdout)
    forecast = json.loads(cli("forecast", "--db", db_url, "--tickers", "$acme", "--json").stdout)

    assert {row["lag"] for row in correlation["pooled"] if row["significant"]} == {1}
    assert forecast["verdicts"][0]["finding"] == "beats_baselines"
    assert forecast["polarity"][0]["posts"] == 480
    assert forecast["latest"][0]["day"] == str(CLOSES["day"][-1])
    assert "Sentiment leads returns (1 trading day" in cli("correlate", "--db", db_url).stdout
    assert "Sentiment beats every baseline" in cli("forecast", "--db", db_url).stdout


def test_later_data_changes_no_earlier_result(cli):
    load(cli, "then.db", CUT)
    load(cli, "later.db")

    assert_frame_equal(api.signals("then.db"), api.signals("later.db").filter(pl.col("day") < CUT))
    for report in api.correlate, api.forecast:
        then, later = vars(report("then.db")), vars(report("later.db", until=CUT))
        for name in then:
            assert_frame_equal(then[name], later[name])


def test_the_verdict_comes_first_and_many_tickers_only_on_request(cli, monkeypatch):
    load(cli, "tickertone.db")
    few = cli("correlate").stdout
    monkeypatch.setattr("tickertone.cli.commands.correlate.FEW_TICKERS", 0)

    assert few.startswith("Verdict for bing.")
    assert "correlation by ticker" in few
    assert "correlation by ticker" not in cli("correlate").stdout
    assert cli("correlate", "--by-ticker").stdout == few


def test_a_return_starts_only_after_the_cut_off(cli):
    load(cli, "tickertone.db")  # Its posts are written an hour before the close.

    def lags(*flags):
        pooled = json.loads(cli("correlate", *flags, "--json").stdout)["pooled"]
        return {row["lag"] for row in pooled if row["significant"]}

    assert lags("--at", "close-30m") == lags("--signal", "net", "--half-life", "2h") == {1}
    assert lags("--at", "close-2h") == {0}
    assert "needs open prices" in cli("correlate", "--at", "open", code=1).stderr
    assert "only to the signal net" in cli("correlate", "--half-life", "2h", code=2).stderr
    assert "no return follows" in cli("correlate", "--at", "now", code=2).stderr


@pytest.mark.parametrize(
    ("exchange", "at", "expected"),
    [
        ("XNYS", "open", 3 / 2),
        ("XNYS", "open-5m", 3 / 2),
        ("XNYS", "open+5m", 11 / 7),
        ("XNYS", "close", 11 / 7),
        ("XNYS", "15:45", 5 / 7),  # The second day closes at 13:00, and a holiday follows.
        ("XNYS", "close+1m", 5 / 3),
        ("24/7", "open", 3 / 2),
        ("24/7", "close", 11 / 7),
    ],
)
def test_a_signal_trades_at_the_first_price_after_it(exchange, at, expected):
    cutoff, days = make_recipe(at).at, [date(2024, 7, day) for day in (2, 3, 5)]
    signals = cutoff_times(cutoff, exchange, datetime.now(UTC)).filter(pl.col("day").is_in(days))
    prices = pl.DataFrame(  # A two-for-one split follows the first day.
        {"day": days, "open": [4, 3, 5], "close": [14, 11, 13], "adj_close": [7, 11, 13]}
    )
    names = {"ticker": pl.lit("ACME"), "scorer": pl.lit("bing"), "exchange": pl.lit(exchange)}

    rows = with_returns(
        signals.with_columns(**names), prices.with_columns(ticker=names["ticker"]), cutoff
    )

    assert rows["next_return"][0] == rows["day_return"][1] == pytest.approx(expected - 1)


def test_what_is_missing_is_named(cli):
    write("ACME", date(2024, 1, 10))
    cli("replay", "ACME.jsonl")

    assert "prices import" in cli("correlate", code=1).stderr
    assert "for the ticker ZORP" in cli("forecast", "--tickers", "ACME,ZORP", code=1).stderr
    assert "for the scorer tone" in cli("forecast", "--scorer", "tone", code=1).stderr
    assert "between those dates" in cli("forecast", "--since", "2025-01-01", code=1).stderr
    assert "Too little data" in cli("forecast").stdout
    cli("prices", "import", "ACME.csv")
    assert "Too little data" in cli("correlate").stdout


@pytest.mark.parametrize("report", [api.correlate, api.forecast])
@pytest.mark.parametrize(
    ("choice", "message"),
    [({"signal": "next_return"}, "mean or z"), ({"since": "1/2/2024"}, "not a date")],
)
def test_a_bad_keyword_is_an_expected_failure(cli, report, choice, message):
    cli("migrate")
    with pytest.raises(api.TickertoneError, match=message):
        report(**choice)


@pytest.mark.real_data
def test_stocknet_moves_with_the_same_day_and_foretells_nothing(cli):
    cli("replay", DATA / "stocknet" / "tweets-2014.jsonl.zst")
    cli("prices", "import", DATA / "stocknet" / "prices")

    pooled = api.correlate().pooled

    assert 0 < pooled.filter(method="pearson", lag=0)["r"].item() < 0.1
    assert not pooled.filter(pl.col("lag") > 0)["significant"].any()
    assert not api.correlate(at="open", signal="net").cross_section["significant"].any()
    november = api.signals(tickers="AAPL", since="2014-11-06", until="2014-12-01")
    assert november.filter("covered")["day"].dt.day().to_list() == [6, 7, 10, 24, 25, 26, 28]
    assert api.forecast().verdicts["finding"].item() == "no_signal"
