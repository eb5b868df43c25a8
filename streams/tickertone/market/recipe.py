"""How signals are made: the flags of `tickertone signals`, checked, and the cut-offs they give."""

import re
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import NamedTuple

import polars as pl

from tickertone.calendars import time_zone, trading_hours
from tickertone.calendars.hours import FIRST_DAY
from tickertone.errors import TickertoneError
from tickertone.market.decay import HALF_LIFE
from tickertone.pipeline.mentions import TIME
from tickertone.store.history import moment

DURATION = r"(?P<amount>[0-9]{1,5}(?:\.[0-9]+)?)(?P<unit>[smhd])"
UNITS = {"s": "seconds", "m": "minutes", "h": "hours", "d": "days"}
AT = (
    rf"(?P<anchor>open|close)(?:(?P<sign>[+-]){DURATION})?"
    r"|(?P<hour>[01]?[0-9]|2[0-3]):(?P<minute>[0-5][0-9])"
    r"|now"
)
CHANNELS = ("social", "news")
LONGEST_OFFSET = timedelta(hours=24)
SHORTEST_HALF_LIFE, LONGEST_HALF_LIFE = timedelta(seconds=1), timedelta(days=90)


class Cutoff(NamedTuple):
    anchor: str
    """One of `open`, `close`, `midnight` (on the exchange's clock) and `now`."""
    offset: timedelta = timedelta()


@dataclass(frozen=True)
class Recipe:
    at: Cutoff
    half_life: timedelta
    channel: str | None
    as_of: datetime | None
    as_stored: bool

    @property
    def matches_sentiment_prices(self) -> bool:
        """Whether `posts`, `mean` and `z` are the ones that this relation stores."""
        return self == make_recipe(half_life=self.half_life)

    def check_days(self, since: object, until: object) -> None:
        if self.at.anchor == "now" and (since or until):
            raise TickertoneError("the cut-off now takes no since or until: as-of moves it back")


def make_recipe(
    at: str = "close",
    half_life: timedelta | str = HALF_LIFE,
    channel: str | None = None,
    as_of: date | str | None = None,
    as_stored: bool = False,
) -> Recipe:
    """Check the choices, and read those that are given as text.

    >>> make_recipe("close-15m").at == ("close", timedelta(minutes=-15))
    True
    """
    if channel not in (None, *CHANNELS):
        raise TickertoneError(f"the channel is social or news, not {channel!r}")
    if as_of and as_stored:
        raise TickertoneError("as-of and as-stored exclude each other: give one")
    return Recipe(_cutoff(at), _half_life(half_life), channel, moment(as_of), as_stored)


def correlation_recipe(
    signal: str, at: str, half_life: timedelta | str | None, channel: str | None, as_stored: bool
) -> Recipe:
    """Check the choices of `correlate`, which needs past returns and uses only one column."""
    if half_life is not None and signal != "net":
        raise TickertoneError("a half-life applies only to the signal net")
    recipe = make_recipe(
        at, HALF_LIFE if half_life is None else half_life, channel, None, as_stored
    )
    if recipe.at.anchor == "now":
        raise TickertoneError("no return follows the cut-off now: use open, close or a time")
    return recipe


def cutoff_times(at: Cutoff, exchange: str, now: datetime) -> pl.DataFrame:
    """Return each trading `day` whose cut-off has passed, and that time as `known_at`.

    For `now`, the days are all the 24-hour periods that lead up to it.
    """
    zone = time_zone(exchange)
    if at.anchor == "now":
        days_back = pl.int_range((now.date() - FIRST_DAY).days, -1, -1)
        known_at = pl.lit(now).dt.convert_time_zone("UTC") - pl.duration(days=days_back)
        return pl.select(day=known_at.dt.convert_time_zone(zone).dt.date(), known_at=known_at)
    if at.anchor == "midnight":
        known_at = _on_the_clock(pl.col("day").cast(pl.Datetime("us")) + at.offset, zone)
    else:
        known_at = pl.col(f"{at.anchor}s_at") + at.offset
    days = trading_hours(exchange).select("day", known_at=known_at.cast(TIME))
    return days.filter(pl.col("known_at") <= now)


def _on_the_clock(local: pl.Expr, zone: str) -> pl.Expr:
    """A time that daylight saving repeats is its first, and one that it skips is an hour later."""
    candidates = (
        (local + shift).dt.replace_time_zone(zone, ambiguous="earliest", non_existent="null")
        for shift in (timedelta(), timedelta(hours=1))
    )
    return pl.coalesce(candidates).dt.convert_time_zone("UTC")


def _cutoff(text: str) -> Cutoff:
    found = re.fullmatch(AT, str(text).strip().lower())
    if not found:
        raise TickertoneError(
            f"{text!r} is not a cut-off: use open, close, an offset such as open-5m or "
            "close+1h, a time on the exchange's clock such as 15:45, or now"
        )
    if found["hour"]:
        return Cutoff("midnight", timedelta(hours=int(found["hour"]), minutes=int(found["minute"])))
    offset = _duration(found) if found["sign"] else timedelta()
    if offset >= LONGEST_OFFSET:
        raise TickertoneError(f"the offset in {text!r} must be less than 24 hours")
    return Cutoff(found["anchor"] or "now", -offset if found["sign"] == "-" else offset)


def _half_life(value: timedelta | str) -> timedelta:
    found = re.fullmatch(DURATION, str(value))
    length = _duration(found) if found else value
    if not (isinstance(length, timedelta) and SHORTEST_HALF_LIFE <= length <= LONGEST_HALF_LIFE):
        raise TickertoneError(f"give a half-life from 1s to 90d, such as 90m or 16h, not {value!r}")
    return length


def _duration(found: re.Match[str]) -> timedelta:
    return timedelta(**{UNITS[found["unit"]]: float(found["amount"])})
