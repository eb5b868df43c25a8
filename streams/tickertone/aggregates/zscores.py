"""How unusual a bucket's sentiment and volume are. docs/z.md gives the formulas.

Baselines are exact integer sums, and everything after them is computed row by row. A bucket's z
is therefore the same, bit for bit, however much history is passed along with it.
"""

from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tickertone.aggregates.buckets import CLOSE, DAY, SCALE

type Floats = NDArray[np.float64]
type Integers = NDArray[np.int64]

BASELINE_DAYS = 20
Z = ["post_z", "z", "volume_z"]
SERIES = ["scorer", "resolution", "ticker", "channel", "snapshot"]
WHOLE_DAYS = {DAY, "24h", "1440m", CLOSE}


class Prior(NamedTuple):
    """What a scorer's clipped scores look like on ordinary posts."""

    mean: float
    sd: float
    rho: float
    """The correlation between the scores of two posts about a ticker on one day."""
    intraday_rho: float
    """The same, for two posts in one bucket that is shorter than a day."""


PRIORS = {
    "bing": Prior(0.1, 0.85, 0.02, 0.02),
    "vader": Prior(0.1, 0.35, 0.02, 0.02),
    "tone": Prior(0.05, 0.42, 0.06, 0.25),
}
DEFAULT_PRIOR = Prior(0.0, 0.5, 0.06, 0.25)
"""Every other scorer gives scores between -1 and 1."""
PRIOR_POSTS = 20
PRIOR_PAIRS = 300
TAIL_START = 2

MIN_VOLUME_SD = 0.5
LOG_SCALE = 2**40
DAYS_PER_GROUP = 2**24


def z_scores(buckets: pl.DataFrame, baseline_days: int = BASELINE_DAYS) -> pl.DataFrame:
    """Return non-empty `buckets` with `post_z`, `z` and `volume_z`, sorted by series and time.

    `day` numbers a bucket's day. A bucket's values are final if the buckets of the
    `2 * baseline_days` days before it come with it. `channel` is optional, and so is `snapshot`,
    which tells apart copies of a series as it stood at different times.
    """
    series = [name for name in SERIES if name in buckets.columns]
    rows = buckets.sort(*series, "bucket")
    number = rows.select(pl.struct(series).rle_id()).to_series().cast(pl.Int64).to_numpy()
    post_z, z = _sentiment_z(rows, number, baseline_days)
    volume_z = pl.Series(_volume_z(rows, number, baseline_days), nan_to_null=True)
    return rows.with_columns(post_z=post_z, z=z, volume_z=volume_z)


def prior(scorer: str) -> Prior:
    """Look up a scorer's prior by name. An old version's series, such as `tone@1`, shares it."""
    return PRIORS.get(scorer.partition("@")[0], DEFAULT_PRIOR)


def _sentiment_z(rows: pl.DataFrame, series: Integers, baseline_days: int) -> tuple[Floats, Floats]:
    posts, total = _integers(rows["posts"]), _integers(rows["total"])
    start = _window_start(series, _integers(rows["day"]), baseline_days)
    k = np.arange(rows.height) - start
    N = _sum_before(posts, start)
    sizes = _sum_before(posts * posts, start)
    T = _sum_before(total, start) / SCALE
    Q = _sum_before(_integers(rows["squares"]), start) / SCALE**2
    between = _sum_before(np.rint(total / posts * total).astype(np.int64), start) / SCALE**2

    prior_mean, prior_sd, prior_rho = _priors(rows)
    weight = N + PRIOR_POSTS
    mean = (T + PRIOR_POSTS * prior_mean) / weight
    second_moment = (Q + PRIOR_POSTS * (prior_sd * prior_sd + prior_mean * prior_mean)) / weight
    variance = second_moment - mean * mean

    # The variance within buckets is the share 1 - rho of the whole.
    within = (Q - between) / variance + PRIOR_PAIRS * (1 - prior_rho)
    least_rho = prior_rho / (k * k).clip(1)  # One or two buckets cannot show how buckets differ.
    rho = (1 - within / (N - k + PRIOR_PAIRS)).clip(least_rho, 1)

    bucket_error = rho + (1 - rho) / posts
    baseline_error = (weight + rho * (sizes - N)) / (weight * weight)
    post_z = (total / posts / SCALE - mean) / np.sqrt(variance)
    return post_z, _damp_tails(post_z / np.sqrt(bucket_error + baseline_error), posts)


def _damp_tails(z: Floats, posts: Integers) -> Floats:
    """Keep |z| under 2 + posts² / 2, because the mean of a few scores has heavy tails.

    >>> _damp_tails(np.array([1.5, -3.5, 5.0]), np.array([1, 1, 12])).tolist()
    [1.5, -2.375, 4.88]
    """
    excess = (np.abs(z) - TAIL_START).clip(0)
    damped = np.abs(z).clip(max=TAIL_START) + excess / (1 + 2 * excess / (posts * posts))
    return np.asarray(np.copysign(damped, z))


def _volume_z(rows: pl.DataFrame, series: Integers, baseline_days: int) -> Floats:
    day = _integers(rows["day"])
    # A silent day counts as zero only after a post, and no post reaches past two baselines.
    days = (day - day[_window_start(series, day, 2 * baseline_days)]).clip(max=baseline_days)
    level = np.rint(rows["posts"].cast(pl.Float64).log1p().to_numpy() * LOG_SCALE)

    same_time = series * 1440 + _integers(rows["bucket"].dt.epoch("s")) // 60 % 1440
    order = np.argsort(same_time, kind="stable")
    start = _window_start(same_time[order], day[order], baseline_days)
    sums = np.empty((2, rows.height))
    for found, term in zip(sums, [level, np.rint(level * level / LOG_SCALE)], strict=True):
        found[order] = _sum_before(term[order].astype(np.int64), start) / LOG_SCALE

    mean = sums[0] / days.clip(1)
    variance = (sums[1] - sums[0] * mean) / (days - 1).clip(1)
    volume_z = (level / LOG_SCALE - mean) / np.sqrt(variance.clip(MIN_VOLUME_SD**2))
    result: Floats = np.where(2 * days >= baseline_days, volume_z, np.nan)
    return result


def _window_start(group: Integers, day: Integers, days: int) -> Integers:
    """For rows sorted by group and day, find the group's first row at most `days` before each."""
    position = group * DAYS_PER_GROUP + day
    return np.searchsorted(position, position - days)


def _sum_before(terms: Integers, start: Integers) -> Integers:
    """Sum the terms from `start` up to each row. An overflow of the running sum cancels out."""
    before = terms.cumsum() - terms
    return before - before[start]


def _priors(rows: pl.DataFrame) -> Floats:
    """Give each row its prior mean, standard deviation and correlation."""
    runs = rows.select(pl.struct("scorer", "resolution").rle()).to_series().struct.unnest()
    priors = []
    for scorer, resolution in runs["value"].struct.unnest().iter_rows():
        mean, sd, rho, intraday_rho = prior(scorer)
        priors.append((mean, sd, rho if resolution in WHOLE_DAYS else intraday_rho))
    by_run: Floats = np.reshape(priors, (-1, 3)).T
    return by_run.repeat(runs["len"].to_numpy(), axis=1)


def _integers(column: pl.Series) -> Integers:
    return column.cast(pl.Int64).to_numpy()
