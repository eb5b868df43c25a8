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
        ("Microsoft/Nvidia, Pfizer-BioNTech", "BNTX MSFT NVDA PFE"),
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
        ("Our GM retires. GM everyone", ""),
        ("Harrison Ford sues studio", ""),
        ("3M raises guidance", "MMM"),
        ("$3M profit, 1.3M shares, 3M views", ""),
        ("Broker Ups $ZZZ", "ZZZ"),
        ("UPS misses estimates", "UPS"),
        ("An Apple " + "and so on " * 20 + "earnings", ""),
        ("Amazon to shed another warehouse", "AMZN"),
        ("Netflix woos advertisers", "NFLX"),
        ("Mind the Gap! Good News: Post your Best pool pics, five below zero", ""),
        ("New shoes on eBay, new song on Spotify", ""),
    ],
)
def test_a_name_that_is_also_a_word_needs_context(text, expected):
    assert tickers(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Toyota, eBay and Spotify wrestle with new rules", "EBAY SPOT TM"),
        ("Lawmakers take a hard look at Apple", "AAPL"),
        ("Advertisers sour on Facebook", "META"),
        ("The senator said on Twitter that prices are too high", ""),
        ("Twitter, Activision and Credit Suisse are gone", "ATVI CS TWTR"),
        ("Shell mothballs a refinery", "SHEL"),
        ("Unions reach a deal with Delta after long talks", "DAL"),
        ("Delta Force veterans open a gym near the Pearl River Delta", ""),
        ("Gap between rich and poor widens", ""),
        ("Fed On Target To Close The Gap", ""),
        ("Why Target Stock Fell Today", "TGT"),
        ("Nasdaq and Dow close higher, the New York Times reports", ""),
        ("Apple Hospitality buys a hotel", "APLE"),
        ("Sherwin Williams and Coca-Cola Consolidated raise prices", "COKE SHW"),
        ("Axsome wins approval", "AXSM"),
        ("The air police department (APD) buys a drone", ""),
        ("Is it time to own a travel and leisure stock?", ""),
        ("Root announces a buyback", "ROOT"),
        ("Regulators seek the Root of the problem", ""),
        ("US nuclear plants close", ""),
        ("Concert moves to Ford Field", ""),
    ],
)
def test_headlines(text, expected):
    assert tickers(text, channel="news") == expected


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({}, ""),
        ({"forum": "aww"}, ""),
        ({"forum": "wallstreetbets"}, "GME NFLX"),
        ({"source": "stocktwits"}, "GME NFLX"),
        ({"channel": "news"}, "GME"),
    ],
)
def test_the_kind_of_post_is_context(fields, expected):
    assert tickers("I still like GME and netflix", **fields) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("MSFT tops estimates", "MSFT"),
        ("Sold my AMZN puts for GME calls", "AMZN GME"),
        ("SNAP earnings, SPY 400p and BRK.B", "BRK.B SNAP SPY"),
        ("Gartner (IT) and Ford Motor (F)", "F IT"),
        ("Information technology (IT) stocks", ""),
        ("My DD: the CEO says ALL IT stock is a BUY, and AI calls too", ""),
        ("SNAP benefits are cut, I LOVE it", ""),
        ("BUY GME NOW, ALL IN ON NVDA https://example.com/moon", ""),
        ("Volkswagen AG executive quits", ""),
        ("Defence stocks rise <BA.L> (MSFT.O)", "BA.L MSFT"),
        ("Buying SHOP.TO, NVDA.ZZ, AMZN-3 and FOO:MSFT shares", ""),
        ("nvda calls, Nvda calls, @NVDA, example.com/NVDA", ""),
    ],
)
def test_bare_symbols(text, expected):
    assert tickers(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Boeing upgraded by Citigroup", "BA"),
        ("Goldman Sachs downgrades Wells Fargo", "WFC"),
        ("Wells Fargo downgraded to neutral at Goldman Sachs", "WFC"),
        ("JPMorgan raises its Boeing price target", "BA"),
        ("Citigroup price target cut to $60 at UBS", "C"),
        ("Barclays starts Nvidia at Overweight", "NVDA"),
        ("Boeing could double, Morgan Stanley says", "BA"),
        ("Boeing has room to run - BofA", "BA"),
        ("A Morgan Stanley analyst doubts Boeing", "BA"),
        ("Boeing will recover, says Ann Lee of Citi Private Bank", "BA"),
        ("Moody's cuts Boeing's rating", "BA"),
        ("Citigroup raises its profit target", "C"),
        ("Goldman Sachs says it will buy Etsy", "ETSY GS"),
        ("Boeing borrows from JPMorgan", "BA JPM"),
    ],
)
def test_a_bank_that_only_rates_is_not_the_subject(text, expected):
    assert tickers(text, channel="news") == expected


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


def test_the_longest_name_wins():
    watchlist = Watchlist({"A": Company(names=("Acme",)), "B": Company(names=("Acme Tools",))})
    assert tickers("Acme Tools", watchlist) == "B"
    assert watchlist.match(posts("Acme Tools")).tagged.item() == "$B"


def test_every_bundled_name_finds_its_company():
    names = [(name, t) for t, company in BUNDLED.companies.items() for name in company.all_names]
    batch = posts(*(f"{name} shares rise" for name, _ in names), channel="news")
    found = set(BUNDLED.match(batch).mentions.select("row", "ticker").iter_rows())
    assert len(BUNDLED.companies) > 7000
    assert all(canonical(ticker) == ticker for ticker in BUNDLED.companies)
    assert [names[row] for row, _ in found ^ set(enumerate(t for _, t in names))] == []


def test_a_users_name_comes_before_a_bundled_one():
    watchlist = Watchlist({**BUNDLED.companies, "TGT.L": Company(names=("Zscaler",))})
    assert tickers("Zscaler shares rise", watchlist) == "TGT.L"
