from datetime import UTC, datetime, timedelta, timezone

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.reading.samples import OWN, UNIX, WHEN, decoded, line, only_post, read_whole
from tickertone.errors import TickertoneError
from tickertone.reading import portable
from tickertone.reading.times import parse_times
from tickertone.settings import load_settings
from tickertone.settings.reading import ReadingSettings

NEW_YORK = "America/New_York"


def time_of(written, **settings):
    post = only_post(OWN | {"created_at": written}, **settings)
    return post["posted_at"], post["date_only"]


@pytest.mark.parametrize(
    "written",
    [
        *(UNIX, float(UNIX), str(UNIX), UNIX * 1000, UNIX * 10**6, UNIX * 10**9),
        "2024-03-14T15:30:00.000+01:00",
        "2024-03-14 14:30:00 UTC",
        "Thu, 14 Mar 2024 14:30 GMT",
        "Thu Mar 14 2024 16:30:00 GMT+0200",
        "Thu, 14 Mar 2024 10:30:00 EDT",
        " 10:30  AM ET Thu, 14 March 2024",
    ],
)
def test_a_stated_zone_wins_over_the_setting(written):
    assert time_of(written, timezone="Asia/Tokyo") == (WHEN, False)


@pytest.mark.parametrize(
    "written",
    [
        "2024-03-14 14:30",
        "2024/03/14 14:30",
        "20240314T143000",
        "3/14/24 2:30 PM",
        "14.03.2024 14:30",
        "45365.6041666667",
    ],
)
def test_a_time_with_no_zone_is_utc_unless_told_otherwise(written):
    assert time_of(written) == (WHEN, False)
    assert time_of(written, timezone=NEW_YORK) == (WHEN + timedelta(hours=4), False)


@pytest.mark.parametrize("written", ["2024-03-14", "Mar 14 2024", "14-Mar-24", "20240314", "45365"])
def test_a_date_takes_its_last_second(written):
    end = datetime(2024, 3, 14, 23, 59, 59, tzinfo=UTC)
    assert time_of(written) == (end, True)
    assert time_of(written, timezone=NEW_YORK) == (end + timedelta(hours=4), True)


def test_the_hour_that_clocks_repeat_takes_its_later_reading():
    assert time_of("2024-11-03 01:30", timezone=NEW_YORK)[0] == datetime(
        2024, 11, 3, 6, 30, tzinfo=UTC
    )


@pytest.mark.parametrize(("order", "month"), [("dmy", 2), ("mdy", 1)])
def test_the_date_order_settles_day_and_month(order, month):
    assert time_of("01/02/2024", date_order=order)[0].month == month


@pytest.mark.parametrize(
    ("written", "cause"),
    [
        ("01/02/2024", "--date-order"),
        ("01 02 2024", "cannot read"),
        ("March 2024", "cannot read"),
        ("Mar 14", "cannot read"),
        ("3 HOURS AGO", "relative date"),
        ("Yesterday 14:30", "relative date"),
        ("2h", "relative date"),
        ("14:30", "cannot read"),
        ("2024-02-30", "cannot read"),
        ("2024-03-14 14:30 IST", "write an offset"),
        ("0001-01-01T00:00:00Z", "out of range"),
        (0, "cannot read"),
    ],
)
def test_a_time_is_never_guessed(written, cause):
    (reject,) = decoded(OWN | {"created_at": written}).rejects
    assert cause in reject.detail


@given(
    st.datetimes(datetime(1980, 1, 1), datetime(2100, 1, 1)),
    st.integers(-14 * 4, 14 * 4),
    st.sampled_from(["%a %b %d %H:%M:%S %z %Y", "%Y-%m-%dT%H:%M:%S%z", "%d %B %Y %I:%M:%S %p %z"]),
)
def test_times_round_trip(naive, quarters, layout):
    moment = naive.replace(microsecond=0, tzinfo=timezone(timedelta(minutes=15 * quarters)))
    assert time_of(moment.strftime(layout)) == (moment, False)
    assert time_of(moment.timestamp()) == (moment, False)


PIECES = [
    "2024",
    "03",
    "14",
    "99",
    "-",
    "/",
    ":",
    ".",
    " ",
    "T",
    "Z",
    "+",
    "Mar",
    "PM",
    "ET",
    "inf",
    "٣",
]


@settings(max_examples=100)
@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=12).map("".join), max_size=20))
def test_any_string_gets_either_a_time_or_a_fault(values):
    parsed = parse_times(pl.Series(values, dtype=pl.String), ReadingSettings())
    assert (parsed["posted_at"].is_null() == parsed["fault"].is_not_null()).all()


def test_an_unknown_zone_is_refused_with_an_example():
    with pytest.raises(TickertoneError, match=NEW_YORK):
        load_settings({"reading.timezone": "Eastern"})


