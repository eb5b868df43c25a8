import gzip
import json
import zipfile
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
import xlsxwriter

from tests.support.data import DATA
from tests.support.prices import chart, seconds

YAHOO = """Date,Open,High,Low,Close,Adj Close,Volume
2024-03-04,1200.5,1250,1190,1234.5,1230.25,2500000
2024-03-05,1235,1240,1180,1185.75,1181.5,1750000
"""
BOTH = [
    ("2024-03-04", 1200.5, 1250, 1190, 1234.5, 1230.25, 2_500_000),
    ("2024-03-05", 1235, 1240, 1180, 1185.75, 1181.5, 1_750_000),
]
CLOSE_ONLY = [(*row[:5], row[4], row[6]) for row in BOTH]
COLUMNS = "day", "open", "high", "low", "close", "adj_close", "volume"
LAYOUTS = {
    "yahoo": (YAHOO, BOTH),
    "yfinance history": (
        """Date,Open,High,Low,Close,Adj Close,Volume,Dividends,Stock Splits
2024-03-04 00:00:00+09:00,1200.5,1250,1190,1234.5,1230.25,2500000,0,0
2024-03-05 00:00:00+09:00,1235,1240,1180,1185.75,1181.5,1750000.0,0,0""",
        BOTH,
    ),
    "yfinance download": (
        """Price,Close,High,Low,Open,Volume
Ticker,ACME,ACME,ACME,ACME,ACME
Date,,,,,
2024-03-04,1234.5,1250,1190,1200.5,2500000
2024-03-05,1185.75,1240,1180,1235,1750000""",
        CLOSE_ONLY,
    ),
    "alpha vantage": (
        """timestamp,open,high,low,close,adjusted_close,volume,dividend_amount,split_coefficient
2024-03-05,1235,1240,1180,1185.75,1181.5,1750000,0.0000,1.0
2024-03-04,1200.5,1250,1190,1234.5,1230.25,2500000,0.0000,1.0""",
        BOTH,
    ),
    "alpha vantage as JSON": (
        """{"Meta Data": {"2. Symbol": "ACME"}, "Time Series (Daily)": {"2024-03-04": {
"1. open": "1200.5", "2. high": "1250", "3. low": "1190", "4. close": "1234.5",
"5. adjusted close": "1230.25", "6. volume": "2500000"}}}""",
        BOTH[:1],
    ),
    "rows listed beside their symbol": (
        """{"symbol": "ACME", "historical": [{"date": "2024-03-04", "close": 1234.5}]}""",
        [("2024-03-04", None, None, None, 1234.5, 1234.5, None)],
    ),
    "bloomberg": (
        "Dates,Ticker,PX_LAST,PX_VOLUME\n2024-03-04,ACME US Equity,1234.5,2500000",
        [("2024-03-04", None, None, None, 1234.5, 1234.5, 2_500_000)],
    ),
    "nasdaq.com": (
        """Date, Close/Last, Volume, Open, High, Low
03/05/2024, $1185.75, 1750000, $1235, $1240, $1180
03/04/2024, $1234.5, 2500000, $1200.5, $1250, $1190""",
        CLOSE_ONLY,
    ),
    "investing.com": (
        '''\ufeff"Date","Price","Open","High","Low","Vol.","Change %"
"03/05/2024","1,185.75","1,235.00","1,240.00","1,180.00","1.75M","-3.95%"
"03/04/2024","1,234.50","1,200.50","1,250.00","1,190.00","2.50M","0.41%"''',
        CLOSE_ONLY,
    ),
    "stooq bulk": (
        """<TICKER>,<PER>,<DATE>,<TIME>,<OPEN>,<HIGH>,<LOW>,<CLOSE>,<VOL>,<OPENINT>
ACME.US,D,20240304,000000,1200.5,1250,1190,1234.5,2500000,0
ACME.US,D,20240305,000000,1235,1240,1180,1185.75,1750000,0""",
        CLOSE_ONLY,
    ),
    "european spreadsheet": (
        """Acme prices;;;;;;\r\n\r\nDATE;Open;High;Low;Close*;Adj Close**;Volume\r
4 Mar 2024;1.200,5;1.250;1.190;1.234,50 €;1.230,25;2.500.000\r
5 Mar 2024;1.235;1.240;1.180;1.185,75 €;1.181,5;1.750.000\r
Total;;;;2.420,25;;4.250.000\r\n""",
        BOTH,
    ),
}


