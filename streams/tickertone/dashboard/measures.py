"""The figures that several views work out from buckets or mentions."""

from datetime import UTC, datetime, timedelta

import polars as pl

from tickertone.aggregates.buckets import DAY
from tickertone.dashboard.source import FIRST_MOMENT, ONE_DAY, Query
from tickertone.market.decay import HALF_LIFE, HALF_LIVES, decayed_scores
from tickertone.pipeline.mentions import TIME
from tickertone.store import Transaction
from tickertone.store.dashboard import mention_scores

MEMORY = HALF_LIVES * HALF_LIFE
"""How long a post counts in the decayed score."""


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
    daily: pl.DataFrame, shorter: pl.DataFrame, since: datetime, until: datetime
) -> int:
    """Count the posts that are in `daily` buckets but, for lack of a time, in no `shorter` one.

    Only the days that lie wholly within the period can be compared, today among them.
    """
    if until >= datetime.now(UTC):
        until = ceil_to(until, ONE_DAY)
    day = pl.col("bucket").dt.truncate(DAY)
    whole = (day >= since) & (day + ONE_DAY <= until)
    return int(daily.filter(whole)["posts"].sum()) - int(shorter.filter(whole)["posts"].sum())
