"""Scorers that are costly, that fail, or that are added later."""

import time

import pytest

from tests.support.posts import delete_notice, post, random_posts, tweet
from tickertone.ingest.rescore import rescore, unscored


@pytest.fixture
def both(db_url, make_pipeline, twin):
    return make_pipeline(db_url, scorers=("bing", "twin"))


@pytest.fixture
def only_bing(db_url, make_pipeline):
    return make_pipeline(db_url, scorers=("bing",))


def assert_twins(pipeline):
    for relation in "sentiment", "mentions", "sentiment_prices":
        bing, twin = (  # z starts from a prior that goes by the scorer's name.
            pipeline.rows(relation, scorer=name).drop("scorer", "post_z", "z", strict=False)
            for name in ["bing", "twin"]
        )
        assert bing.height > 0
        assert bing.equals(twin)


def test_a_costly_scorer_sees_a_text_once_and_its_score_follows_the_earliest_copy(both, twin):
    twin.costly = True
    both.feed(
        post(2, "$A $B good", "2024-03-05T22:00:00Z"), post(3, "$A $B good", "2024-03-05T23:00:00Z")
    )
    both.feed(post(1, "$A $B GOOD", "2024-03-05T09:00:00Z"))

    assert twin.seen == ["$A $B good"]
    assert_twins(both)


@pytest.mark.parametrize("costly", [False, True])
def test_a_failure_is_null_costs_one_row_and_can_be_retried(both, twin, costly):
    twin.costly = costly
    both.feed(*(post(n, f"$A good {'poison' if n == 3 else n}") for n in range(8)))

    assert both.rows("sentiment", resolution="1d")["posts"].to_list() == [8, 7]
    assert both.rows("mentions", scorer="twin")["score"].null_count() == 1
    assert unscored(both.ingest) == {"twin": 1}

    twin.fails_on = "nothing"
    both.feed()
    assert_twins(both)


def test_a_stuck_scorer_does_not_hold_up_bing(both, twin):
    def wait_for(scorer):
        deadline = time.monotonic() + 60
        while both.rows("sentiment", scorer=scorer)["z"].count() == 0:
            assert time.monotonic() < deadline
            time.sleep(0.1)

    twin.costly = True
    twin.awake.clear()
    with both.ingest.upkeep():
        both.write(*random_posts(seed=3, count=200, days=5))
        wait_for("bing")
        assert both.rows("sentiment", scorer="twin").is_empty()
        twin.awake.set()
        wait_for("twin")


@pytest.mark.parametrize("costly", [False, True])
@pytest.mark.parametrize("way", ["rescore", "replay"])
def test_a_scorer_added_later_gets_the_whole_history(only_bing, both, twin, costly, way):
    twin.costly = costly
    posts = [*random_posts(seed=4, count=300), post("x", "Boeing and Best Buy, great")]
    only_bing.feed(*posts)
    if way == "rescore":
        assert (
            rescore(both.ingest, lambda count: None)
            == only_bing.rows("mentions", scorer="bing").height
        )
    both.feed(*(posts if way == "replay" else []))

    assert_twins(both)


def test_a_scorer_added_later_cannot_see_erased_text(only_bing, both, twin):
    only_bing.feed(tweet(1, "$A secret"), tweet(2, "$A public"), delete_notice(1))
    rescore(both.ingest, lambda count: None)
    assert twin.seen == ["$A public"]
