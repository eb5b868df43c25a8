from datetime import UTC, date, datetime

import exchange_calendars
import polars as pl
import pytest

from tickertone.calendars import ROUND_THE_CLOCK, exchange_of, trading_days, trading_hours
from tickertone.calendars.exchanges import EXCHANGES
from tickertone.errors import TickertoneError

# The library changed these days after their closes had become stored keys.
REVISED = {
    "XBKK": {"2026-12-16"},
    "XBOM": {"2026-02-01"},
    "XJSE": {"2022-12-27", "2023-12-15", "2024-05-29", "2026-11-04"},
}


def close(exchange, day):
    return dict(trading_days(exchange).filter(day=day).rows()).get(day)


@pytest.mark.parametrize("exchange", sorted(EXCHANGES))
def test_opens_and_closes_are_the_librarys(exchange):
    """When this fails after an upgrade, run scripts/make_calendars.py."""
    first, last = date(1990 if exchange == "XNYS" else 2022, 1, 1), date(2026, 12, 31)
    calendar = exchange_calendars.get_calendar(exchange, start=str(first), end=str(last))

    ours = trading_hours(exchange).filter(pl.col("day").is_between(first, last))
    theirs = zip(calendar.sessions.date, calendar.closes, calendar.opens, strict=True)

    differences = {str(day) for day, _, _ in set(ours.rows()) ^ set(theirs)}
    assert differences <= REVISED.get(exchange, set())
    assert trading_days(exchange)["closes_at"].is_sorted()


def test_new_york_has_summer_time_half_days_and_holidays():
    assert close("XNYS", date(2024, 1, 3)) == datetime(2024, 1, 3, 21, tzinfo=UTC)
    assert close("XNYS", date(2024, 7, 2)) == datetime(2024, 7, 2, 20, tzinfo=UTC)
    assert close("XNYS", date(2024, 7, 3)) == datetime(2024, 7, 3, 17, tzinfo=UTC)
    assert close("XNYS", date(2024, 7, 4)) is None


def test_a_coins_day_closes_at_the_next_utc_midnight():
    assert close(ROUND_THE_CLOCK, date(2024, 7, 6)) == datetime(2024, 7, 7, tzinfo=UTC)


def test_years_that_the_library_lacks_have_the_regular_week():
    assert close("XSHG", date(2055, 1, 1)) == datetime(2055, 1, 1, 7, tzinfo=UTC)
    assert close("XSHG", date(2055, 1, 2)) is None  # A Saturday.


@pytest.mark.parametrize(
    ("ticker", "exchange"),
    [
        ("T", "XNYS"),
        ("X", "XNYS"),
        ("BF.B", "XNYS"),
        ("LTC", "XNYS"),
        ("4063.T", "XTKS"),
        ("BT-A.L", "XLON"),
        ("RELIANCE.NS", "XBOM"),
        ("LTC-USD", "24/7"),
        ("LTC.X", "24/7"),
        ("DOGE", "24/7"),
    ],
)
def test_the_suffix_names_the_exchange(ticker, exchange):
    assert exchange_of(ticker) == exchange


def test_an_unknown_exchange_is_refused():
    with pytest.raises(TickertoneError, match=r"'NYSE'.*XNYS"):
        trading_days("NYSE")
