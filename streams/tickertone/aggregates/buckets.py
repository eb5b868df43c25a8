"""Mentions as integer sums per bucket, which add up to the same whatever the order."""

import re
from collections.abc import Iterable, Mapping
from datetime import timedelta

import polars as pl

from tickertone.calendars import trading_days
from tickertone.errors import TickertoneError
from tickertone.pipeline.mentions import TIME

SCALE = 100_000
"""Scores are summed in units of 1 / SCALE."""
CLIP = 3
DAY = "1d"
CLOSE = "close"
"""The hidden resolution behind `sentiment_prices`. A bucket is named by its trading day."""

KEY = ["ticker", "scorer", "resolution", "bucket"]
SUMS = ["posts", "positive", "negative", "total", "squares"]
ALL_SUMS = [*SUMS, *(f"news_{name}" for name in SUMS)]
"""A bucket sums all its posts, and apart from them its news. The rest is social."""


def minutes(resolution: str) -> int:
    """The length of a bucket.

    >>> minutes("4h")
    240
    """
    written = re.fullmatch(r"([1-9][0-9]{0,3})([mhd])", resolution)
    length = int(written[1]) * {"m": 1, "h": 60, "d": 1440}[written[2]] if written else 0
    if not length or 1440 % length:
        raise TickertoneError(f"resolution {resolution!r} must divide a day, like 5m, 1h or 1d")
    return length


def kept_resolutions(configured: Iterable[str]) -> list[str]:
    """Finest first, and always with the day, from which a ticker's first sighting is read."""
    return sorted({*configured, DAY}, key=lambda each: (minutes(each), each))


def bucket_sums(
    mentions: pl.DataFrame, resolutions: Iterable[str], exchanges: Mapping[str, str] = {}
) -> pl.DataFrame:
    """What `mentions` change in each bucket. A row's `sign` is 1 to add it, -1 to take it back.

    Close-to-close buckets need the tickers' `exchanges`, have no channels, and leave out rows that
    are marked `skip_close`.
    """
    sign, time = pl.col("sign").cast(pl.Int64), pl.col("posted_at")
    units = (pl.col("score").clip(-CLIP, CLIP) * SCALE).round().cast(pl.Int64)
    rows = mentions.drop_nulls("score").select(
        "ticker",
        "scorer",
        "posted_at",
        "date_only",
        pl.col("skip_close") if "skip_close" in mentions else pl.lit(False).alias("skip_close"),
        news=pl.col("channel") == "news",
        posts=sign,
        positive=sign * (pl.col("label") > 0),
        negative=sign * (pl.col("label") < 0),
        total=sign * units,
        squares=sign * units * units,
    )
    placed = [_sessions(part, exchange) for exchange, part in by_exchange(rows, exchanges).items()]
    for resolution in resolutions:
        start = time.dt.truncate(resolution)
        length = timedelta(minutes=minutes(resolution))
        placed.append(
            rows.lazy()
            .filter(pl.lit(length == timedelta(days=1)) | ~pl.col("date_only"))
            .with_columns(resolution=pl.lit(resolution), bucket=start, bucket_end=start + length)
        )
    return (
        pl.concat(placed)
        .group_by(KEY)
        .agg(
            pl.col("bucket_end").first(),
            pl.col(SUMS).sum(),
            (pl.col(SUMS) * pl.col("news")).sum().name.prefix("news_"),
        )
        .filter(pl.any_horizontal(pl.col(ALL_SUMS) != 0))
        .sort(KEY)
        .collect(engine="in-memory")  # Streaming takes longer to start than a batch does.
    )


def by_exchange(rows: pl.DataFrame, exchanges: Mapping[str, str]) -> dict[str, pl.DataFrame]:
    """Split rows by the exchange of their `ticker`."""
    if len(distinct := set(exchanges.values())) <= 1:
        return dict.fromkeys(distinct, rows)
    exchange = pl.col("ticker").replace_strict(exchanges, return_dtype=pl.String)
    parts = rows.with_columns(exchange=exchange).partition_by(
        "exchange", as_dict=True, include_key=False
    )
    return {key[0]: part for key, part in parts.items()}


def _sessions(rows: pl.DataFrame, exchange: str) -> pl.LazyFrame:
    """A post belongs to the first close after it."""
    days = trading_days(exchange)
    position = days["closes_at"].search_sorted(rows["posted_at"], side="right")
    session = days[position.clip(upper_bound=days.height - 1)]
    placed = rows.lazy().with_columns(
        news=False,
        resolution=pl.lit(CLOSE),
        bucket=session["day"].cast(TIME),
        bucket_end=session["closes_at"],
    )
    return placed.filter(~pl.col("skip_close"))
