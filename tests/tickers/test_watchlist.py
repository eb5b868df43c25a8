import pickle
from datetime import date

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.tickers.matching import BUNDLED, posts, tickers
from tickertone.settings.companies import Company, FormerSymbol
from tickertone.tickers import Watchlist

NAMES = [name for company in BUNDLED.companies.values() for name in company.all_names][::7]
WORDS = ["shares", "earnings", "Big", "iPhone", "(NYSE: BA)", "TSX:SHOP", "http://x.co/", "İ", "ſ"]
WORDS += ["GME", "FB", "calls", "(AA)", "Alcoa", "<BA.L>", "BRK.B", "Coca-Cola", "target shares"]
STYLES = [str, str.lower, str.upper, lambda s: s.replace(" ", ""), lambda s: s.replace("'", "’")]
GAPS = [" ", " ", " ", "", "\n", "#", "@", ".", "’s ", "é", "🚀"]


def texts(*more):
    word = st.sampled_from(NAMES) | st.sampled_from(["Apple", "Target", "AT&T", *WORDS, *more])
    piece = st.builds(
        lambda word, style, gap: style(word) + gap,
        word,
        st.sampled_from(STYLES),
        st.sampled_from(GAPS),
    )
    return st.lists(st.lists(piece, max_size=5).map("".join), min_size=1, max_size=8)


def by_post(matches):
    return [
        (sorted(matches.mentions.filter(row=row)["ticker"]), count, tagged)
        for row, (count, tagged) in enumerate(zip(matches.cashtags, matches.tagged, strict=True))
    ]


@given(texts("$fb", "$BRK-B", "$5"))
def test_a_posts_result_does_not_depend_on_its_neighbours(batch):
    alone = [by_post(BUNDLED.match(posts(text)))[0] for text in batch]
    assert by_post(BUNDLED.match(posts(*batch))) == alone


def test_nor_on_where_a_large_batch_is_cut():
    texts = [f"Boeing {'x' * (row % 50)} Home Depot" for row in range(9000)]
    found = BUNDLED.match(posts(*texts)).mentions
    assert found["ticker"].value_counts().sort("ticker").rows() == [("BA", 9000), ("HD", 9000)]


CONTEXTS = st.sampled_from([{}, {"channel": "news"}, {"forum": "stocks"}, {"day": "2014-01-01"}])
FOLLOWED = ("AAPL", "META", "FB", "BA", "BA.L", "BRK.B", "SHOP.TO", "TGT", "AA", "0700.HK")


@given(texts("$fb", "$BRK-B", "$NYSE:BA", "$700.HK"), CONTEXTS)
def test_may_mention_passes_every_text_with_a_mention(batch, context):
    anything, followed = (BUNDLED.may_mention(pl.Series(batch), only) for only in ((), FOLLOWED))
    for row, ticker, _ in BUNDLED.match(posts(*batch, **context)).mentions.iter_rows():
        assert anything[row]
        assert followed[row] or ticker not in map(BUNDLED.latest, FOLLOWED)


def test_may_mention_rules_out_everyday_text_and_other_companies():
    texts = pl.Series(["all of it is on target, for $5", None, "Boeing", "$fb", "NVDA calls"])
    assert BUNDLED.may_mention(texts).to_list() == [False, False, True, True, True]
    assert BUNDLED.may_mention(texts, ["META"]).to_list() == [False, False, False, True, False]


def test_a_watchlist_survives_pickling():
    for watchlist in BUNDLED, Watchlist(BUNDLED.companies, names=False, version=1):
        batch = posts("Boeing, GME calls, $BA:LN")
        copy = pickle.loads(pickle.dumps(watchlist))
        assert by_post(copy.match(batch)) == by_post(watchlist.match(batch))


def test_text_alone_is_enough():
    assert BUNDLED.match(pl.DataFrame({"text": ["$fb", None]})).tagged.to_list() == ["$META", ""]


def test_an_empty_batch_has_no_matches():
    matches = BUNDLED.match(posts())
    assert (matches.mentions.height, len(matches.cashtags), len(matches.tagged)) == (0, 0, 0)


@pytest.mark.parametrize(("day", "expected"), [("2022-06-08T23:59", "META"), ("2022-06-09", "FB")])
def test_an_old_symbol_matches_by_the_posts_date(day, expected):
    assert tickers("$fb", day=day) == expected
    assert tickers("(NASDAQ: FB)", day=day) == expected
    assert tickers("News", tickers="FB", day=day) == expected


def test_a_symbol_passes_from_one_company_to_the_next():
    watchlist = Watchlist(
        {
            "ONE": Company(former=(FormerSymbol("OLD", date(2010, 1, 1)),)),
            "TWO": Company(former=(FormerSymbol("OLD", date(2020, 1, 1)),), cashtags=("TWOB",)),
            "OLD": Company(names=("Newcomer",)),
        }
    )
    days = ("2009-01-01", "2015-01-01", "2021-01-01")
    assert [tickers("$OLD", watchlist, day=day) for day in days] == ["ONE", "TWO", "OLD"]
    assert tickers("Newcomer $TWOB", watchlist, day="2009-01-01") == "OLD TWO"
    assert [watchlist.latest(each) for each in ("old", "twob")] == ["OLD", "TWO"]


def test_latest_follows_renames():
    assert [BUNDLED.latest(each) for each in ("$fb", "WLP", "brk-b")] == ["META", "ELV", "BRK.B"]


@pytest.mark.parametrize("by", [{"handle": "ACMEnews"}, {"author": "@acmenews"}, {"author": "42"}])
def test_an_account_is_own_only_for_its_company(by):
    watchlist = Watchlist({"ACME": Company(accounts=("@AcmeNews", "42"))})
    batch = pl.concat([posts("$ACME $ZZZ", **by), posts("$ACME", handle="fan"), posts("$ACME")])
    assert watchlist.match(batch).mentions["own"].to_list() == [True, False, False, False]


@pytest.mark.parametrize(
    ("text", "target", "tagged", "tag"),
    [
        ("Boeing beats $ko", "ba", "$BA beats $KO", "BA"),
        ("Acme Motors beats Boeing", "acme motors", "$TARGET beats $BA", "TARGET"),
        ("Apple is great", "Apple", "$AAPL is great", "AAPL"),
        ("Apple is great, apple pie too", "AAPL", "$AAPL is great, apple pie too", "AAPL"),
        ("Low is low", "LOW", "Low is low", "LOW"),
        ("A (B) up", "A (B)", "$TARGET up", "TARGET"),
        ("Boeing \0 up", None, "$BA  up", None),
        (None, " ", "", None),
    ],
)
def test_targets_are_written_as_cashtags(text, target, tagged, tag):
    rows = pl.DataFrame([(text, target)], {"text": pl.String, "target": pl.String}, orient="row")
    assert BUNDLED.tag_targets(rows).rows() == [(text, target, tagged, tag)]