def save(name, text):
    Path(name).write_bytes(gzip.compress(text.encode()) if ".gz" in name else text.encode())
    return name


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_prices(cli, stored_prices, layout):
    text, expected = LAYOUTS[layout]

    cli("prices", "import", save("ACME.csv", text))

    assert stored_prices("ticker", *COLUMNS) == [("ACME", *row) for row in expected]


@pytest.mark.parametrize(
    ("name", "flags", "ticker"),
    [
        ("BRK-B.csv.gz", [], "BRK.B"),
        ("fb.csv", [], "META"),
        ("history_4063.T.csv", [], "4063.T"),
        ("7203.T.csv", [], "7203.T"),
        ("acme_us_d.csv", [], "ACME"),
        ("ACME (1).CSV", [], "ACME"),
        ("ACME.csv", ["--ticker", "$zorp"], "ZORP"),
    ],
)
def test_the_ticker_comes_from_the_flag_or_the_name(cli, stored_prices, name, flags, ticker):
    cli("prices", "import", save(name, YAHOO), *flags)

    assert stored_prices("ticker") == [(ticker,)] * 2


@pytest.mark.parametrize(
    "text",
    [
        "Date,ACME,LOW\n2024-03-04,10,20\n2024-03-05,11,",
        "date,symbol,close\n2024-03-04,ACME,10\n2024-03-04,low,20\n2024-03-05,ACME,11",
        "Price,Close,Close\nTicker,ACME,LOW\nDate,,\n2024-03-04,10,20\n2024-03-05,11,",
    ],
    ids=["wide", "long", "yfinance"],
)
def test_a_file_may_hold_several_tickers(cli, stored_prices, text):
    cli("prices", "import", save("OTHER.csv", text), "--ticker", "low")
    assert stored_prices("ticker", "close") == [("LOW", 20)]

    cli("prices", "import", "OTHER.csv")
    assert stored_prices("ticker", "close") == [("ACME", 10), ("ACME", 11), ("LOW", 20)]


def test_what_is_missing_is_null_in_either_database(cli, stored_prices, db_url):
    text = "Date,Open,Adj Close,Volume\n2024-03-04,NaN,10,N/A\n2024-03-05,null,null,null\n"

    cli("prices", "import", "-", "--ticker", "ACME", "--db", db_url, stdin=text)

    assert stored_prices(*COLUMNS, db=db_url) == [("2024-03-04", None, None, None, None, 10, None)]


def test_a_bar_is_dated_in_its_exchanges_zone(cli, stored_prices):
    bars = {"2024-03-03 23:00": 10, "2024-03-04 23:00": None}
    save("reply.json", chart("ACME.AX", bars, "Australia/Sydney"))
    save("ZORP.T.csv", "Date,Close\n2024-03-03T15:00:00Z,20")
    save("ZORP.csv", f"timestamp,close\n{seconds('2024-03-04')},30")

    cli("prices", "import", "reply.json", "ZORP.T.csv", "ZORP.csv")

    assert stored_prices("day") == [("2024-03-04",)] * 3


