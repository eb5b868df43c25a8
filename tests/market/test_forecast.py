from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

from tests.support.markets import assert_rare, market, tally_of
from tickertone.market import forecast
from tickertone.market.polarity import describe, trend
from tickertone.market.walk_forward import score_calls, walk_forward

START = date(2020, 1, 1)
DAYS = market(0, tickers=2, days=120, lag=1, effect=0.5)


def finding(days):
    return forecast(days, tally_of(days)).verdicts["finding"].item()


def tally(rows):
    frame = pl.DataFrame(rows, ["day", "score", "posts"], orient="row")
    return frame.with_columns(
        scorer=pl.lit("bing"),
        ticker=pl.lit("ACME"),
        day=pl.lit(START) + pl.duration(days="day"),
        score=pl.col("score").cast(pl.Float64),
    )


@given(st.integers(50, 119))
def test_no_days_call_changes_when_later_data_is_added(days):
    today = START + timedelta(days)
    known = DAYS.filter(pl.col("day") <= today).with_columns(
        next_return=pl.when(pl.col("day") < today).then("next_return")
    )

    then, later = walk_forward(known), walk_forward(DAYS).filter(pl.col("day") <= today)

    assert then.height
    assert_frame_equal(then.drop("rose"), later.drop("rose"), check_exact=True)


def test_a_call_is_the_line_through_that_tickers_earlier_days():
    for call in walk_forward(DAYS).gather_every(20).to_dicts():
        own = DAYS.filter(ticker=call["ticker"])
        earlier = own.filter(pl.col("day") < call["day"]).drop_nulls()
        today = own.row(by_predicate=pl.col("day") == call["day"], named=True)
        line = np.polyfit(earlier["mean"], earlier["next_return"] > 0, 1)

        assert call["chance_up"] == pytest.approx(np.polyval(line, today["mean"]).clip(0, 1))
        assert call["last_return"] == (today["day_return"] > 0)
        assert call["majority"] == ((earlier["next_return"] > 0).mean() >= 0.5)


def test_every_caller_is_scored_on_the_same_days():
    calls = walk_forward(DAYS).drop_nulls()

    for row in score_calls(walk_forward(DAYS)).to_dicts():
        assert row["calls"] == calls.height
        assert row["accuracy"] == pytest.approx((calls["sentiment"] == calls["rose"]).mean())
        right = (calls[row["baseline"]] == calls["rose"]).mean()
        assert row["edge"] == pytest.approx(row["accuracy"] - right)


def test_a_planted_lead_beats_the_baselines_and_a_same_day_link_does_not():
    assert finding(market(1, lag=1, effect=0.5)) == "beats_baselines"
    assert finding(market(1, lag=0, effect=0.5)) == "no_signal"
    assert finding(market(1, days=50, lag=1, effect=0.5)) == "too_little_data"


def test_learning_that_a_market_falls_is_not_credited_to_sentiment():
    falling = market(2).with_columns(pl.col("day_return", "next_return") - 0.005)

    report = forecast(falling, tally_of(falling))

    assert report.pooled.filter(baseline="always_up")["low"].item() > 0
    assert report.verdicts["finding"].item() == "no_signal"


def test_unrelated_data_wins_no_more_often_than_stated():
    markets = (market(seed, tickers=4, days=150, persistent=seed % 2) for seed in range(40))

    assert_rare([finding(each) != "no_signal" for each in markets])


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(-4, 4), st.integers(1, 5)), min_size=2))
def test_statistics_are_those_of_the_single_posts(rows):
    scores = [score for _, score, posts in rows for _ in range(posts)]

    ours = describe(tally(rows)).select("posts", "mean", "median", "sd", "min", "max").row(0)

    spread = np.std(scores, ddof=1), min(scores), max(scores)
    assert ours == pytest.approx((len(scores), np.mean(scores), np.median(scores), *spread))


def test_the_trend_is_the_least_squares_line_through_every_post():
    rng = np.random.default_rng(3)
    rows = [(day, day / 100 + rng.normal(0, 0.2), 1 + day % 4) for day in range(0, 400, 2)]
    days, scores = np.repeat(rows, [posts for *_, posts in rows], axis=0).T[:2]
    line = np.polyfit(days, scores, 1)

    ours = trend(tally(rows)).row(0, named=True)

    assert (ours["slope"], ours["level"]) == pytest.approx((30 * line[0], np.polyval(line, 398)))
    assert 0 < ours["low"] < 0.3 < ours["high"]


def test_a_mood_that_wanders_is_seldom_called_a_trend():
    markets = (market(seed, tickers=1, persistent=True) for seed in range(150))

    assert_rare([trend(tally_of(each))["significant"].item() for each in markets])


def test_a_constant_score_has_no_trend():
    flat = trend(tally([(day, 0.1, 1 + day % 3) for day in range(50)]))

    assert flat.select("slope", "p_value", "significant").row(0) == (0, 1, False)
