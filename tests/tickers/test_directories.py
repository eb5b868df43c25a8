import gzip
import json
from pathlib import Path

import pytest

from tests.support.data import DATA
from tests.support.posts import post, write_dump
from tests.tickers.matching import BUNDLED, tickers
from tickertone.tickers import Watchlist
from tickertone.tickers.directory import Listing, new_companies, read_directory

FILERS = {
    "ZORB": "ZORBLAX CORP /DE/",
    "ZORB-PA": "ZORBLAX CORP /DE/",
    "QW-B": "Quill & Wick Holdings, Inc.",
    "NWZ": "WEATHER CORP",
    "ZZZ": "Z Inc",
    "ELMZ": "Elm Street Bancorp, Inc.",
    "BA": "Someone Else Inc",
}
LISTINGS = [Listing(ticker.replace("-B", ".B"), title) for ticker, title in FILERS.items()]
SEC = json.dumps(
    {
        str(row): {"cik_str": 9_000_000 + max(row, 1), "ticker": ticker, "title": title}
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
        ("Weather Corp", "NWZ"),
        ("Stocks Weather the storm: good weather shares well", ""),
        ("zinc", ""),
        ("Elm Street Bancorp Inc", "ELMZ"),
        ("Someone Else Inc", ""),
    ],
)
def test_legal_names_need_their_ending_or_a_business_word(text, expected):
    assert tickers(text, Watchlist(new_companies(LISTINGS, BUNDLED))) == expected


def test_imported_companies_are_matched_by_later_replays(cli, db_url):
    Path("sec.json.gz").write_bytes(gzip.compress(SEC.encode()))
    post = {"id": "1", "created_at": "2024-03-01T12:00:00Z", "text": "Zorblax Corp is great"}
    Path("posts.jsonl").write_text(json.dumps(post))

    def run(*arguments):
        return json.loads(cli(*arguments, "--db", db_url, "--json").stdout)

    assert run("tickers", "import", "sec.json.gz") == {"listings": 7, "added": 5}
    assert run("tickers", "import", "sec.json.gz")["added"] == 0
    assert run("tickers", "list", "BA")["BA"]["names"] == ["Boeing"]
    assert run("replay", "posts.jsonl")["mentions"] == 1


@pytest.mark.parametrize("listing", [NASDAQ, OTHER_LISTED])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_nasdaq_adds_only_new_common_stock(cli, listing, encoding):
    Path("lists").mkdir()
    Path("lists/listed.txt").write_text(listing, encoding, newline="\r\n")
    assert "Added 1 companies" in cli("tickers", "import", "lists").stdout
    assert "Plonkwell" in cli("tickers", "list", "plnk").stdout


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
    assert listings == [Listing("PLNK", "Plonkwell, Inc."), Listing("FB", "Old Name, Inc.")]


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


@pytest.mark.parametrize(
    "table",
    [
        "Symbol,Security,GICS Sector,CIK\nZORB,Zorblax,Energy,0009000001\nBA,Boeing,Industry,12927",
        "Fund holdings\n\nTicker,Name,Asset Class\nZORB,ZORBLAX INC CLASS A,Equity\nUSD,CASH,Cash",
        '[{"company": "Zorblax plc", "ticker": "NYSE:ZORB"}]',
    ],
)
def test_any_table_of_symbols_and_names_is_imported(cli, table):
    Path("index").write_text(table)
    assert "Added 1 companies" in cli("tickers", "import", "index").stdout
    assert json.loads(cli("tickers", "list", "ZORB", "--json").stdout)["ZORB"]["ambiguous_names"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("mine.txt", "# Planes\nba\n$NA, brk-b\n"),
        ("mine", "BA NA BRK.B"),
        ("mine.csv", "BA\nNA\nBRK.B\n"),
        ("mine.csv", "Name,Symbol\nBoeing Co,BA\nNano Labs,NA\nBerkshire,BRK-B\n"),
        ("mine.txt", "Symbol|Name\nBA|Boeing Co\nNA|Nano Labs\nBRK.B|Berkshire\n"),
    ],
)
def test_the_tickers_flag_takes_a_file(cli, name, content):
    Path(name).write_text(content)
    symbols = ["BA", "NA", "BRK.B", "KO", "F", "CO", "NAME", "PLANES"]
    write_dump(Path("posts.jsonl"), [post(n, f"${each}") for n, each in enumerate(symbols)])
    summary = cli("replay", "posts.jsonl", "--tickers", name, "--tickers", "KO", "--json")
    assert json.loads(summary.stdout)["mentions"] == 4


@pytest.mark.parametrize("name", ["absent.csv", "empty.txt"])
def test_a_tickers_file_that_gives_nothing_is_refused(cli, name):
    Path("empty.txt").write_text("# Nothing yet\n")
    assert name in cli("replay", "posts.jsonl", "--tickers", name, code=1).stderr


@pytest.mark.real_data
@pytest.mark.parametrize("name", ["sec_company_tickers.json.gz", "nasdaqlisted.txt.gz"])
def test_a_real_directory_leaves_everyday_text_alone(name):
    added = new_companies(read_directory(str(DATA / "prices" / name)), BUNDLED)
    watchlist = Watchlist({**BUNDLED.companies, **added})
    assert len(added) > 500
    everyday = "Mind the Gap! Good News: Post your Best pool pics, right on Target, five below zero"
    assert tickers(everyday, watchlist) == ""


def test_names_are_spelt_as_in_posts(tmp_path):
    path = tmp_path / "list.csv"
    path.write_text("Symbol,Name\nZORB,<b>Cafe\u0301 &amp; Co</b>\0\n", encoding="utf-8")
    assert read_directory(str(path)) == [Listing("ZORB", "Caf\xe9 & Co")]
