import json
import pickle
from datetime import UTC, date, datetime, time

import pandas as pd
import polars as pl
import pytest
import xlsxwriter

from tests.reading.samples import WHEN, read, read_whole
from tickertone.errors import TickertoneError
from tickertone.reading import decode, parse_dates, portable, read_chunks, read_table
from tickertone.settings.reading import ReadingSettings

CLEAN = """Date,Tweet,Stock
2024-03-14 14:30:00,"Café’s up, a lot",ACME
2024-03-02 09:00:00,"Two
lines",ZED
"""
ROWS = [
    (WHEN, "Café’s up, a lot", "ACME"),
    (datetime(2024, 3, 2, 9, tzinfo=UTC), "Two\nlines", "ZED"),
]


def separated(separator):
    return CLEAN.replace(",", separator).replace(f"up{separator}", "up,")


VARIANTS = {
    "semicolons": separated(";"),
    "tabs": separated("\t"),
    "spaces after commas": separated(", "),
    "sep line": "sep=|\n" + separated("|"),
    "title rows": "Tweets, by date\nExported today\n\n" + CLEAN,
    "empty rows": CLEAN + ",,\n\n",
    "header again": CLEAN + "Date,Tweet,Stock\n",
    "other names": CLEAN.replace("Date,Tweet,Stock", "Created At (UTC),FULL_TEXT,ticker"),
    "day first": CLEAN.replace("2024-03-14", "14/03/2024").replace("2024-03-02", "02/03/2024"),
    "month first": CLEAN.replace("2024-03-14", "3/14/24").replace("2024-03-02", "3/2/24"),
    "date and time apart": CLEAN.replace("Date", "Date,Time")
    .replace("4 1", "4,1")
    .replace("2 0", "2,0"),
    "ruined ids": "id," + CLEAN.replace("\n2024", "\n5.40E+17,2024"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    **{name: CLEAN.encode(name) for name in ("utf-8-sig", "utf-16", "cp1252")},
}


@pytest.mark.parametrize("name", VARIANTS)
def test_a_csv_as_people_save_it_gives_the_same_posts(saved, name):
    posts = read_whole(saved(VARIANTS[name]))

    assert posts["posted_at", "text", "tickers"].rows() == ROWS
    assert posts["post_id"].n_unique() == 2
    assert posts.drop("source").equals(read_whole(saved(CLEAN)).drop("source"))


@pytest.mark.parametrize("text", ["✅Follow, and tag", "next week⎇⚤⚤", "🔗🔗"])
def test_utf8_is_never_taken_for_a_code_page(saved, text):
    assert read_whole(saved(f'date,text\n2024-03-14,"{text}"'))["text"].item() == text


def test_another_encoding_can_be_named(saved):
    path = saved("date,text\n2024-03-14,株価 up".encode("cp932"))
    assert read_whole(path, encoding="cp932")["text"].item() == "株価 up"


def test_ambiguous_dates_refuse_the_file_until_the_order_is_given(saved):
    path = saved("date,text\n01/01/2024,a\n01/02/2024,b\n")

    posts, _, (problem,) = read(path)

    assert posts.is_empty() and "'01/02/2024'" in problem and "--date-order" in problem
    assert read_whole(path, date_order="dmy")["posted_at"].dt.month().to_list() == [1, 2]


@pytest.mark.parametrize("clock", ["", " 00:00:00"])
def test_a_column_of_dates_or_midnights_takes_the_end_of_each_local_day(saved, clock):
    path = saved(f"date,headline\n2024-03-14{clock},a\n2024-03-15{clock},b\n")

    posts = read_whole(path, timezone="Asia/Tokyo")

    end = datetime(2024, 3, 14, 14, 59, 59, tzinfo=UTC)
    assert posts["posted_at", "date_only", "channel"].row(0) == (end, True, "news")


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("soon,a", "cannot read 'soon'"),
        ("2024-03-14,", "no text"),
        ("2024-03-14,a, b", "3 cells"),
        ('"2024-03-14,open,b', "quote is not closed"),
    ],
)
def test_a_bad_row_is_counted_and_its_neighbours_go_through(saved, row, cause):
    posts, (reject,), _ = read(saved(f'date,text\n2024-03-14,x\n{row}\n2024-03-14,"y" z\n'))
    assert posts["text"].to_list() == ["x", "y z"] and cause in reject


def test_unusual_columns_are_named_in_the_refusal_and_read_by_a_mapping(saved):
    path = saved("Wann;Nachricht\n2024-03-14 14:30;a\n")

    assert "'Wann', 'Nachricht': name one with --text-field" in read(path)[2][0]
    assert "no column 'typo'" in read(path, text_field=("typo",))[2][0]
    posts = read_whole(path, text_field=("nachricht",), time_field=("Wann",))
    assert posts["posted_at", "text"].rows() == [(WHEN, "a")]


