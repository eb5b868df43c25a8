"""An exchange's closes: its regular week, corrected by a table of the days that differ.

`scripts/make_calendars.py` writes the table from the exchange_calendars library, which takes
seconds to import and build a calendar. Past the years it knows, the regular week stands.
"""

from datetime import date
from functools import cache
from pathlib import Path

import polars as pl

from tickertone.calendars.exchanges import find_exchange

FIRST_DAY, LAST_DAY = date(1970, 1, 1), date(2060, 12, 31)
# exchange, day, minute: the close in minutes after local midnight, or null for a holiday.
IRREGULAR_DAYS = Path(__file__).with_name("irregular_days.parquet")


def regular_days(exchange: str) -> pl.LazyFrame:
    """`day` and `minute`, as if there were no holidays and no half days."""
    hours = find_exchange(exchange)
    hour, minute = map(int, hours.close.split(":"))
    return (
        pl.LazyFrame({"day": pl.date_range(FIRST_DAY, LAST_DAY, eager=True)})
        .filter(~pl.col("day").dt.weekday().is_in(hours.weekend))
        .with_columns(minute=pl.lit(60 * hour + minute, pl.Int16))
    )


@cache
def trading_days(exchange: str) -> pl.DataFrame:
    """Each trading `day` from 1970 to 2060, and the UTC time that it `closes_at`."""
    irregular = pl.scan_parquet(IRREGULAR_DAYS, glob=False).filter(exchange=exchange)
    local = pl.col("day").cast(pl.Datetime("us")) + pl.duration(minutes="minute")
    closes_at = local.dt.replace_time_zone(find_exchange(exchange).zone).dt.convert_time_zone("UTC")
    return (
        pl.concat([regular_days(exchange), irregular.drop("exchange")])
        .unique("day", keep="last")
        .drop_nulls()
        .select("day", closes_at=closes_at)
        .sort("day")
        .collect()
    )
