"""The figures that several views work out from buckets or mentions."""

from datetime import UTC, datetime, timedelta

import polars as pl

from tickertone.dashboard.source import FIRST_MOMENT, ONE_DAY, Query
from tickertone.market.decay import HALF_LIFE, HALF_LIVES, decayed_scores
from tickertone.pipeline.buckets import DAY
from tickertone.pipeline.mentions import TIME
from tickertone.store import Transaction
from tickertone.store.dashboard import mention_scores, read_buckets

MEMORY = HALF_LIVES * HALF_LIFE
"""How long a post counts in the decayed score."""


def floor_to(moment: datetime, step: timedelta) -> datetime:
    return moment - (moment - FIRST_MOMENT) % step


def ceil_to(moment: datetime, step: timedelta) -> datetime:
    return moment + (FIRST_MOMENT - moment) % step


def decayed_at(tx: Transaction, tickers: list[str], query: Query, ends: pl.Series) -> pl.DataFrame:
    """Return each `ticker`'s decayed score, as `net`, at each `end`, or now if that is sooner."""
    known_at = pl.col("end").clip(upper_bound=datetime.now(UTC))
    cutoffs = ends.cast(TIME).to_frame("end").with_columns(known_at=known_at)
    times = cutoffs["known_at"].unique().sort()
    symbols = pl.Series("ticker", tickers, pl.String).to_frame()
    counted = pl.date_ranges((times - MEMORY).dt.date(), times.dt.date(), eager=True)
    days = symbols.join(counted.explode().unique().sort().to_frame("day"), how="cross")
    scores = decayed_scores(mention_scores(tx, days, query.scorer, query.channel), times)
    return (
        symbols.join(cutoffs, how="cross")
        .join(scores, ["ticker", "known_at"], "left", maintain_order="left")
        .select("ticker", "end", pl.col("net").fill_null(0))
    )


def date_only_posts(
    tx: Transaction, tickers: list[str], query: Query, since: datetime, until: datetime
) -> int:
    """Count the posts of a period's days that are in no shorter bucket, for lack of a time.

    No `tickers` means all of them.
    """
    if query.resolution == DAY:
        return 0
    days = floor_to(since, ONE_DAY), ceil_to(until, ONE_DAY)
    daily, timed = (
        read_buckets(tx, tickers, query.scorer, query.channel, resolution, *days)["posts"].sum()
        for resolution in (DAY, query.resolution)
    )
    return int(daily - timed)
