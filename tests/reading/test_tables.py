from datetime import UTC, date, datetime

import polars as pl
import pytest

from tests.reading.samples import WHEN, read, read_whole
from tickertone.errors import TickertoneError
from tickertone.reading import parse_dates, read_table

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
    assert posts.equals(read_whole(saved(CLEAN)))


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
        ("2024-03-14,", "text is missing"),
        ("2024-03-14,a, b", "3 cells"),
        ('2024-03-14,"open\n2024-03-14,"b"', "quote is not closed in lines 3 to 4"),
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


@pytest.mark.parametrize("time", [WHEN, WHEN.replace(tzinfo=None), int(WHEN.timestamp())])
def test_parquet(tmp_path, time):
    row = {"id": 2**62 + 1, "created_at": time, "text": "a", "tickers": ["ACME", "ZED"]}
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
