import numpy as np
import polars as pl
import pytest
from scipy import stats

from tests.support.markets import assert_rare, market
from tickertone.market import correlate, lead_lag
from tickertone.market.events import event_study
from tickertone.market.verdicts import strongest


def finding(days):
    return correlate(days).verdicts["finding"].item()


@pytest.mark.parametrize(
    ("lag", "expected"), [(-5, "follows"), (0, "same_day"), (1, "leads"), (3, "leads")]
)
def test_a_planted_link_is_found_at_its_lag_and_no_other(lag, expected):
    report = correlate(market(0, lag=lag, effect=0.3))

    found = report.pooled.filter("significant")
    assert found.select("method", "lag").rows() == [("pearson", lag), ("spearman", lag)]
    assert found["low"][0] < 0.3 / np.hypot(1, 0.3) < found["high"][0]
    assert report.verdicts["finding"].item() == expected


def test_a_lead_is_placed_rightly_when_moods_last_and_tickers_move_together():
    report = correlate(market(2, days=750, lag=2, effect=-0.7, persistent=True))

    assert strongest(report.pooled)["lag"][0] == 2
    assert "leads returns (2 trading days ahead" in report.verdicts["verdict"].item()


def test_one_tickers_lead_is_named_even_when_the_pool_drowns_it():
    led = market(3, tickers=1, lag=1, effect=1).with_columns(ticker=pl.lit("ACME"))

    report = correlate(pl.concat([led, market(4, tickers=60)]))

    assert report.by_ticker.filter("significant")["ticker"].unique().to_list() == ["ACME"]
    assert "for ACME, though not pooled" in report.verdicts["verdict"].item()


def test_correlations_are_scipys_and_lags_count_silent_days_too():
    days = market(5, tickers=1, lag=1, effect=0.3).with_columns(pl.col("mean").round(1))
    ours = {(method, lag): r for method, lag, r in lead_lag(days)["method", "lag", "r"].rows()}

    for lag in range(-5, 6):
        x, y = days.select("mean", pl.col("day_return").shift(-lag)).drop_nulls()
        assert ours["pearson", lag] == pytest.approx(stats.pearsonr(x, y).statistic)
        assert ours["spearman", lag] == pytest.approx(stats.spearmanr(x, y).statistic)


def test_a_cheerful_ticker_that_also_rises_is_not_a_correlation():
    favourite = pl.col("ticker") < "T003"
    days = market(6).with_columns(pl.col("mean", "day_return") + favourite)

    assert np.allclose(lead_lag(days)["r"], lead_lag(market(6))["r"])


def test_copies_of_a_ticker_are_not_more_evidence():
    one = market(7, tickers=1)
    copies = pl.concat(one.with_columns(ticker=pl.lit(name)) for name in "ABCDEFGH")

    assert np.allclose(lead_lag(copies)["low", "high"], lead_lag(one)["low", "high"])


def test_shuffled_data_is_significant_no_more_often_than_stated():
    days = market(8, tickers=4, days=150, lag=1, effect=0.5)
    shuffles = (days.with_columns(pl.col("mean", "z").shuffle(seed)) for seed in range(40))

    assert finding(days) == "leads"
    assert_rare([finding(each) != "no_signal" for each in shuffles])


def test_lasting_moods_and_shared_moves_fool_the_textbook_test_but_not_this_one():
    markets = [market(seed, tickers=8, days=200, persistent=True) for seed in range(40)]
    textbook = [stats.pearsonr(*each["mean", "day_return"].drop_nulls()) for each in markets]

    assert sum(each.pvalue < 0.05 for each in textbook) > 0.25 * 40
    assert_rare([finding(each) != "no_signal" for each in markets])


def test_the_event_study_finds_the_move_on_the_day_that_it_was_planted():
    days = market(9, tickers=20)
    jump = pl.when(pl.col("z") > 2).then(0.03).otherwise(0).shift(1, fill_value=0).over("ticker")

    events = event_study(days.with_columns(pl.col("day_return") + jump)).filter(direction="up")

    moves = {(row["first"], row["last"]): row for row in events.to_dicts()}
    assert moves[1, 1]["spikes"] == (days["z"] > 2).sum()
    assert moves[1, 1]["abnormal_return"] == pytest.approx(0.03, abs=0.003)
    assert [window for window, row in moves.items() if row["significant"]] == [(1, 1), (1, 5)]


@pytest.mark.parametrize(
    "days",
    [
        market(10, days=29),
        market(10).with_columns(mean=0.1),
        market(10).with_columns(day_return=pl.lit(None, pl.Float64)),
    ],
    ids=["short", "one mood", "no prices"],
)
def test_data_that_cannot_answer_is_not_called_no_signal(days):
    assert finding(days) == "too_little_data"


def test_neither_row_order_nor_another_scorer_changes_a_correlation():
    days = market(11)
    both = pl.concat([days, market(12).with_columns(scorer=pl.lit("tone"))])

    mixed = lead_lag(both.sample(fraction=1, shuffle=True, seed=0)).filter(scorer="bing")

    assert np.allclose(mixed["r"], lead_lag(days)["r"])
    assert (mixed["low"] < lead_lag(days)["low"]).all()  # Twice the tests, so wider intervals.