@pytest.mark.parametrize(
    "columns",
    [
        {"timestamp": "2024-03-14 06:30:00", "created": f"{UNIX}.0"},
        {"created": UNIX + 8 * 3600, "created_utc": UNIX},
        {"date": "2024-03-14T15:30:00", "date_unixtime": UNIX},
        {"date": "2024-03-14T15:30:00", "date_gmt": "2024-03-14T14:30:00"},
        {"created_at": "2024-03-14 09:00", "published": "2024-03-14T10:30:00-04:00"},
        {"created_at": "2024-03-14T14:30:00Z", "timestamp": UNIX + 500, "id": 1},
        {
            "created_at": "2024-03-14 20:00 IST",
            "date": "2024-03-14",
            "time": "20:00",
            "tz": "+0530",
        },
        {"date": "2024-03-14", "time": "20:00:00", "timezone": 530},
        {"datetime": "2024-03-14 10:30", "Time Zone": NEW_YORK},
        {"date": "3/14/2024", "time": "10:30 AM", "timezone": "EDT"},
        {"Date": "2024-03-14", "Time (ET)": "10:30"},
        {"date": "2024-03-14T14:30:00Z", "timezone": "+0100"},
        {"date": "2024-03-14 14:30", "time_zone": "London"},
        {"date": "2024-03-14", "timestamp": "2024-03-14 14:30", "updated": "2024-04-01 09:00"},
        {"created_at": "", "date": "2024-03-14 14:30", "time": "5 min read"},
    ],
    ids=str,
)
def test_of_several_time_columns_the_one_that_fixes_the_moment_wins(columns, saved):
    row = columns | {"body": "a"}
    for posts in (decoded(row).posts, read_whole(saved(pl.DataFrame([row]).write_csv()))):
        assert posts["posted_at", "date_only"].rows() == [(WHEN, False)]


@pytest.mark.parametrize(
    "columns",
    [
        {"date": "2024-03-14 14:30", "timestamp": "2024-03-14 06:30"},
        {"created": UNIX, "published": UNIX + 3600},
        {"date": "2024-03-14", "timestamp": "2024-06-01 06:30"},
    ],
)
def test_columns_that_disagree_are_both_named(columns):
    (reject,) = decoded(columns | {"body": "a"}).rejects
    assert all(repr(name) in reject.detail for name in columns) and "--time-field" in reject.detail

    assert len(decoded(columns | {"body": "a"}, time_field=(next(iter(columns)),)).posts) == 1


@pytest.mark.parametrize(
    "date", ["2024-03-14 ET", "3/14/2024 EDT", "Mar 14 2024 -04:00", f"2024-03-14 {NEW_YORK}"]
)
def test_a_date_ends_in_its_stated_zone(date):
    assert time_of(date) == (datetime(2024, 3, 15, 3, 59, 59, tzinfo=UTC), True)


def test_a_column_of_midnights_in_a_stated_zone_is_dates(saved):
    path = saved("date,text\n2024-03-14 00:00:00-04:00,a\n2024-03-15 00:00:00 UTC,b\n")
    assert read_whole(path)["posted_at"].dt.to_string("%d %T").to_list() == [
        "15 03:59:59",
        "15 23:59:59",
    ]


@pytest.mark.parametrize("zone", ["", "UTC", "-04:00", "+05:45", "-03:30", "+13:00"])
def test_a_date_keeps_its_own_zone_when_it_is_published(zone):
    given = {"timezone": "Asia/Tokyo", "source": "desk"}
    record = OWN | {"created_at": f"2024-03-14 {zone}"}

    sent = portable([line(record)], ReadingSettings(**given))

    assert decoded(*sent).posts.equals(decoded(record, **given).posts)


@pytest.mark.parametrize(
    ("name", "cell"),
    [
        *((name, UNIX) for name in ("epoch_seconds", "unix_ts", "utc", "created_at_epoch")),
        ("epoch_ms", UNIX * 1000),
        *(("gmt_offset", cell) for cell in ("-4", "-4.0", "-400", "-240", "-14400")),
        *(("time_zone", cell) for cell in ("US/Eastern", "Eastern Daylight Time")),
        ("offset", "-04:00"),
        ("zone", NEW_YORK),
    ],
)
def test_a_column_beside_a_local_time_fixes_its_moment(saved, name, cell):
    posts = read_whole(saved(f"text,date,{name}\na,2024-03-14 10:30:00,{cell}\n"))
    assert posts["posted_at"].to_list() == [WHEN]


@pytest.mark.parametrize(("name", "cell"), [("offset", 5), ("zone", "B"), ("posts", UNIX - 9999)])
def test_a_column_that_only_resembles_a_zone_or_time_is_ignored(name, cell):
    assert only_post({"text": "a", "date": "2024-03-14 14:30", name: cell})["posted_at"] == WHEN
