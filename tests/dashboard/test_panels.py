"""Earnings calls and aspects, which are shown only for a ticker that has them."""

from datetime import date
from pathlib import Path

import orjson
from playwright.sync_api import expect

from tests.dashboard.pointing import shown
from tests.support.posts import post
from tickertone.calls.labels import SCORES, TERMS
from tickertone.dashboard.source import Query
from tickertone.dashboard.ticker import lead_lag, ticker

QUESTION = "Great, excellent quarter. Can <b>margins</b> improve?"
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


def store_calls(cli, ticker, years):
    turns = [
        {"speaker": "Ann Analyst", "role": "analyst", "text": QUESTION},
        {"speaker": "Eve Executive", "role": "executive", "text": "Yes, a strong, good gain."},
        {"speaker": "Ann Analyst", "role": "analyst", "text": "Thanks very much."},
        {"speaker": "Eve Executive", "role": "executive", "text": "A bad, weak loss."},
    ]
    files = [Path(f"{year}.json") for year in years]
    for file in files:
        file.write_bytes(orjson.dumps({"ticker": ticker, "day": f"{file.stem}-03-01", "qa": turns}))
    cli("call", *files, "--db", "a.db")


def test_every_call_and_the_aspects_appear_on_their_tickers_page(
    cli, make_pipeline, serve, open_page
):
    feed(make_pipeline, "a.db")
    store_calls(cli, "ACME", range(2019, 2027))
    address = serve("a.db")

    page = open_page(f"{address}#ticker=ACME")

    expect(page.locator("#calls summary")).to_have_count(8)
    call = page.locator("#calls details[open]")
    expect(call).to_contain_text("1 Mar 2024")
    expect(call.locator("p")).to_have_text([QUESTION])
    expect(call.locator("dt")).to_have_text([label for label, _ in SCORES.values()])
    expect(page.locator("#calls")).to_contain_text(TERMS)
    expect(page.locator("#aspects")).to_contain_text("revenue")
    page.goto(f"{address}#ticker=ACME&day=2020-06-01")
    expect(page.locator("#calls summary")).to_have_count(2)
    expect(page.locator("#aspects")).to_have_count(0)
    page.goto(f"{address}#ticker=BOLT")
    expect(page.locator(".posts")).to_contain_text("hello")
    expect(page.locator("#calls, #aspects")).to_have_count(0)


def test_a_call_is_found_in_a_database_without_posts(cli, serve, open_page):
    store_calls(cli, "BA", [2024])

    page = open_page(f"{serve('a.db')}#ticker=boeing")

    expect(page.locator("#calls summary")).to_contain_text("1 Mar 2024")


def test_lead_and_lag_show_both_methods_with_their_values(archive, address, source_of, open_page):
    lags = lead_lag(source_of(archive.url), Query("ACME", "bing"))["lags"]

    page = open_page(f"{address}#ticker=ACME")

    in_order = sorted(lags, key=lambda row: (row["lag"], row["method"]))
    expect(page.locator("#lead-lag td")).to_have_text([shown(row["r"]) for row in in_order])
    assert len(lags) == 22
