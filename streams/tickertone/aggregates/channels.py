"""z for a bucket's three series: all its posts, its news, and its social posts."""

from collections.abc import Mapping
from datetime import datetime

import polars as pl

from tickertone.aggregates.buckets import CLOSE, KEY, SCALE, SUMS, by_exchange
from tickertone.aggregates.zscores import Z, z_scores
from tickertone.calendars import trading_days

CHANNEL_SUMS = {
    "news": {name: pl.col(f"news_{name}") for name in SUMS},
    "social": {name: pl.col(name) - pl.col(f"news_{name}") for name in SUMS},
}
ALL_Z = [*Z, *(f"{channel}_{name}" for channel in CHANNEL_SUMS for name in Z)]


def with_z(
    buckets: pl.DataFrame, baseline_days: int, exchanges: Mapping[str, str] = {}
) -> pl.DataFrame:
    """Add the columns of ALL_Z. Close-to-close buckets need their tickers' `exchanges`."""
    is_close, date = pl.col("resolution") == CLOSE, pl.col("bucket").dt.date()
    numbered = [buckets.filter(~is_close).with_columns(day=date.cast(pl.Int32))]
    for exchange, closes in by_exchange(buckets.filter(is_close), exchanges).items():
        day = pl.lit(trading_days(exchange)["day"]).search_sorted(date).cast(pl.Int32)
        numbered.append(closes.with_columns(day=day))
    rows = z_scores(pl.concat(numbered), baseline_days).with_columns(
        volume_z=pl.when(~is_close).then("volume_z")
    )
    for channel, sums in CHANNEL_SUMS.items():
        names = {name: f"{channel}_{name}" for name in Z}
        # A channel that has all of a series' posts has its z too.
        whole = (sums["posts"] == pl.col("posts")).all().over(KEY[:3]) & ~is_close
        rows = rows.with_columns(whole=whole)
        apart = rows.filter(~pl.col("whole"), ~is_close, sums["posts"] > 0)
        rows = rows.with_columns(pl.when("whole").then(z).alias(name) for z, name in names.items())
        if apart.height:
            own = z_scores(apart.select(*KEY, "day", **sums), baseline_days)
            rows = rows.update(own.select(*KEY, *Z).rename(names), on=KEY)
    return rows.drop("whole", "day")


def as_sentiment(buckets: pl.DataFrame, by_channel: bool, now: datetime) -> pl.DataFrame:
    """What the views `sentiment` and `sentiment_by_channel` show of these buckets at `now`."""
    if by_channel:
        buckets = pl.concat(
            buckets.select(
                *KEY,
                "bucket_end",
                channel=pl.lit(channel),
                **sums,
                **{name: f"{channel}_{name}" for name in Z},
            )
            for channel, sums in CHANNEL_SUMS.items()
        )
    may_show = (pl.col("volume_z") >= 0) | (pl.col("bucket_end") <= now)
    return buckets.filter(pl.col("posts") > 0).with_columns(
        mean=pl.col("total").cast(pl.Float64) / (pl.col("posts") * SCALE).cast(pl.Float64),
        volume_z=pl.when(may_show).then("volume_z"),
    )
