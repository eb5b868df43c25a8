import pytest

from tests.tickers.matching import BUNDLED, posts, tickers
from tickertone.settings.companies import Company
from tickertone.tickers import Watchlist, canonical


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Boeing's new jet", "BA"),
        ("“BOEING’s” new jet", "BA"),
        ("#Boeing", "BA"),
        ("✈️boeing✈️", "BA"),
        ("#HomeDepot #goldmansachs", "GS HD"),
        ("Microsoft/Nvidia, Pfizer-BioNTech", "MSFT NVDA PFE"),
        ("AT&T is down", "T"),
        ("at&amp;t is down", "T"),
        ("my Amex card", "AXP"),
        ("McDonald’s, mcdonalds", "MCD"),
        ("Johnson and Johnson, coca cola, J.P. Morgan", "JNJ JPM KO"),
        ("Meet me at T-Mobile", "TMUS"),
        ("Boeings, unboeing, Boeingé, éBoeing, boeing_fan, home. Depot", ""),
        ("@Boeing @boeing_news pilot@boeing.com boeing@example.com", ""),
        ("https://example.com/boeing-news?q=pfizer www.boeing.com boeing.com/jobs", ""),
        ("https://example.com/" + "long/" * 40 + "boeing", ""),
        ("Live from MetLife Stadium, with Nikola Tesla", ""),
    ],
)
def test_names(text, expected):
    assert tickers(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("(NYSE: BA)", "BA"),
        ("Acme (Nasdaq: ACME; TSX: ACM) and NYSE:BRK-B", "ACM.TO ACME BRK.B"),
        ("Acme (NYSE American: ACME)", "ACME"),
        ("Acme (AMEX: ACME)", "ACME"),
        ("Amex: Q3 was good", "AXP"),
        ("NASDAQ: UP AGAIN. Nasdaq:4100, NYSE: A good day", ""),
    ],
)
def test_listings(text, expected):
    assert tickers(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("apple pie, right on target, my visa expired", ""),
        ("Apple pie. Right on Target. My Visa expired", ""),
        ("Apple shares rise after earnings", "AAPL"),
        ("apple stock is cheap", "AAPL"),
        ("Apple’s new iPhone", "AAPL"),
        ("Why analysts doubt Apple", "AAPL"),
        ("Apple or $ZZZ?", "AAPL ZZZ"),
        ("Big Apple investors meet", ""),
        ("Target cuts its outlook; shares of Visa fall", "TGT V"),
        ("$ZZZ Price Target Raised, Target: 45", "ZZZ"),
        ("Student Visa Rules Hit Tech Stocks", ""),
        ("Follow us on Facebook for stock tips", ""),
        ("Fires in the Amazon worry investors", ""),
        ("GM says the coach stays. GM everyone", ""),
        ("Harrison Ford sues studio", ""),
        ("3M raises guidance", "MMM"),
        ("$3M profit, 1.3M shares, 3M views", ""),
        ("Broker Ups $ZZZ", "ZZZ"),
        ("UPS misses estimates", "UPS"),
        ("Apple " + "and so on " * 20 + "earnings", ""),
    ],
)
def test_a_name_that_is_also_a_word_needs_context(text, expected):
    assert tickers(text) == expected


def test_tagged_text_has_a_canonical_cashtag_for_every_match():
    batch = posts(
        "Héllo Bank of America, $brk-b's up; apple pie",
        "",
        "Facebook Inc (NASDAQ: FB) $fb $FBP",
        day="2014-01-01",
    )
    assert BUNDLED.match(batch).tagged.to_list() == [
        "Héllo $BAC, $BRK.B's up; apple pie",
        "",
        "$META ($META) $META $FBP",
    ]


@pytest.mark.parametrize(
    "name", ["Acme", "Acme Tools, Inc.", "Nestlé", "Yum! Brands", "トヨタ", "C++"]
)
def test_a_users_name_is_trusted(name):
    watchlist = Watchlist({"$zz-b": Company(names=(name,))})
    for written in (name, name.lower(), name.upper()):
        assert tickers(f"I like {written} a lot", watchlist) == "ZZ.B"


def test_overlapping_names_each_count_and_the_longest_is_tagged():
    watchlist = Watchlist({"A": Company(names=("Acme",)), "B": Company(names=("Acme Tools",))})
    assert tickers("Acme Tools", watchlist) == "A B"
    assert watchlist.match(posts("Acme Tools")).tagged.item() == "$B"


def test_every_bundled_name_finds_its_company():
    assert len(BUNDLED.companies) >= 100
    for ticker, company in BUNDLED.companies.items():
        assert canonical(ticker) == ticker
        names = company.names + company.ambiguous_names + company.common_names
        found = BUNDLED.match(posts(*(f"{name} shares rise" for name in names))).mentions
        assert found["ticker"].to_list() == [ticker] * len(names), names
