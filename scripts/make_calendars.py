"""Rewrite the bundled table of holidays and half days from the exchange_calendars library.

Run `python scripts/make_calendars.py` after upgrading the library or adding an exchange.
"""

from datetime import date

import exchange_calendars
import polars as pl

from tickertone.calendars.closes import FIRST_DAY, IRREGULAR_DAYS, LAST_DAY, regular_days
from tickertone.calendars.exchanges import EXCHANGES, ROUND_THE_CLOCK


def irregular_days(exchange: str) -> pl.DataFrame:
    """The days, among those that the library knows, that differ from the regular week."""
    kind = type(exchange_calendars.get_calendar(exchange))
    first = max(FIRST_DAY, kind.bound_min().date() if kind.bound_min() else date.min)
    last = min(LAST_DAY, kind.bound_max().date() if kind.bound_max() else date.max)
    calendar = kind(start=str(first), end=str(last))
    local = calendar.closes.dt.tz_convert(EXCHANGES[exchange].zone).dt.tz_localize(None)
    minutes = (local - calendar.sessions).dt.total_seconds() // 60
    actual = pl.DataFrame({"day": calendar.sessions.to_numpy(), "minute": minutes.to_numpy()})
    return (
        actual.cast({"day": pl.Date, "minute": pl.Int16})
        .join(regular_days(exchange).collect(), on="day", how="full", coalesce=True)
        .filter(
            pl.col("day").is_between(first, last),
            pl.col("minute").ne_missing(pl.col("minute_right")),
        )
        .select(pl.lit(exchange).alias("exchange"), "day", "minute")
        .sort("day")
    )


if __name__ == "__main__":
    table = pl.concat(irregular_days(code) for code in sorted(EXCHANGES.keys() - {ROUND_THE_CLOCK}))
    table.write_parquet(IRREGULAR_DAYS, compression_level=22, row_group_size=20_000)
    print(f"{table.height:,} irregular days in {IRREGULAR_DAYS.stat().st_size:,} bytes")
