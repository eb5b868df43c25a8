"""Keep one ticker's adjusted closes on one scale, so that their ratios are returns.

A source rescales its whole history at each split and dividend. Rows saved before one and rows
saved after it are therefore on different scales, which their common days reveal.
"""

import math

import polars as pl

AS_GIVEN = ["open", "high", "low", "close", "volume"]
NEARBY_DAYS = 7
SEAM_JUMP = math.log(1.2)  # Under a 5-for-4 split, about the smallest there is.
SUSPECT_JUMP = math.log(1.8)
ROUNDING = 1e-6  # Yahoo's prices are 32-bit floats.

adjusted, day = pl.col("adj_close"), pl.col("day")
jump = (adjusted / adjusted.shift()).abs().log()
follows_on = day.diff().dt.total_days() <= NEARBY_DAYS


def adjust(rows: pl.DataFrame, *, close_only: bool) -> tuple[pl.DataFrame, list[str]]:
    """Fill `adj_close` from `close` where a source has none, and apply the splits it lists.

    A listed split is applied only where its jump is still to be seen, within a week of its date:
    most sources have made the adjustment, and Yahoo has made some from the wrong day.
    """
    if close_only:
        rows = rows.with_columns(adj_close="close")
    notes = []
    for when, split in rows.filter(pl.col("split").log().abs() >= SEAM_JUMP)["day", "split"].rows():
        nearby = (day - when).dt.total_days().abs() <= NEARBY_DAYS
        alike = (jump + math.log(split)).abs() < abs(math.log(split)) / 3
        for seen in rows.filter(nearby, alike)["day"][:1]:
            rows = rows.with_columns(adjusted / pl.when(day < seen).then(split).otherwise(1))
            notes.append(f"adjusted for the {split:g}-for-1 split that showed on {seen}")
    if close_only:
        notes += [
            f"the close jumps on {when}; if that was a split, import adjusted closes"
            for when in rows.filter(follows_on, jump.abs() > SUSPECT_JUMP)["day"][-1:]
        ]
    return rows.drop("split"), notes


def splice(
    stored: pl.DataFrame, new: pl.DataFrame, *, close_only: bool = False
) -> tuple[pl.DataFrame, list[str]]:
    """The days of both, on the scale of whichever reaches later.

    On common days `new` wins, unless it is `close_only` and the stored closes were adjusted.
    """
    common = stored.join(new, on="day", how="semi")
    if close_only and (common["adj_close"] != common["close"]).any():
        rows, notes = _splice(stored, new)
        return rows, [f"kept {common.height:,} stored day(s), which have adjusted closes", *notes]
    return _splice(new, stored)


def _splice(winner: pl.DataFrame, other: pl.DataFrame) -> tuple[pl.DataFrame, list[str]]:
    both = winner.join(other, on="day", how="full", coalesce=True, suffix="_other").sort("day")
    first, second = adjusted, pl.col("adj_close_other")
    merged = pl.coalesce(first, second)
    # The other's days are brought to the winner's scale at the nearest common day.
    ratio = (first / second).fill_null(strategy="backward").fill_null(strategy="forward")
    scale = pl.when(first.is_null()).then(ratio).fill_null(1)
    scale = scale / scale.filter(merged.is_not_null()).last()
    scale = pl.when((scale - 1).abs() > ROUNDING).then(scale).otherwise(1)
    # A bar may borrow what it lacks, but not from a bar that closed elsewhere.
    agree = ((pl.col("close") / pl.col("close_other") - 1).abs() < ROUNDING).fill_null(True)
    both = both.select(
        "day",
        *(pl.coalesce(name, pl.when(agree).then(f"{name}_other")) for name in AS_GIVEN),
        adj_close=merged * scale,
        tied=pl.any_horizontal((each + each.shift()).is_not_null() for each in (first, second)),
    )
    # Where the two only touch, nothing tells a split from a crash, so neither becomes a return.
    doubtful = (~pl.col("tied") & follows_on & (jump.abs() >= SEAM_JUMP)).fill_null(False)
    notes = [
        f"the price jumps on {when}, where two sources meet; "
        "that return stays empty until one import covers the week around it"
        for when in both.filter(doubtful)["day"]
    ]
    before_seam = doubtful.shift(-1, fill_value=False)
    return both.with_columns(pl.when(~before_seam).then(adjusted)).drop("tied"), notes
