"""Earnings calls and aspects, which are shown only for a ticker that has them."""

from datetime import date
from pathlib import Path

import orjson
from playwright.sync_api import expect

from tests.support.posts import post
from tickertone.dashboard.source import Query
from tickertone.dashboard.ticker import ticker

NEWS = [
    post(1, "$ACME revenue soared to a record"),
    post(2, "$ACME revenue beat estimates"),
    post(3, "$ACME profit plunged"),
    post(4, "$ACME dividend was raised", "2024-01-02T15:00:00Z"),
]


def feed(make_pipeline, url):
    """ACME is scored for its aspects, and BOLT is not."""
    make_pipeline(url).feed(post(5, "$BOLT hello"))
    pipeline = make_pipeline(url, scorers=("bing", "aspect"), tickers=("ACME",))
    pipeline.feed(*NEWS)
    return pipeline


def test_aspects_of_the_last_month_are_counted_by_polarity(db_url, make_pipeline, source_of):
    stored = feed(make_pipeline, db_url).rows("aspects", since=date(2024, 3, 1))
    source = source_of(db_url)

    rows = ticker(source, Query("ACME", "bing"))["aspects"]["rows"]

    assert {row["aspect"]: row["total"] for row in rows} == {"ACME": 3, "revenue": 2, "profit": 1}
    for row in rows:
        polarities = stored.filter(aspect=row["aspect"])["polarity"].to_list()
        for side in "positive", "negative":
            assert row[side] == polarities.count(side)
    assert ticker(source, Query("BOLT", "bing"))["aspects"] is None


def test_calls_and_aspects_appear_on_their_tickers_page(cli, make_pipeline, serve, open_page):
    feed(make_pipeline, "a.db")
    question = "Great, excellent quarter. Can <b>margins</b> improve?"
    turns = [
        {"speaker": "Ann Analyst", "role": "analyst", "text": question},
        {"speaker": "Eve Executive", "role": "executive", "text": "Yes, a strong, good gain."},
    ]
    Path("call.json").write_bytes(
        orjson.dumps({"ticker": "ACME", "day": "2024-03-01", "qa": turns})
    )
    cli("call", "call.json", "--db", "a.db")
    address = serve("a.db")

    page = open_page(f"{address}#ticker=ACME")

    expect(page.locator("#calls summary")).to_contain_text("1 Mar 2024")
    expect(page.locator("#calls p")).to_have_text(question)
    expect(page.locator("#aspects")).to_contain_text("revenue")
    page.goto(f"{address}#ticker=BOLT")
    expect(page.locator(".posts")).to_contain_text("hello")
    expect(page.locator("#calls, #aspects")).to_have_count(0)