@pytest.mark.parametrize("when", [WHEN, WHEN.replace(tzinfo=None), int(WHEN.timestamp())])
def test_parquet(tmp_path, when):
    row = {"id": 2**62 + 1, "created_at": when, "text": "a", "tickers": ["ACME", "ZED"]}
    row |= {"user": {"screen_name": "ann", "followers_count": 12.0}, "photo": b"\xff"}
    pl.DataFrame([row]).write_parquet(tmp_path / "posts")

    posts = read_whole(tmp_path / "posts")

    found = posts["post_id", "posted_at", "tickers", "author", "author_followers"]
    assert found.rows() == [(str(2**62 + 1), WHEN, "ACME,ZED", "ann", 12)]


def test_read_table_and_its_dates(saved):
    table = read_table(saved("Prices\nDay;Close;\n02/03/2024; 5 ;\n;;\n14/03/2024\n"), ["day"])

    assert table.to_dict(as_series=False) == {
        "Day": ["02/03/2024", "14/03/2024"],
        "Close": ["5", None],
        "column 3": [None, None],
    }
    assert parse_dates(table["Day"]).to_list() == [date(2024, 3, 2), date(2024, 3, 14)]
    with pytest.raises(TickertoneError, match="day first or month first"):
        parse_dates(table["Day"].head(1))


def test_one_windows_byte_garbles_nothing_else(saved):
    path = saved("date,text\n2024-03-14,it’s 🚀 ".encode() + b"caf\xe9\n2024-03-14,\x93ok\x94\n")
    assert read_whole(path)["text"].to_list() == ["it’s 🚀 café", "“ok”"]


@pytest.mark.parametrize("separator", ",\t")
@pytest.mark.parametrize("later", ["plain", 'a 5" disk', 'ends in a quote"', '"another'])
def test_a_stray_quote_swallows_no_row(saved, separator, later):
    texts = ["first", '"open', *["filler"] * 3000, later, "last"]
    rows = [f"2024-03-14 14:30{separator}{text}\n" for text in texts]

    assert read_whole(saved(f"date{separator}text\n{''.join(rows)}"))["text"].to_list() == texts


def test_a_quoted_cell_may_hold_lines_with_separators(saved):
    path = saved('date,text\n2024-03-14,"Up, a lot\nat 14:30, they say\n\nmore"\n')
    assert read_whole(path)["text"].item() == "Up, a lot\nat 14:30, they say\n\nmore"


def test_quotes_that_never_close_are_refused_quickly(saved):
    assert "too many quotes" in read(saved("date,text\n" + 'a","\n' * 20_000))[2][0]


@pytest.mark.parametrize("row", [b'soon,"caf\xe9 ""a"""', b"2024-03-14,a\t,b", b'2024-03-14,"cu'])
def test_a_bad_rows_record_holds_its_bytes_and_fails_again_alike(saved, row):
    (chunk,) = read_chunks([saved(b"date,text\n2024-03-14,x\n" + row)], ReadingSettings())

    (reject,) = decode(chunk.lines, ReadingSettings()).rejects
    (again,) = decode([chunk.lines[reject.record]], ReadingSettings()).rejects

    assert chunk.lines[reject.record].endswith(row) and chunk.first + reject.record == 3
    assert again[1:] == reject[1:]


def test_a_tables_rows_give_the_same_posts_as_a_frame_a_pickle_or_published_records(saved):
    text = "Day,Said,Subreddit,By\n"
    text += "14/03/2024,a &amp;lt; <p>b</p> &lt;b&gt;,r/Stocks,ann\n\n02/03/2024,,x,\n"
    given = ReadingSettings("Asia/Tokyo", text_field=("said",), author_field="by", channel="news")
    (chunk,) = read_chunks([saved(text)], given)
    meant = decode(chunk.lines, given)

    assert meant.posts["text", "forum", "source", "channel"].rows() == [
        ("a &lt; b <b>", "stocks", "reddit", "news")
    ]
    for other in (
        decode(pickle.loads(pickle.dumps(chunk)).lines, given),
        decode(chunk.lines[:], given),
        decode(portable(chunk.records(), given), ReadingSettings()),
    ):
        assert other.posts.equals(meant.posts)
        assert [reject[:2] for reject in other.rejects] == [(2, "not_a_post")]


