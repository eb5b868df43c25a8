"""When a database was receiving nothing, judged from the hours in which any post was written.

An hour is used only once it has ended, so nothing after a cut-off bears on it.
"""

from datetime import datetime

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tickertone.pipeline.mentions import TIME

type Seconds = NDArray[np.int64]

HOUR = 3600
WEEK = 168 * HOUR
STEADY_HOURS = 135
"""A feed is steady if it had posts in this many hours of the last week, which is 80% of them."""
STEADY_OUTAGE = 6 * HOUR
THIN_OUTAGE = 120 * HOUR
"""Thinner feeds are often quiet for a night or a long weekend."""


def outages(hours: pl.Series, now: datetime) -> pl.DataFrame:
    """Return the `start` and `end` of each outage up to `now`, given the hours that had posts."""
    seconds, last = _seconds(hours.unique().sort()), int(now.timestamp())
    start, end, steady = _gaps(seconds[seconds <= last], last)
    long = end - start >= np.where(steady, STEADY_OUTAGE, THIN_OUTAGE)
    return (pl.DataFrame({"start": start[long], "end": end[long]}) * 1_000_000).cast(TIME)


def coverage(
    activity: pl.DataFrame, cutoffs: pl.Series, positions: pl.Series, *, as_stored: bool
) -> pl.DataFrame:
    """Describe the window that ends at the cut-off at each `position`.

    `activity` has each `hour` with posts, in order, and when it was `stored_at`. A window is
    `active` if one of them ended in it, and `interrupted` if a steady feed was out for six of
    its hours in a row.
    """
    hours, stored_at = _seconds(activity["hour"]), activity["stored_at"].to_numpy()
    times, whole_hours = cutoffs.to_numpy(), _seconds(cutoffs) // HOUR * HOUR
    rows = []
    for position in positions:
        start, end = whole_hours[max(position - 1, 0)], whole_hours[position]
        known = hours[stored_at <= times[position]] if as_stored else hours
        before, last = known.searchsorted([start, end])
        gap_start, gap_end, steady = _gaps(known[max(before - STEADY_HOURS, 0) : last], end)
        interrupted = steady & (gap_end - gap_start.clip(min=start) >= STEADY_OUTAGE)
        rows.append((position, bool(last > before), bool(interrupted.any())))
    columns = {"position": positions.dtype, "active": pl.Boolean(), "interrupted": pl.Boolean()}
    return pl.DataFrame(rows, columns, orient="row")


def _gaps(hours: Seconds, until: int) -> tuple[Seconds, Seconds, NDArray[np.bool]]:
    """After each hour, find the gap until the next, and whether the feed had been steady."""
    start = hours + HOUR
    in_last_week = np.arange(1, len(hours) + 1) - hours.searchsorted(start - WEEK)
    return start, np.append(hours, until)[1:], in_last_week >= STEADY_HOURS


def _seconds(times: pl.Series) -> Seconds:
    return times.dt.epoch("s").to_numpy()
