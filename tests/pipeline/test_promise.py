"""The same posts give the same rows, and nothing looks ahead."""

from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, date, datetime, timedelta
from random import Random
from zoneinfo import ZoneInfo

import polars as pl
import pytest

from tests.pipeline import reference
from tests.support.posts import random_posts
from tickertone.store import refresh

POSTS = random_posts(seed=1, count=3000)
RELATIONS = ["sentiment", "sentiment_by_channel", "mentions", "sentiment_prices"]


@pytest.fixture
def clean(make_pipeline, tmp_path):
    clean = make_pipeline(tmp_path / "clean.db")
    clean.feed(*POSTS)
    return clean


def assert_same(ours, theirs):
    for relation in RELATIONS:
        assert ours.rows(relation).rows() == theirs.rows(relation).rows()


@pytest.mark.parametrize("resolution", ["1h", "1d"])
def test_buckets_agree_with_the_plain_reference(pipeline, resolution):
    pipeline.feed(*POSTS)
    rows = pipeline.rows("sentiment", resolution=resolution)
    found = {(row[0], row[3]): row[5:] for row in rows.rows()}
    expected = reference.sentiment(POSTS, resolution)

    assert found.keys() == expected.keys()
    assert rows["z"].count() > 80
    for key, values in expected.items():
        assert found[key] == pytest.approx(values, abs=1e-8), key


def test_trading_days_agree_with_the_plain_reference(pipeline):
    days = [date(2024, 10, 31) + timedelta(each) for each in range(50)]
    closes = {
        day: datetime(
            *day.timetuple()[:3],
            13 if day == date(2024, 11, 29) else 16,
            tzinfo=ZoneInfo("America/New_York"),
        )
        for day in days
        if day.weekday() < 5 and day != date(2024, 11, 28)
    }
    pipeline.feed(*POSTS)
    rows = pipeline.rows("sentiment_prices").filter(pl.col("posts") > 0)
    found = {(row[0], row[2]): row[3:6] for row in rows.rows()}
    expected = reference.sessions(POSTS, closes)

    assert found.keys() == expected.keys()
    for key, values in expected.items():
        assert found[key] == pytest.approx(values, abs=1e-8), key


@pytest.mark.parametrize("seed", range(2))
def test_order_batch_sizes_and_redelivery_change_nothing(pipeline, clean, seed):
    random = Random(seed)
    stream = POSTS + random.choices(POSTS, k=1000)
    random.shuffle(stream)
    while stream:
        size = random.choice([1, 2, 30, 700])
        batch, stream = stream[:size], stream[size:]
        random.choice([pipeline.write, pipeline.feed])(*batch)
    pipeline.feed()

    assert_same(pipeline, clean)


def test_concurrent_writers_and_refreshers_match_one(db_url, make_pipeline, clean, monkeypatch):
    monkeypatch.setattr(refresh, "BUCKETS_AT_ONCE", 300)

    def work(seed):
        writer = make_pipeline(db_url)  # They also race to create the schema.
        stream = Random(seed).sample(POSTS, len(POSTS))
        return sum(
            writer.feed(*stream[at : at + 500]).mentions for at in range(0, len(stream), 500)
        )

    with ThreadPoolExecutor(3) as pool:
        added = sum(pool.map(work, range(3)))

    assert added == clean.rows("mentions").height
    assert_same(make_pipeline(db_url), clean)


def test_a_slow_refresh_does_not_overwrite_a_newer_one(pipeline, clean, monkeypatch):
    pipeline.write(*POSTS[:2000])
    compute = refresh._changed_z

    def overtaken(*arguments):
        monkeypatch.undo()
        pipeline.feed(*POSTS[2000:])
        return compute(*arguments)

    monkeypatch.setattr(refresh, "_changed_z", overtaken)
    refresh.refresh(pipeline.db)

    assert_same(pipeline, clean)


def test_later_posts_never_change_an_earlier_bucket(pipeline, clean):
    cut = datetime(2024, 12, 3, 21, tzinfo=UTC)  # A close.
    pipeline.feed(*(post for post in POSTS if post["created_at"] + "T23" < "2024-12-03T21"))

    for relation, ended in [
        ("sentiment", pl.col("bucket_end") <= cut),
        ("sentiment_prices", (pl.col("day") <= cut.date()) & (pl.col("posts") > 0)),
    ]:
        then = pipeline.rows(relation).filter(ended)
        assert then["z"].count() > 20
        assert then.rows() == clean.rows(relation).filter(ended).rows()


def test_narrowing_to_some_tickers_leaves_their_rows_alone(make_pipeline, tmp_path, clean):
    narrow = make_pipeline(tmp_path / "narrow.db", tickers=("bbb",))
    narrow.feed(*POSTS)

    assert narrow.rows("sentiment").rows() == clean.rows("sentiment", tickers=["BBB"]).rows()