def test_a_partitioned_folder_keeps_its_partition_columns(tmp_path):
    rows = {"date": [WHEN] * 2, "headline": ["a", "b"], "ticker": ["NA", "M&M.NS"]}
    for row in pl.DataFrame(rows).iter_slices(1):
        folder = tmp_path / f"ticker={row['ticker'][0].replace('&', '%26')}"
        folder.mkdir()
        row.drop("ticker").write_parquet(folder / "0.parquet")
    (tmp_path / "_metadata").write_bytes(b"\0")

    assert read_whole(tmp_path)["text", "tickers"].rows() == [("b", "M&M.NS"), ("a", "NA")]


def test_a_workbook_is_read_like_its_csv(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "book.xlsx") as book:
        book.add_worksheet("About").write_row(0, 0, ["Made on a Tuesday"])
        sheet, dated = book.add_worksheet(), book.add_format({"num_format": "dd/mm/yy hh:mm"})
        sheet.write(0, 0, "Headlines of the week")
        sheet.write_row(2, 0, ["Date", "Time", "Headline", "Ticker", "Price"])
        for row, day in enumerate((14, 15), 3):
            sheet.write_row(row, 0, [date(2024, 3, day), time(14, 30)], dated)
            sheet.write_row(row, 2, ["Café’s up", "NA", 1.25e-10])

    posts = read_whole(tmp_path / "book.xlsx")

    assert posts["posted_at", "text", "tickers"].row(0) == (WHEN, "Café’s up", "NA")
    assert read_table(tmp_path / "book.xlsx", ["price"])["Price"].to_list() == ["1.25e-10"] * 2


RECORDS = [{"date": WHEN, "text": "Café\nis up", "tickers": ["ACME", "NA"]}]


@pytest.mark.parametrize(
    "data",
    [
        RECORDS,
        [json.dumps(RECORDS[0], default=str)],
        pl.DataFrame(RECORDS),
        pd.DataFrame(RECORDS),
        pd.DataFrame(RECORDS).set_index("date").rename_axis(None),
    ],
    ids=["dicts", "strings", "polars", "pandas", "pandas index"],
)
def test_data_in_memory(data):
    found = read_whole(data)["posted_at", "text", "tickers"]
    assert found.rows() == [(WHEN, "Café\nis up", "ACME,NA")]


LISTED = [{"symbol": "NA", "name": "Nano", "cik": 7}, {"symbol": "TRUE", "name": "Car", "cik": 8}]


@pytest.mark.parametrize(
    "text",
    [
        json.dumps(LISTED),
        "\n".join(map(json.dumps, LISTED)),
        json.dumps(dict(enumerate(LISTED)), indent=1),
        json.dumps({"data": {"rows": LISTED}}),
        json.dumps({"fields": list(LISTED[0]), "data": [list(row.values()) for row in LISTED]}),
        pd.DataFrame(LISTED).to_json(),
    ],
    ids=["array", "lines", "keyed", "wrapped", "fields", "columns"],
)
def test_read_table_takes_json(saved, text):
    assert read_table(saved(text), ["symbol"]).rows() == [("NA", "Nano", "7"), ("TRUE", "Car", "8")]


@pytest.mark.parametrize("form", ["csv", "jsonl", "parquet"])
def test_exported_mentions_read_back_as_they_were(cli, form):
    posts = [
        {"id": "1", "created_at": "2024-03-14", "text": "@ann $BA is great", "source": "My Desk"},
        {"id": "2", "created_at": str(WHEN), "text": "-5% for $T &amp; co", "author": "+ben"},
        {"id": "3", "created_at": str(WHEN), "text": "$GE &amp;amp; &lt;b&gt;co&lt;/b&gt;"},
    ]
    cli("replay", "-", "--timezone", "America/New_York", stdin="\n".join(map(json.dumps, posts)))
    cli("export", "mentions", "-o", f"out.{form}")

    cli("replay", f"out.{form}", "--db", "again.db")

    names = ["ticker", "posted_at", "date_only", "source", "post_id", "author", "text", "score"]
    first, again = (
        pl.read_ndjson(cli("export", "mentions", "--format", "jsonl", *db).stdout.encode())
        for db in ([], ["--db", "again.db"])
    )
    assert len(first) == 3
    assert again.select(pl.selectors.by_name(names, require_all=False)).equals(
        first.select(pl.selectors.by_name(names, require_all=False))
    )


@pytest.mark.parametrize(("text", "cause"), [("\ra,b\n1,2\n", "2 cells"), ("[\n1\n]", "row 1")])
def test_read_table_refuses_what_is_no_table(saved, text, cause):
    with pytest.raises(TickertoneError, match=cause):
        read_table(saved(text), ["date"])


def test_a_workbook_with_one_far_cell_is_refused(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "far.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["date", "text"])
        sheet.write(100_000, 16_000, "x")

    assert "50,000,000 cells" in read(tmp_path / "far.xlsx")[2][0]