def test_a_day_that_has_not_closed_is_left_out(cli, stored_prices):
    today = datetime.now(UTC).date() + timedelta(days=1)  # Still open, if midnight passes now.
    save("ZORP-USD.csv", f"Date,Close\n{today - timedelta(days=3)},1\n{today},2")
    bars = {"2024-07-02 13:30": 10, "2024-07-03 13:30": 11}
    for symbol, saved in [
        ("NOON", "2024-07-03 16:00"),
        ("SHUT", "2024-07-03 17:00"),
    ]:  # A half day.
        save(f"{symbol}.json", chart(symbol, bars, regularMarketTime=seconds(saved)))

    result = cli("prices", "import", "ZORP-USD.csv", "NOON.json", "SHUT.json")

    expected = [("NOON", 10), ("SHUT", 10), ("SHUT", 11), ("ZORP-USD", 1)]
    assert stored_prices("ticker", "close") == expected
    assert "left out 2024-07-03, which had not closed" in result.stderr


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("A.csv", "", "the file is empty"),
        ("A.csv", "Date,Close\n", "no rows of prices"),
        ("A.csv", "Date,Close\n2024-03-04,null", "no row has a closing price"),
        ("A.csv", "DATE,OPEN,HIGH,LOW\n2024-03-04,1,2,1", "no column named Close"),
        ("A.csv", "Date,Close,Close\n2024-03-04,1,2", "2 columns are named close"),
        ("A.csv", "Date,Close\n03/04/2024,1\n03/05/2024,2", "--date-order"),
        ("A.csv", "Date,Close\n2024-03-04 10:00,1\n2024-03-04 11:00,2", "intraday bars"),
        ("A.csv", "Date,Close\n" + "".join(f"2024-0{m}-01,1\n" for m in "12345"), "daily prices"),
        ("A.csv", "Date,Ticker,Close\n2024-03-04,=SUM(1),1", "is not a ticker"),
        ("prices.csv", YAHOO, "add --ticker"),
        ("A.txt", "404 Not Found: No data", "it begins: 404 Not Found"),
        ("A.txt", "Symbol|Security Name\nACME|Acme Corp.", "a directory of symbols"),
        ("A.json", '{"chart": {"error": {"description": "delisted"}}}', "error: delisted"),
        ("A.json", '{"posts": []}', "no rows of prices"),
        ("A.json", chart("A", {}), "no bars"),
        ("A.json", chart("A", {"2024-03-04": 1}, dataGranularity="1wk"), "interval=1d"),
        ("A.json", chart("A", {"2024-03-04": 1}, "Mars/Olympus"), "impossible zone"),
    ],
)
def test_a_refused_file_names_its_cause_and_stops_no_other(cli, stored_prices, name, text, cause):
    result = cli("prices", "import", save(name, text), save("ZORP.csv", YAHOO), code=1)

    (line,) = result.stderr.splitlines()
    assert line.startswith(f"Error: {name}: ") and cause in line
    assert stored_prices("ticker") == [("ZORP",)] * 2


def test_date_order_settles_an_ambiguous_file(cli, stored_prices):
    cli("prices", "import", save("A.csv", "Date,Close\n03/04/2024,1"), "--date-order", "dmy")

    assert stored_prices("day") == [("2024-04-03",)]


def test_unreadable_rows_are_counted_and_their_neighbours_kept(cli, stored_prices):
    bad = """2024-03-06,1O5,1,1,1,1,1
2024-02-30,1,1,1,1,1,1
2024-03-08,1,1,1,1,234.5,1,1
2024-03-11,1200,1250,1190,12"""

    result = cli("prices", "import", save("ACME.csv", YAHOO + bad), code=1)

    assert "4 row(s) could not be read in full; row 4: '1O5' is not a number" in result.stderr
    assert stored_prices(*COLUMNS) == [*BOTH, ("2024-03-06", None, 1, 1, 1, 1, 1)]


