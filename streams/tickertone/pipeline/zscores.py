"""z from bucket sums. Baselines are exact integer sums, so a bucket's z is the same bit for bit
however much history is passed along with it."""

import polars as pl

BASELINE_DAYS = 20
MIN_POSTS, MIN_BUCKETS, MIN_DAYS = 30, 10, 10
MIN_VOLUME_SD = 0.5
LOG_SCALE = 2**40

Z = ["post_z", "z", "volume_z"]
SERIES = ["ticker", "scorer", "resolution"]


def z_scores(buckets: pl.DataFrame) -> pl.DataFrame:
    """Set `post_z`, `z` and `volume_z` on non-empty buckets that come with their baselines.

    `day` numbers a bucket's day, and `first_day` the day on which its ticker was first seen.
    """
    return _volume_z(_sentiment_z(buckets)).select(*dict.fromkeys([*buckets.columns, *Z]))


def _sentiment_z(buckets: pl.DataFrame) -> pl.DataFrame:
    n, total = pl.col("posts").cast(pl.Int128), pl.col("total").cast(pl.Int128)
    summed = _with_baseline(
        buckets,
        SERIES,
        k=pl.repeat(1, pl.len()),
        N=n,
        T=total,
        Q=pl.col("squares"),
        between=total * total // n,
        sizes=n * n,
    )
    k, N, T, Q, between, sizes = map(pl.col, ["k", "N", "T", "Q", "between", "sizes"])
    msb = _ratio(N * between - T * T, N * (k - 1)).clip(lower_bound=0)
    msw = _ratio(Q - between, N - k)
    n0 = _ratio(N * N - sizes, N * (k - 1))
    likeness = ((msb - msw) / (msb + (n0 - 1) * msw)).fill_nan(0).clip(0, 1)
    likeness = pl.when(k < N).then(likeness).otherwise(0)
    spread = N * Q - T * T
    post_z = _ratio(total * N - T * n, n * N) / _ratio(spread, N * (N - 1)).sqrt()
    post_z = pl.when(N >= MIN_POSTS, k >= MIN_BUCKETS, spread > 0).then(post_z)
    posts = pl.col("posts").cast(pl.Float64)
    return summed.with_columns(
        post_z=post_z, z=post_z * (posts / (1 + (posts - 1) * likeness)).sqrt()
    )


def _volume_z(buckets: pl.DataFrame) -> pl.DataFrame:
    level = (pl.col("posts").log1p() * LOG_SCALE).round().cast(pl.Int128)
    summed = _with_baseline(
        buckets.with_columns(time=pl.col("bucket").dt.time()),
        [*SERIES, "time"],
        L=level,
        LL=level * level,
    )
    L, LL = pl.col("L"), pl.col("LL")
    days = (pl.col("day") - pl.col("first_day")).clip(upper_bound=BASELINE_DAYS).cast(pl.Int128)
    sd = _ratio(days * LL - L * L, days * (days - 1)).sqrt()
    volume_z = _ratio(level * days - L, days) / sd.clip(lower_bound=MIN_VOLUME_SD * LOG_SCALE)
    return summed.with_columns(volume_z=pl.when(days >= MIN_DAYS).then(volume_z))


def _with_baseline(buckets: pl.DataFrame, group: list[str], **terms: pl.Expr) -> pl.DataFrame:
    """Sum each term over the earlier buckets of the group, back to BASELINE_DAYS before its day."""
    rows = buckets.sort(*group, "bucket").with_columns(
        term.cast(pl.Int128).alias(name) for name, term in terms.items()
    )
    place = rows.select(pl.struct(group).rle_id().cast(pl.Int64) * 2**32 + pl.col("day"))[:, 0]
    start = place.search_sorted(place - BASELINE_DAYS, side="left")
    before = {name: rows[name].cum_sum() - rows[name] for name in terms}
    return rows.with_columns(sums - sums.gather(start) for sums in before.values())


def _ratio(top: pl.Expr, bottom: pl.Expr) -> pl.Expr:
    # Both sides are columns: Polars divides by a constant differently, in the last bit.
    return top.cast(pl.Float64) / bottom.cast(pl.Float64)
