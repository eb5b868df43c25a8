"""Dated broker ratings, and the recommendation that they give a call."""

from collections.abc import Iterable
from datetime import UTC, datetime, time, timedelta
from statistics import median_high
from typing import NamedTuple

import orjson
import polars as pl

from tickertone.calls.reader import symbol_in_name
from tickertone.calls.recommendations.grades import rank_of
from tickertone.errors import TickertoneError
from tickertone.reading import parse_dates, read_table, read_text
from tickertone.reading.formats.layout import simple

COLUMNS = ["date", "firm", "grade"]
ALIASES = {"symbol": "ticker", "gradedate": "date", "tograde": "grade"}


class Rating(NamedTuple):
    ticker: str
    at: datetime
    firm: str
    grade: str


def read_ratings(file: str, date_order: str | None = None) -> list[Rating]:
    """Read Yahoo's `upgradeDowngradeHistory` reply, or a CSV of ticker, date, firm and grade."""
    text, named = read_text(file), symbol_in_name(file) or ""
    is_json = text.lstrip().startswith("{")
    ratings = _yahoo(text, file, named) if is_json else _table(file, named, date_order)
    if not all(each.ticker for each in ratings):
        raise TickertoneError(f"{file}: no ticker; put it in the file's name, as in ACME.json")
    return ratings


def _yahoo(text: str, file: str, ticker: str) -> list[Rating]:
    try:
        reply = orjson.loads(text)["quoteSummary"]["result"][0]
        return [
            Rating(
                ticker,
                datetime.fromtimestamp(each["epochGradeDate"], UTC),
                str(each["firm"]),
                str(each["toGrade"] or ""),
            )
            for each in reply["upgradeDowngradeHistory"]["history"]
        ]
    except (LookupError, TypeError, ValueError, OverflowError) as error:
        raise TickertoneError(f"{file}: expected Yahoo's upgradeDowngradeHistory reply") from error


def _table(file: str, ticker: str, date_order: str | None) -> list[Rating]:
    """A date counts as its start, so a rating on the day of a call is never taken to follow it."""
    table = read_table(file, ["ticker", *COLUMNS, *ALIASES])
    names = {ALIASES.get(simple(name), simple(name)): name for name in reversed(table.columns)}
    table = pl.DataFrame({name: table[written] for name, written in names.items()})
    if not set(COLUMNS) <= set(table.columns):
        raise TickertoneError(f"{file}: expected the columns ticker, date, firm and grade")
    table = table.drop_nulls(COLUMNS)
    try:
        days = parse_dates(table["date"], date_order)
    except TickertoneError as error:
        raise TickertoneError(f"{file}: {error}") from error
    return [
        Rating(
            row.get("ticker") or ticker,
            datetime.combine(day, time(), UTC),
            row["firm"],
            row["grade"],
        )
        for row, day in zip(table.iter_rows(named=True), days, strict=True)
    ]


def recommendation(ratings: Iterable[Rating], after: datetime, days: int, label: str) -> int | None:
    """The class of the `first` rating in the window, or the `median` of each firm's first.

    A median between two classes goes to the more cautious one.
    """
    until = after + timedelta(days)
    by_firm: dict[str, int] = {}
    for rating in sorted(each for each in ratings if after < each.at <= until):
        if (rank := rank_of(rating.grade)) is not None:
            by_firm.setdefault(rating.firm, rank)
    ranks = list(by_firm.values())
    if not ranks:
        return None
    return ranks[0] if label == "first" else median_high(ranks)
