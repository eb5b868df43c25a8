"""Read a table of prices, leaving out only what cannot be read."""

import re
from datetime import UTC, date, datetime, time, timedelta
from functools import lru_cache

import polars as pl

from tickertone.prices.bars import INSTANT, Bars
from tickertone.prices.layouts import MONTH_FIRST, Layout, find_layout
from tickertone.reading.formats.layout import simple
from tickertone.reading.tables import Table
from tickertone.reading.times import AMBIGUOUS, date_order_of, parse_time

SUMMARY = re.compile(r"(?i)(grand )?total|sum|average|mean")
MISSING = ["null", "nan", "n/a", "na", "#n/a", "none", "nil", "nd", "-", "--", "–", "—", ".", r"\n"]
MULTIPLES = {"K": 1e3, "M": 1e6, "B": 1e9}
# Values that can be read in one way only. 1,234 and 1.234 follow the rest of their file.
DECIMAL_COMMA = r",(\d{1,2}|\d{4,})\D*$|^\D*(0|\d{4,}),|\.\d{3}[.,]"
DECIMAL_POINT = r"\.(\d{1,2}|\d{4,})\D*$|^\D*(0|\d{4,})\.|,\d{3}[.,]"
DECORATION = r"\b(US\$|[A-Z]{3}\b)|[\p{Sc}\s'’]"
Faults = dict[int, str]  # By row number.


def read_price_table(
    table: Table, numbers: list[int], order: str | None
) -> tuple[list[Bars], Faults]:
    """Raises ValueError for a file that is no table of prices, or whose dates are ambiguous."""
    faults = {numbers[at]: f"row {numbers[at]}: {why}" for at, why in (table.faults or {}).items()}
    cells = table.cells.rename({name: str(at) for at, name in enumerate(table.cells.columns)})
    cells = cells.with_columns(row=pl.Series(numbers, dtype=pl.Int64)).filter(~table.blank())
    if table.raw is not None and _is_cut_short(cells.drop("row").tail(2).rows()):
        faults[cells["row"][-1]], cells = "the last row is cut short", cells.head(-1)
    top = [[cell or "" for cell in row[:-1]] for row in cells.head(2).rows()]
    layout = find_layout(table.header, top)
    cells = cells.with_columns(pl.col(pl.String).replace("", None))
    order = order or date_order_of(cells[:, layout.day])
    if not order and MONTH_FIRST & set(map(simple, table.header)):
        order = "mdy"
    parsed, unreadable = _parse(cells, layout, order)
    return [
        Bars(heading or symbol, own.select("day", "at", **{f: str(at) for f, at in fields.items()}))
        for (symbol,), own in parsed.partition_by("symbol", as_dict=True).items()
        for heading, fields in layout.fields.items()
    ], faults | unreadable


def _is_cut_short(last_rows: list[tuple[str | None, ...]]) -> bool:
    """Say whether the last row lacks cells and ends in a number, which may have lost digits."""
    rows = [[cell for cell in row if cell is not None] for row in last_rows]
    return len(rows) == 2 and 1 < len(rows[1]) < len(rows[0]) and rows[1][-1][-1:].isdigit()


def _parse(cells: pl.DataFrame, layout: Layout, order: str | None) -> tuple[pl.DataFrame, Faults]:
    """Keep the dated rows, with NaN in a bad cell. A row with no date or close is a footnote."""
    fields = [(name, str(at)) for each in layout.fields.values() for name, at in each.items()]
    numbers = parse_numbers(cells[[at for _, at in fields]])
    closes = pl.col([at for name, at in fields if name in ("close", "adj_close")])
    priced = numbers.select(pl.any_horizontal(closes.is_not_nan())).to_series()
    faults: Faults = {}
    days: list[tuple[date | None, datetime | None, str | None]] = []
    for row, written, has_close in zip(cells["row"], cells[:, layout.day], priced, strict=True):
        try:
            days.append(_day_or_instant(written or "", order, layout.snapshots))
        except (ValueError, OverflowError) as error:
            days.append((None, None, None))
            if has_close and not SUMMARY.match(written or ""):
                if str(error).endswith(AMBIGUOUS):
                    raise
                faults[row] = f"row {row}: {error}"
    dates = pl.DataFrame(days, {"day": pl.Date, "at": INSTANT, "clock": pl.String}, orient="row")
    dated = dates["day"].is_not_null() | dates["at"].is_not_null()
    for column in numbers:
        for row, cell in cells.filter(dated & column.is_nan())["row", column.name].rows():
            faults[row] = f"row {row}: {cell[:40]!r} is not a number"
    symbol = None if layout.symbol is None else cells[:, layout.symbol]
    clock = "clock" if layout.clock is None else cells[:, layout.clock]
    rows = numbers.hstack(dates).with_columns(symbol=symbol, clock=clock).filter(dated)
    day = pl.coalesce("day", pl.col("at").dt.date())
    times = rows.group_by("symbol", day).agg(pl.col("clock").n_unique())["clock"]
    if (times > 2).any() or (times > 1).sum() > len(times) / 2:
        raise ValueError("these are intraday bars: give daily prices")
    # A snapshot from within a day, as the last one often is, closes nothing.
    return rows.filter(pl.col("clock") == str(time())) if layout.snapshots else rows, faults


@lru_cache(2**15)
def _day_or_instant(
    written: str, order: str | None, snapshot: bool
) -> tuple[date | None, datetime | None, str]:
    """Midnight stands for its date in any zone. Another zoned time needs the exchange's zone."""
    moment, date_only = parse_time(written, order)
    clock = time() if date_only else moment.time()
    if not moment.tzinfo or clock == time():
        return moment.date() - timedelta(snapshot and clock == time()), None, str(clock)
    return None, moment.astimezone(UTC), str(clock)


def parse_numbers(cells: pl.DataFrame) -> pl.DataFrame:
    """Read strings as floats: null for an empty cell, and NaN for one that is no number.

    >>> parse_numbers(pl.DataFrame({"a": ["$1,234.50", "36.91M", "null", "soon"]}))["a"].to_list()
    [1234.5, 36910000.0, None, nan]
    >>> parse_numbers(pl.DataFrame({"a": ["1.234", "12,5 €"]}))["a"].to_list()
    [1234.0, 12.5]
    """
    values = pl.concat(column.alias("value") for column in cells)
    comma = values.str.contains(DECIMAL_COMMA).sum() > values.str.contains(DECIMAL_POINT).sum()
    point, thousands = (",", r"\.") if comma else (r"\.", ",")
    grouped = rf"[1-9]\d{{0,2}}({thousands}\d{{2,3}})*{thousands}\d{{3}}"
    shape = rf"^[+-]?(\d*|{grouped})({point}\d*)?(E[+-]?\d+)?$"

    def number(name: str) -> pl.Expr:
        text = pl.col(name).str.replace_all(DECORATION, "").str.to_uppercase()
        multiple = text.str.tail(1).replace_strict(MULTIPLES, default=1)
        digits = text.str.replace("[KMB]$", "")
        plain = digits.str.replace_all(thousands, "").str.replace(point, ".")
        value = pl.when(digits.str.contains(shape)).then(plain.cast(float, strict=False) * multiple)
        present = ~pl.col(name).str.to_lowercase().is_in(MISSING)
        return pl.when(present).then(value.fill_null(float("nan"))).alias(name)

    return cells.select(map(number, cells.columns))
