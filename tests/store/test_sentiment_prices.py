from datetime import date

import polars as pl
import pytest

from tests.support.posts import post
from tickertone.store.prices import store_prices

PRICES = pl.DataFrame(
    {
        "ticker": "A",
        "day": [date(2024, 7, day) for day in (2, 3, 5, 9)],
        "close": [200.0, 110.0, 99.0, 120.0],
        "adj_close": [100.0, 110.0, 99.0, 120.0],
    }
)
POSTS = [
    post(1, "$A good", "2024-07-03T16:59:59Z"),
    post(2, "$A bad", "2024-07-03T17:00:00Z"),  # A half day's close, before a holiday.
    post(3, "$A weak", "2024-07-04T15:00:00Z"),
    post(4, "$A great", "2024-07-06T15:00:00Z"),
]


@pytest.mark.parametrize("prices_first", [True, False])
def test_posts_roll_forward_and_returns_never_span_a_missing_day(pipeline, prices_first):
    steps = [lambda: store_prices(pipeline.db, PRICES), lambda: pipeline.feed(*POSTS)]
    for step in steps if prices_first else reversed(steps):
        step()

    rows = pipeline.rows("sentiment_prices").with_columns(pl.col("^.*_return$").round(9))
    assert rows.select(
        pl.col("day").dt.day(), "posts", "mean", "close", "day_return", "next_return"
    ).rows() == [
        (2, 0, None, 200, None, 0.1),
        (3, 1, 1, 110, 0.1, -0.1),
        (5, 2, -1, 99, -0.1, None),
        (8, 1, 1, None, None, None),
        (9, 0, None, 120, None, None),
    ]


def test_each_ticker_follows_its_own_exchange(pipeline):
    pipeline.feed(
        post(1, "rally", "2024-07-04T15:00:00Z", tickers=["A", "BTC-USD", "OCDO.L", "ALL.AX"])
    )
    days = pipeline.rows("sentiment_prices").select("ticker", pl.col("day").dt.day())
    assert dict(days.rows()) == {"A": 5, "ALL.AX": 5, "BTC-USD": 4, "OCDO.L": 4}
