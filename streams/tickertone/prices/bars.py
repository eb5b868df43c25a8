"""What every source of prices gives: one ticker's daily bars."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import polars as pl

from tickertone.calendars import time_zone, trading_days
from tickertone.errors import TickertoneError

PRICES = ["open", "high", "low", "close", "adj_close"]
NUMBERS = [*PRICES, "volume", "split"]  # `split` is new shares per old one, on the day of a split.
INSTANT = pl.Datetime("us", "UTC")
FINAL_AFTER = timedelta(minutes=20)  # Closing auctions end, and delayed quotes catch up.
LAST_MINUTE = timedelta(minutes=1)


@dataclass(frozen=True)
class Bars:
    symbol: str | None
    """None when the source does not say."""
    rows: pl.DataFrame
    """A `day`, or else an instant `at` on that day, and any of `NUMBERS`."""
    last_trade: datetime | None = None


def daily_closes(bars: Bars, exchange: str, now: datetime) -> tuple[pl.DataFrame, list[str]]:
    """Return a row for each finished day with a close, in order, and notes on what was left out."""
    zone = time_zone(exchange)
    absent = {name: None for name in ["day", "at", *NUMBERS] if name not in bars.rows.columns}
    local = pl.col("at").cast(INSTANT).dt.convert_time_zone(zone).dt.date()
    number, volume = pl.col(NUMBERS).cast(pl.Float64), pl.col("volume")
    rows = (
        bars.rows.with_columns(**absent)
        .select(pl.coalesce("day", local), pl.when(number.is_finite()).then(number))
        .with_columns(
            pl.col(*PRICES, "split").replace(0, None),  # Sources write 0 for what they lack.
            pl.when(volume >= 0).then(volume).round().cast(pl.Int64, strict=False),
        )
        .filter(pl.coalesce("close", "adj_close").is_not_null())
        .unique(maintain_order=True)
        .sort("day", "volume", maintain_order=True)
    )
    repeated = rows["day"].filter(rows["day"].is_duplicated()).unique(maintain_order=True)
    rows = rows.unique("day", keep="last", maintain_order=True)
    _require_daily(rows, repeated)
    closes = trading_days(exchange)
    unfinished = pl.col("closes_at") + FINAL_AFTER > now
    if bars.last_trade:  # A reply that was saved during a session stays unfinished for ever.
        that_day = pl.col("day") == bars.last_trade.astimezone(ZoneInfo(zone)).date()
        unfinished |= that_day & (pl.col("closes_at") > bars.last_trade + LAST_MINUTE)
    finished = pl.col("day") < closes.filter(unfinished)["day"][0]
    notes = [f"left out {day}, which had not closed" for day in rows.filter(~finished)["day"][:1]]
    if len(repeated):
        days = f"{repeated[0]}" + (f" and {len(repeated) - 1:,} more" if len(repeated) > 1 else "")
        notes.append(f"a repeated day, {days}: kept the row with the most volume, or else the last")
    return rows.filter(finished), notes


def _require_daily(rows: pl.DataFrame, repeated: pl.Series) -> None:
    if rows.is_empty():
        raise TickertoneError("no row has a closing price")
    if len(repeated) > max(1, rows.height / 2):
        raise TickertoneError("most days have several different rows: give one ticker's prices")
    if rows.height >= 5 and rows.select(pl.col("day").diff().median() > timedelta(days=5)).item():
        raise TickertoneError("the rows are a week or more apart: give daily prices")
