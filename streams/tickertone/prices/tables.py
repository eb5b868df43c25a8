"""Read a CSV file of prices, leaving out only what cannot be read."""

import re
from datetime import UTC, date, datetime, time
from functools import lru_cache
from itertools import chain

import polars as pl

from tickertone.prices.bars import INSTANT, Bars
from tickertone.prices.layouts import MONTH_FIRST, NAMES, Layout, find_layout
from tickertone.prices.numbers import parse_numbers
from tickertone.reading.formats.layout import simple
from tickertone.reading.streams import Part
from tickertone.reading.tables import open_table
from tickertone.reading.times import AMBIGUOUS, date_order_of, parse_time
from tickertone.settings.reading import ReadingSettings

UNIX_TIME = re.compile(r"(\d{9,10})(\d{3})?")
SUMMARY = re.compile(r"(?i)(grand )?total|sum|average|mean")
Faults = dict[int, str]  # By row number.


def read_price_table(part: Part, settings: ReadingSettings) -> tuple[list[Bars], Faults]:
    """Raises ValueError for a file that is no table of prices, or whose dates are ambiguous."""
    table = open_table(part, list(chain(*NAMES.values())), settings.encoding)
    width, faults, rows, numbers = len(table.header), {}, [], []
    for number, row in enumerate(table.rows, table.first):
        if isinstance(row, str):
            faults[number] = row
        elif row:
            rows.append([cell.strip() for cell in row])
            numbers.append(number)
    if rows[1:] and 1 < len(rows[-1]) < len(rows[-2]) and rows[-1][-1][-1:].isdigit():
        rows.pop()  # Its last number may have lost digits.
        faults[numbers.pop()] = "the last row is cut short"
    rows = [(row + [""] * width)[:width] for row in rows]
    layout = find_layout(table.header, rows[:2])
    cells = pl.DataFrame(rows, {str(at): pl.String for at in range(width)}, orient="row")
    cells = cells.with_columns(pl.all().replace("", None), row=pl.Series(numbers, dtype=pl.Int64))
    order = settings.date_order or date_order_of(cells[:, layout.day])
    if not order and MONTH_FIRST & set(map(simple, table.header)):
        order = "mdy"
    parsed, unreadable = _parse(cells, layout, order)
    return [
        Bars(heading or symbol, own.select("day", "at", **{f: str(at) for f, at in fields.items()}))
        for (symbol,), own in parsed.partition_by("symbol", as_dict=True).items()
        for heading, fields in layout.fields.items()
    ], faults | unreadable


def _parse(cells: pl.DataFrame, layout: Layout, order: str | None) -> tuple[pl.DataFrame, Faults]:
    """The dated rows, with NaN in a bad cell. A row with no date and no close is a footnote."""
    fields = [(name, str(at)) for each in layout.fields.values() for name, at in each.items()]
    numbers = parse_numbers(cells[[at for _, at in fields]])
    closes = pl.col([at for name, at in fields if name in ("close", "adj_close")])
    priced = numbers.select(pl.any_horizontal(closes.is_not_nan())).to_series()
    faults: Faults = {}
    days: list[tuple[date | None, datetime | None]] = []
    for row, written, has_close in zip(cells["row"], cells[:, layout.day], priced, strict=True):
        try:
            days.append(_day_or_instant(written or "", order))
        except ValueError as error:
            days.append((None, None))
            if has_close and not SUMMARY.match(written or ""):
                if str(error).endswith(AMBIGUOUS):
                    raise
                faults[row] = f"row {row}: {error}"
    dates = pl.DataFrame(days, {"day": pl.Date, "at": INSTANT}, orient="row")
    dated = dates["day"].is_not_null() | dates["at"].is_not_null()
    for column in numbers:
        for row, cell in cells.filter(dated & column.is_nan())["row", column.name].rows():
            faults[row] = f"row {row}: {cell[:40]!r} is not a number"
    symbol = None if layout.symbol is None else cells[:, layout.symbol]
    rows = numbers.hstack(dates).with_columns(symbol=symbol)
    return rows.filter(dated), faults


@lru_cache(2**15)
def _day_or_instant(written: str, order: str | None) -> tuple[date | None, datetime | None]:
    """Midnight stands for its date in any zone. Another zoned time needs the exchange's zone."""
    if unix := UNIX_TIME.fullmatch(written):
        moment, date_only = datetime.fromtimestamp(int(unix[1]), UTC), False
    else:
        moment, date_only = parse_time(written, order)
    if date_only or not moment.tzinfo or moment.time() == time():
        return moment.date(), None
    return None, moment.astimezone(UTC)
