from datetime import date, timedelta
from itertools import pairwise
from pathlib import Path

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tickertone.prices.adjusting import adjust, splice

START = date(2024, 3, 4)
TRUE = [100.0, 102.0, 101.0, 104.0, 99.0, 103.0, 106.0, 105.0]


def returns(prices):
    return [a and b and b / a - 1 for a, b in pairwise(prices)]


def bars(first, last, scale=1.0):
    days = [START + timedelta(day) for day in range(first, last + 1)]
    frame = pl.DataFrame({"day": days, "close": TRUE[first : last + 1]})
    return frame.with_columns(
        open="close", high="close", low="close", volume=1, adj_close=pl.col("close") * scale * 0.99
    )


@pytest.fixture
def load(cli, stored_prices):
    """Import rows for the days from `first` on, and return all of the adjusted closes."""

    def run(header, first, *rows):
        lines = [f"{START + timedelta(day)},{row}" for day, row in enumerate(rows, first)]
        Path("ACME.csv").write_text("\n".join([f"Date,{header}", *lines]))
        run.notes = cli("prices", "import", "ACME.csv").stderr
        return [price for (price,) in stored_prices("adj_close")]

    return run


spans = st.lists(st.integers(0, 7), min_size=2, max_size=2).map(sorted)


@given(st.lists(st.tuples(spans, st.sampled_from([0.1, 0.5, 0.98, 1, 4])), max_size=4), spans)
def test_overlapping_imports_on_any_scales_give_the_true_returns(imports, first):
    stored, (low, high) = bars(*first), first
    for (start, end), scale in imports:
        start, end = min(start, high), max(end, low)
        stored, notes = splice(stored, bars(start, end, scale))
        low, high = min(low, start), max(high, end)

        assert returns(stored["adj_close"]) == pytest.approx(returns(TRUE[low : high + 1]))
        assert not notes


def test_a_later_split_rescales_the_adjusted_closes_and_not_the_closes(load, stored_prices):
    load("Close,Adj Close", 0, "100,100", "104,104")

    assert load("Close,Adj Close", 1, "26,26", "27,27") == [25, 26, 27]
    assert stored_prices("close") == [(100,), (26,), (27,)]


def test_an_older_file_is_brought_to_the_stored_scale(load):
    load("Close", 1, 26, 27)

    assert load("Close", 0, 100, 104) == [25, 26, 27]


def test_files_that_only_touch_are_joined_unless_the_price_jumps(load):
    load("Close", 0, 100, 104)
    assert load("Close", 2, 108) == [100, 104, 108]

    assert load("Close", 3, 27, 28) == [100, 104, None, 27, 28]
    assert "jumps on 2024-03-07" in load.notes
    assert load("Close", 1, 26, 27, 27) == [25, 26, 27, 27, 28]


def test_plain_closes_do_not_displace_adjusted_ones(load):
    load("Close,Adj Close", 0, "100,98", "98,98")

    assert returns(load("Close", 0, 100, 98, 49 * 2.2)) == pytest.approx([0, 0.1])


def test_a_corrected_close_replaces_the_stored_one(load):
    load("Close", 0, 100, 104, 90)

    assert load("Close", 0, 100, 104, 108) == [100, 104, 108]


@pytest.mark.parametrize(
    "closes",
    [(100, 104, 26, 27), (100, 26, 26, 27), (25, 26, 26, 27)],
    ids=["unadjusted", "adjusted from the wrong day", "adjusted"],
)
def test_a_listed_split_is_applied_once(load, closes):
    rows = [f"{close},{split}" for close, split in zip(closes, (0, 0, 4, 0), strict=True)]

    assert load("Close,Stock Splits", 0, *rows) == [25, 26, 26, 27]


def test_a_crash_within_one_file_stays_a_return(load):
    assert load("Close", 0, 100, 40) == [100, 40]
    assert "if that was a split" in load.notes


@pytest.mark.parametrize("header", ["Close", "Adj Close", "Close,Adj Close"])
@pytest.mark.parametrize("slipped", [{0}, {2}, {4}, {1, 2}])
@pytest.mark.parametrize("unit", [0.01, 100])
def test_a_slip_of_unit_is_named_and_gives_no_return(header, slipped, unit):
    rows = bars(0, 4).with_columns(split=pl.lit(None, float), adj_close="close")
    slip = pl.when(pl.int_range(5).is_in(slipped)).then(unit).otherwise(1)
    rows = rows.with_columns(pl.col("close", "adj_close") * slip)
    absent = {"close": None} if header == "Adj Close" else {}

    rows, (note,) = adjust(
        rows.with_columns(pl.lit(None, float).alias(name) for name in absent),
        close_only="Adj" not in header,
    )

    assert rows["adj_close"].to_list() == pytest.approx(TRUE[:5])
    assert f"unit slip on {START + timedelta(min(slipped))}" in note


def test_a_slip_that_comes_in_a_later_import_is_caught(load):
    load("Close", 0, 400, 404, 408)

    assert load("Close", 1, 4.04) == pytest.approx([400, 404, 408])
    assert "unit slip on 2024-03-05" in load.notes


@pytest.mark.parametrize("factor", [1, 0.9])
@pytest.mark.parametrize("wrong", [1.001, 1.05, 3])
@pytest.mark.parametrize(
    ("day", "span"),
    [(0, (0, 0)), (3, (3, 3)), (5, (5, 5)), (3, (3, 5)), (3, (1, 3)), (3, (2, 3)), (5, (5, 7))],
)
def test_correcting_one_day_changes_no_other(day, span, wrong, factor):
    def priced(rows):
        return rows.with_columns(adj_close=pl.col("close") * factor)

    error = pl.when(pl.int_range(6) == day).then(wrong).otherwise(1)
    stored = priced(bars(0, 5).with_columns(pl.col("close") * error))

    rows, _ = splice(stored, priced(bars(*span)))

    assert rows["adj_close"].to_list() == pytest.approx(
        [each * factor for each in TRUE[: len(rows)]]
    )


def test_a_plain_close_corrects_one_adjusted_day(load):
    load("Close,Adj Close", 0, "100,50", "140,70", "102,51")

    assert load("Close", 1, 104) == [50, 52, 51]
