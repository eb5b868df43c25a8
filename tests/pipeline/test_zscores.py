"""z exists for every bucket, stays modest on thin evidence, and depends only on recent history."""

from datetime import UTC, datetime, timedelta
from random import Random

import polars as pl
import pytest

from tests.pipeline import reference
from tickertone.aggregates.buckets import SCALE
from tickertone.aggregates.zscores import Z, prior, z_scores

START = datetime(2020, 1, 1, tzinfo=UTC)


def buckets(scores_by_hour, scorer="bing", resolution="1h"):
    """One series, from {hours since START: the bucket's scores}."""
    units = [[round(score * SCALE) for score in each] for each in scores_by_hour.values()]
    return pl.DataFrame(
        {
            "ticker": "AAA",
            "scorer": scorer,
            "resolution": resolution,
            "bucket": [START + timedelta(hours=hour) for hour in scores_by_hour],
            "posts": [len(each) for each in units],
            "total": [sum(each) for each in units],
            "squares": [sum(unit * unit for unit in each) for each in units],
        }
    ).with_columns(day=pl.col("bucket").dt.epoch("d"))


def random_scores(seed, days=120):
    random = Random(seed)
    hours = sorted(random.sample(range(0, 24 * days, 6), days))
    return {
        hour: [round(random.uniform(-1, 1), 5) for _ in range(random.choice([1, 1, 2, 9]))]
        for hour in hours
    }


@pytest.mark.parametrize(("resolution", "rho"), [("1h", "intraday_rho"), ("close", "rho")])
def test_z_follows_the_formulas_with_the_scorers_prior(resolution, rho):
    scores, expected = random_scores(0), prior("tone")
    found = z_scores(buckets(scores, "tone", resolution), baseline_days=7)

    for hour, row in zip(scores, found.select("post_z", "z").rows(), strict=True):
        baseline = [scores[at] for at in scores if at < hour and hour // 24 - at // 24 <= 7]
        plain = reference.z_scores(scores[hour], baseline, *expected[:2], getattr(expected, rho))
        assert row == pytest.approx(plain, abs=1e-8)


@pytest.mark.parametrize("baseline_days", [2, 20])
def test_two_baselines_of_history_give_the_same_bits_as_all_of_it(baseline_days):
    everything = buckets(random_scores(1), "tone")
    whole = z_scores(everything, baseline_days)
    assert whole["volume_z"].count() > 50

    for day in everything["day"].unique():
        recent = everything.filter(pl.col("day").is_between(day - 2 * baseline_days, day))
        part = z_scores(recent.reverse(), baseline_days)
        assert part.filter(day=day).rows() == whole.filter(day=day).rows()


def test_series_in_one_batch_do_not_affect_each_other():
    keys = [("bing", "news"), ("bing", "social"), ("tone@1", "news"), ("my-model", "news")]
    series = [
        buckets(random_scores(seed), scorer).with_columns(channel=pl.lit(channel))
        for seed, (scorer, channel) in enumerate(keys)
    ]
    together = z_scores(pl.concat(series).sample(fraction=1, shuffle=True, seed=0))

    for (scorer, channel), alone in zip(keys, series, strict=True):
        assert together.filter(scorer=scorer, channel=channel).equals(z_scores(alone))


@pytest.mark.parametrize("scorer", ["bing", "tone", "my-model"])
def test_one_post_never_reaches_three_but_a_crowd_does(scorer):
    calm = {hour: [0.0] * 50 for hour in range(200)}
    one, crowd = (z_scores(buckets(calm | {200: [-3] * n}, scorer))["z"][-1] for n in (1, 10))

    assert -2.5 < one < -2
    assert crowd < -10


def test_the_first_post_and_unvarying_scores_have_a_z():
    found = z_scores(buckets({hour: [1] for hour in range(60)}))

    assert found["z"].is_finite().fill_null(False).all()
    assert found["z"][0] > found["z"][-1] > 0


def test_a_post_from_1970_changes_nothing_in_2020():
    scores = random_scores(2)
    with_stray = z_scores(buckets({-50 * 365 * 24: [1]} | scores))

    assert with_stray[1:].select(Z).equals(z_scores(buckets(scores)).select(Z))


def test_running_sums_may_overflow():
    busy = buckets({24 * day: [3, -3, 3] for day in range(300)}).with_columns(
        pl.col("posts", "total", "squares") * 10**6
    )

    assert sum(busy["squares"]) > 2**64
    assert z_scores(busy).tail(1).equals(z_scores(busy.tail(41)).tail(1))


def test_an_old_version_shares_its_scorers_prior():
    assert prior("tone@1") == prior("tone") != prior("my-model")


def test_no_buckets_give_no_rows():
    assert z_scores(buckets({0: [1]}).clear()).select(Z).schema == dict.fromkeys(Z, pl.Float64)
