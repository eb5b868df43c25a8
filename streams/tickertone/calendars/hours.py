"""An exchange's opens and closes: its regular week, corrected by a table of the days that differ.

`scripts/make_calendars.py` writes the table from the exchange_calendars library, which takes
seconds to import and build a calendar. Past the years it knows, the regular week stands.
"""

from datetime import date
from functools import cache
from pathlib import Path

import polars as pl

from tickertone.calendars.exchanges import find_exchange

FIRST_DAY, LAST_DAY = date(1970, 1, 1), date(2060, 12, 31)
# exchange, day, open, close: in minutes after local midnight, or null for a holiday.
IRREGULAR_DAYS = Path(__file__).with_name("irregular_days.parquet")


@cache
def trading_days(exchange: str) -> pl.DataFrame:
    """Each trading `day` from 1970 to 2060, and the UTC time that it `closes_at`."""
    return local_days(exchange).select("day", closes_at=_utc("close", exchange)).collect()


@cache
def trading_hours(exchange: str) -> pl.DataFrame:
    """The same days, each with the UTC time that it `opens_at` as well."""
    opens = local_days(exchange).select(opens_at=_utc("open", exchange)).collect()
    return trading_days(exchange).hstack(opens)


def regular_days(exchange: str) -> pl.LazyFrame:
    """Each `day` with its `open` and `close`, as if there were no holidays and no half days."""
    hours = find_exchange(exchange)
    return (
        pl.LazyFrame({"day": pl.date_range(FIRST_DAY, LAST_DAY, eager=True)})
        .filter(~pl.col("day").dt.weekday().is_in(hours.weekend))
        .with_columns(open=_minutes(hours.open), close=_minutes(hours.close))
    )


def local_days(exchange: str) -> pl.LazyFrame:
    """Each trading `day` with its `open` and `close`, in minutes after local midnight."""
    irregular = pl.scan_parquet(IRREGULAR_DAYS, glob=False).filter(exchange=exchange)
    return (
        pl.concat([regular_days(exchange), irregular.drop("exchange")])
        .unique("day", keep="last")
        .drop_nulls("close")
        .sort("day")
    )


def _minutes(clock: str) -> pl.Expr:
    hour, minute = map(int, clock.split(":"))
    return pl.lit(60 * hour + minute, pl.Int16)


def _utc(minutes: str, exchange: str) -> pl.Expr:
    local = pl.col("day").cast(pl.Datetime("us")) + pl.duration(minutes=minutes)
    return local.dt.replace_time_zone(find_exchange(exchange).zone).dt.convert_time_zone("UTC")