@pytest.mark.real_data
def test_every_real_sample_is_read_in_full_or_refused(cli):
    result = cli("prices", "import", DATA / "prices", "--json", code=1)

    outcomes = json.loads(result.stdout)
    days = {Path(each["origin"]).name.partition(".")[0]: each["days"] for each in outcomes}
    refused = {"nasdaqlisted", "sec_company_tickers", "yahoo_download_error"}
    assert {name for name in days if not days[name]} == refused | {"yahoo_chart_AAPL_no_bars"}
    assert days["yahoo_chart_MUV2"] == 123  # One of its 124 bars is null.
    for file in (DATA / "prices").glob("*.csv.gz"):
        lines = gzip.decompress(file.read_bytes()).splitlines()
        headers = 3 if "multirow" in file.name else 1
        assert days[file.name.partition(".")[0]] == len(lines) - headers


DAYS = ["2024-03-04", "2024-03-05"]
KLINES = [
    [seconds(day) * 10**6, 10, 12, 10, close, 5.5, seconds(day) * 10**6 + 86399999999, *[0] * 5]
    for day, close in zip(DAYS, (11, 12), strict=True)
]
KLINES_CSV = "\n".join(",".join(map(str, row)) for row in KLINES)
COINS = {
    "ETHUSDT-1d-2024-03.csv": KLINES_CSV,
    "ETHUSDT-1d.csv": "open_time,open,high,low,close,volume,close_time,a,b,c,d,e\n" + KLINES_CSV,
    "ETHUSDT.json": json.dumps(KLINES, indent=1),
    "Binance_d.csv": """https://data.example
Unix,Date,Symbol,Close,Volume ETH,Volume USDT
0,2024-03-05 00:00:00,ETH/USDT,12,6,72
0,2024-03-04,ETH/USDT,11,6,66""",
    "eth-usd-max.csv": """snapped_at,price,market_cap,total_volume
2024-03-05 00:00:00 UTC,11,1,6
2024-03-06 00:00:00 UTC,12,1,6
2024-03-06 09:41:07 UTC,13,1,6""",
    "ETH-USD.json": json.dumps(
        {
            "prices": [[seconds(f"2024-03-0{day}") * 1000, day + 6] for day in (5, 6)],
            "total_volumes": [[seconds(f"2024-03-0{day}") * 1000, 6] for day in (5, 6)],
        }
    ),
}


@pytest.mark.parametrize("name", COINS)
def test_coin_exchanges_files(cli, stored_prices, name):
    cli("prices", "import", save(name, COINS[name]))

    found = stored_prices("ticker", "day", "close", "volume")
    assert found == [("ETH-USD", DAYS[0], 11, 6), ("ETH-USD", DAYS[1], 12, 6)]


def test_a_repeated_day_keeps_its_fuller_row(cli, stored_prices):
    text = YAHOO + "2024-03-05,1235,1240,1180,1190,1186,900000\n"

    assert "a repeated day, 2024-03-05" in cli("prices", "import", save("ACME.csv", text)).stderr
    assert stored_prices(*COLUMNS) == BOTH


@pytest.mark.parametrize("name", ["out.csv", "out.jsonl", "out.parquet"])
def test_exported_prices_read_back(cli, stored_prices, name):
    cli("prices", "import", save("ACME.csv", YAHOO), "--db", "first.db")
    cli("export", "prices", "-o", name, "--db", "first.db")

    cli("prices", "import", name)

    assert stored_prices("ticker", *COLUMNS) == [("ACME", *row) for row in BOTH]


def test_each_file_of_an_archive_names_its_own_ticker(cli, stored_prices):
    with zipfile.ZipFile("all.zip", "w") as archive, xlsxwriter.Workbook("ZORP.xlsx") as book:
        archive.writestr("daily/ACME.csv", YAHOO)
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["Date", "Close"])
        sheet.write_row(1, 0, [45355, 0.5])

    cli("prices", "import", "all.zip", "ZORP.xlsx")

    assert stored_prices("ticker", "close") == [("ACME", 1234.5), ("ACME", 1185.75), ("ZORP", 0.5)]
