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
UNIT, UNIT_TOLERANCE = math.log(100), math.log(1.3)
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
    rows, slips = fix_units(rows, "close")
    notes += slips
    if close_only:
        notes += [
            f"the close jumps on {when}; if that was a split, import adjusted closes"
            for when in rows.filter(follows_on, jump.abs() > SUSPECT_JUMP)["day"][-1:]
        ]
    return rows.drop("split"), notes


def fix_units(rows: pl.DataFrame, *also: str) -> tuple[pl.DataFrame, list[str]]:
    """Bring adjusted closes in pounds among pence, or the like, to the unit that most days have.

    A slip in one of the columns `also` is only named, and only if later days return from it: a
    lasting step in a plain close is a split.
    """
    notes: dict[str, None] = {}
    for name in ("adj_close", *also):
        move = pl.col(name).abs().log().forward_fill().diff()
        step = pl.when((move.abs() - UNIT).abs() < UNIT_TOLERANCE).then(move.sign()).otherwise(0)
        level = rows.select(step.cum_sum()).to_series()
        if not level.abs().sum() or (name in also and level[-1]):
            continue
        off = level - level.mode().sort(descending=True)[0]
        first, *later = rows["day"].filter(off != 0)
        more = f" and {len(later):,} later day(s)" if later else ""
        notes[
            f"a unit slip on {first}{more}: the price is off a hundredfold; returns ignore it"
        ] = None
        if name == "adj_close":
            rows = rows.with_columns(adjusted / 100.0**off)
    return rows, list(notes)


def splice(
    stored: pl.DataFrame, new: pl.DataFrame, *, close_only: bool = False
) -> tuple[pl.DataFrame, list[str]]:
    """Join the days of both, on the scale of whichever reaches later.

    On common days `new` wins, unless it is `close_only` and the stored closes were adjusted.
    """
    common = stored.join(new, on="day", how="semi")
    if close_only and (common["adj_close"] != common["close"]).any():
        if new.height > 1:
            rows, notes = _splice(stored, new)
            kept = f"kept {common.height:,} stored day(s), which have adjusted closes"
            return rows, [kept, *notes]
        new = new.with_columns(adjusted * (common["adj_close"] / common["close"]).fill_null(1))
    rows, notes = _splice(new, stored)
    rows, slips = fix_units(rows)
    return rows, notes + slips


def _change_of_scale(one_day: bool) -> pl.Expr:
    """Give each day the ratio between two scales, from the nearest common day that shows it.

    A common day whose price alone has changed was corrected, and shows nothing.
    """
    other = pl.col("adj_close_other")
    ratio, closes, opens = (
        (pl.col(name) / pl.col(f"{name}_other")).abs().log()
        for name in ("adj_close", "close", "open")
    )

    def alike(one: pl.Expr, another: pl.Expr) -> pl.Expr:
        return ((one - another).abs() <= another.abs() / 10 + ROUNDING).fill_null(False)

    around = ratio.shift().forward_fill(), ratio.shift(-1).backward_fill(), pl.lit(0)
    shared = pl.any_horizontal(alike(ratio, each) for each in around)
    # With no common day beside it, a day is judged by its other prices and by its neighbour.
    alone = ratio.shift().is_null() & ratio.shift(-1).is_null()
    near = pl.coalesce(other.shift(), other.shift(-1))
    fitted = ((other / near).log().abs() < (adjusted / near).log().abs()).fill_null(True)
    large, same_close = ratio.abs() >= SEAM_JUMP, alike(closes, pl.lit(0))
    split = ((large & fitted) | alike(opens, closes)) & (not one_day)
    rescaled = pl.when(same_close).then(~large | fitted).otherwise(split)
    shown = pl.when(shared | (alone & rescaled)).then(ratio)
    dividends = pl.when(~same_close).then(ratio - closes).drop_nulls().first()
    return shown.backward_fill().forward_fill().fill_null(dividends).fill_null(0).exp()


def _splice(winner: pl.DataFrame, other: pl.DataFrame) -> tuple[pl.DataFrame, list[str]]:
    both = winner.join(other, on="day", how="full", coalesce=True, suffix="_other").sort("day")
    first, second = adjusted, pl.col("adj_close_other")
    merged = pl.coalesce(first, second)
    # The other's days are brought to the winner's scale at the nearest common day.
    ratio = _change_of_scale(winner.height == 1)
    scale = pl.when(first.is_null()).then(ratio).fill_null(1)
    # One day alone never rescales the rest.
    scale = scale / (ratio if winner.height == 1 else scale.filter(merged.is_not_null()).last())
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
