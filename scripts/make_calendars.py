"""Rewrite the bundled table of holidays, half days and late opens from exchange_calendars.

Run `python scripts/make_calendars.py` after upgrading the library or adding an exchange. Closes
decide stored keys, so those of past days are kept even where the library has since changed.
"""

from datetime import date

import exchange_calendars
import polars as pl

from tickertone.calendars.exchanges import EXCHANGES, ROUND_THE_CLOCK
from tickertone.calendars.hours import FIRST_DAY, IRREGULAR_DAYS, LAST_DAY, local_days, regular_days


def library_days(exchange: str) -> pl.DataFrame:
    """The library's trading days, and the regular week in the years that it does not know."""
    kind = type(exchange_calendars.get_calendar(exchange))
    first = max(FIRST_DAY, kind.bound_min().date() if kind.bound_min() else date.min)
    last = min(LAST_DAY, kind.bound_max().date() if kind.bound_max() else date.max)
    calendar = kind(start=str(first), end=str(last))
    known = {"day": calendar.sessions.to_numpy()}
    for name, times in {"open": calendar.opens, "close": calendar.closes}.items():
        local = times.dt.tz_convert(EXCHANGES[exchange].zone).dt.tz_localize(None)
        known[name] = ((local - calendar.sessions).dt.total_seconds() // 60).to_numpy()
    others = regular_days(exchange).filter(~pl.col("day").is_between(first, last)).collect()
    return pl.concat([pl.DataFrame(known).cast(others.schema), others])


def irregular_days(exchange: str, *, is_new: bool) -> pl.DataFrame:
    """The days that differ from the regular week."""
    library, regular = library_days(exchange), regular_days(exchange).collect()
    is_past = pl.col("day") <= (date.min if is_new else date.today())
    past = local_days(exchange).filter(is_past).drop("open").collect()
    past = past.join(library.drop("close"), on="day", how="left")
    differs = (pl.col(name).ne_missing(pl.col(f"{name}_right")) for name in ("open", "close"))
    return (
        pl.concat([past.fill_null(regular["open"][0]), library.filter(~is_past)], how="diagonal")
        .join(regular, on="day", how="full", coalesce=True)
        .filter(pl.any_horizontal(differs))
        .select(pl.lit(exchange).alias("exchange"), "day", "open", "close")
        .sort("day")
    )


if __name__ == "__main__":
    bundled = set(pl.read_parquet(IRREGULAR_DAYS)["exchange"])
    codes = sorted(EXCHANGES.keys() - {ROUND_THE_CLOCK})
    table = pl.concat(irregular_days(code, is_new=code not in bundled) for code in codes)
    table.write_parquet(IRREGULAR_DAYS, compression_level=22, row_group_size=20_000)
    print(f"{table.height:,} irregular days in {IRREGULAR_DAYS.stat().st_size:,} bytes")
