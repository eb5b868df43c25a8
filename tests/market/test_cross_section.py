from itertools import pairwise

import numpy as np
import polars as pl
import pytest
from scipy import stats

from tests.support.markets import assert_rare, market
from tickertone.market import correlate
from tickertone.market.cross_section import cross_section


def estimates(days):
    return dict(cross_section(days)["measure", "estimate"].rows())


def test_the_measures_are_the_textbook_ones():
    days = market(0, tickers=20, days=60, lag=1, effect=0.3, silent=0)
    signal, later = (
        days[name].to_numpy().reshape(20, 60).T[:-1] for name in ("mean", "next_return")
    )
    order = signal.argsort(axis=1)
    ranked = np.take_along_axis(later - later.mean(axis=1, keepdims=True), order, axis=1)
    held = [(set(day[:4]), set(day[-4:])) for day in order]
    changed = [
        len(new - old) / 4 for pair in pairwise(held) for old, new in zip(*pair, strict=True)
    ]

    assert estimates(days) == pytest.approx(
        {
            "rank_ic": np.mean(stats.spearmanrho(signal, later, axis=1).statistic),
            "top_minus_bottom": ranked[:, -4:].mean() - ranked[:, :4].mean(),
            "top": ranked[:, -4:].mean(),
            "bottom": ranked[:, :4].mean(),
            "turnover": np.mean(changed),
        }
    )


def test_a_planted_lead_is_found_and_named_in_the_verdict():
    report = correlate(market(1, tickers=30, lag=1, effect=0.2))

    assert report.cross_section["significant"].to_list() == [True, True, True, True, False]
    assert "ranks the next day's returns (rank IC = +0." in report.verdicts["verdict"].item()


def test_the_same_days_return_and_the_market_count_for_nothing():
    days = market(2, tickers=30, lag=0, effect=1)
    with_market = days.with_columns(pl.col("day_return") + pl.col("mean").mean().over("day"))

    assert not cross_section(days)["significant"].any()
    assert estimates(with_market) == pytest.approx(estimates(days))


def test_ties_are_not_broken_by_the_tickers_names():
    days = market(3, tickers=17).with_columns(pl.col("mean").sign())
    renamed = days.with_columns(pl.col("ticker").str.reverse())

    assert estimates(renamed) == pytest.approx(estimates(days))


def test_a_ranking_that_never_changes_has_no_turnover():
    days = market(4, tickers=12).with_columns(mean=pl.col("ticker").rank("dense") // 3.0)

    assert estimates(days)["turnover"] == pytest.approx(0)


def test_tickers_are_ranked_only_within_their_exchange():
    days = market(5, tickers=18)

    assert cross_section(days).height == 5
    assert cross_section(days.with_columns(exchange=pl.col("ticker") < "T009")).is_empty()


def test_lasting_moods_are_significant_no_more_often_than_stated():
    markets = (market(seed, tickers=15, days=150, persistent=True) for seed in range(40))

    assert_rare([cross_section(days)["significant"].any() for days in markets])
