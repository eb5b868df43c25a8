import gzip
import json
from pathlib import Path

import pytest

from tests.support.data import DATA
from tests.tickers.matching import BUNDLED, tickers
from tickertone.tickers import Watchlist
from tickertone.tickers.directory import read_directory
from tickertone.tickers.legal_names import new_companies

FILERS = {
    "ZORB": "ZORBLAX CORP /DE/",
    "ZORB-PA": "ZORBLAX CORP /DE/",
    "QW-B": "Quill & Wick Holdings, Inc.",
    "NWZ": "NEWS CORP",
    "ZZ": "Z Inc",
    "BNK": "Bancorp, Inc.",
    "ELM": "Elm Street Bancorp, Inc.",
    "BA": "Someone Else Inc",
}
SEC = json.dumps(
    {
        str(row): {"cik_str": row, "ticker": ticker, "title": title}
        for row, (ticker, title) in enumerate(FILERS.items())
    }
)
NASDAQ = """\
Symbol|Security Name|Market Category|Test Issue|Financial Status|Round Lot Size|ETF|NextShares
PLNK|Plonkwell, Inc. - Class A Common Stock|Q|N|N|100|N|N
PLNKW|Plonkwell, Inc. - Warrant|Q|N|N|100|N|N
FB|Old Name, Inc. - Common Stock|Q|N|N|100|N|N
FUND|Everything ETF|G|N|N|100|Y|N
ZTST|Test Stock|G|Y|N|100|N|N
File Creation Time: 0201202121:33|||||||
"""
OTHER_LISTED = """\
ACT Symbol|Security Name|Exchange|CQS Symbol|ETF|Round Lot Size|Test Issue|NASDAQ Symbol
PLNK$A|Plonkwell, Inc. 6% Preferred Series A|N|PLNKpA|N|100|N|PLNK-A
PLNK|Plonkwell, Inc. Common Stock|N|PLNK|N|100|N|PLNK
"""


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("zorblax corporation", "ZORB"),
        ("Zorblax shares fall", "ZORB"),
        ("My cat Zorblax", ""),
        ("Analysts like Quill and Wick", "QW.B"),
        ("News Corp", "NWZ"),
        ("Stock News: good news shares well", ""),
        ("zinc", ""),
        ("Elm Street Bancorp Inc", "ELM"),
        ("Someone Else Inc", ""),
    ],
)
def test_legal_names_need_their_ending_or_a_business_word(text, expected):
    assert tickers(text, Watchlist(new_companies(FILERS.items(), BUNDLED))) == expected


def test_imported_companies_are_matched_by_later_replays(cli, db_url):
    Path("sec.json.gz").write_bytes(gzip.compress(SEC.encode()))
    post = {"id": "1", "created_at": "2024-03-01T12:00:00Z", "text": "Zorblax Corp is great"}
    Path("posts.jsonl").write_text(json.dumps(post))

    def run(*arguments):
        return json.loads(cli(*arguments, "--db", db_url, "--json").stdout)

    assert run("tickers", "import", "sec.json.gz") == {"listings": 8, "added": 6}
    assert run("tickers", "import", "sec.json.gz")["added"] == 0
    assert run("tickers", "list", "BA")["BA"]["names"] == ["Boeing"]
    assert run("replay", "posts.jsonl")["mentions"] == 1


@pytest.mark.parametrize("listing", [NASDAQ, OTHER_LISTED])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_nasdaq_adds_only_new_common_stock(cli, listing, encoding):
    Path("lists").mkdir()
    Path("lists/listed.txt").write_text(listing, encoding, newline="\r\n")
    assert "Added 1 companies" in cli("tickers", "import", "lists").stdout
    assert "Plonkwell, Inc" in cli("tickers", "list", "plnk").stdout


@pytest.mark.parametrize(
    "saved",
    [
        "Listed today\n\n" + NASDAQ.replace("|", ";"),
        NASDAQ.replace("|", "\t").replace("Security Name", "SECURITY NAME"),
        NASDAQ.replace(" - ", "\xa0–\xa0").replace("|Plonk", "| Plonk"),
    ],
)
def test_a_directory_saved_from_a_spreadsheet_reads_the_same(tmp_path, saved):
    (tmp_path / "listed.csv").write_text(saved, "utf-8")
    listings = read_directory(str(tmp_path / "listed.csv"))
    assert listings == [("PLNK", "Plonkwell, Inc."), ("FB", "Old Name, Inc.")]


@pytest.mark.parametrize("content", ["", "Date,Close\n2024-01-02,1", '{"a": 1}', SEC[:-9]])
def test_another_kind_of_file_is_refused_before_a_database_is_made(cli, content):
    Path("wrong.txt").write_text(content)
    assert "wrong.txt" in cli("tickers", "import", "wrong.txt", code=1).stderr
    assert not Path("tickertone.db").exists()


def test_list_shows_bundled_and_own_companies_with_no_database(cli):
    Path("tickertone.toml").write_text(
        '[companies.ACME]\nnames = ["Acme"]\nformer = [{ symbol = "ACM", until = 2020-01-02 }]'
    )
    shown = cli("tickers", "list", "acm", "FB").stdout
    assert "ACM until 2020-01-02" in shown
    assert "Meta Platforms" in shown
    assert "NOPE" in cli("tickers", "list", "nope", code=1).stderr
    assert not Path("tickertone.db").exists()


@pytest.mark.real_data
@pytest.mark.parametrize("name", ["sec_company_tickers.json.gz", "nasdaqlisted.txt.gz"])
def test_a_real_directory_finds_companies_and_leaves_everyday_text_alone(name):
    added = new_companies(read_directory(str(DATA / "prices" / name)), BUNDLED)
    watchlist = Watchlist({**BUNDLED.companies, **added})
    assert len(added) > 2500
    assert tickers("Zscaler shares jump, says Alphabet Inc", watchlist) == "GOOGL ZS"
    everyday = "Mind the Gap! Good News: Post your Best pool pics, right on Target, five below zero"
    assert tickers(everyday, watchlist) == ""
