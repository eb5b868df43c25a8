"""The forms in which the library's functions take a database, names and days."""

import os
from collections.abc import Collection, Sequence
from datetime import date, datetime
from typing import TypedDict

from msgspec.structs import replace

from tickertone.errors import TickertoneError
from tickertone.settings import Settings, load_settings
from tickertone.settings.reading import ReadingSettings
from tickertone.store import Database
from tickertone.store.companies import load_watchlist

type Source = str | os.PathLike[str] | Settings | None
type Names = str | Sequence[str]
type Day = date | str | None

READING = ReadingSettings.__struct_fields__


class Rows(TypedDict, total=False):
    """The keywords that narrow what a function reads. `scorer` is another name for `scorers`."""

    tickers: Names
    scorers: Names
    scorer: Names
    since: Day
    until: Day


def as_settings(db: Source, allowed: Collection[str] = (), /, **options: object) -> Settings:
    """Load the settings as a command would, with `options` in the role of its flags."""
    if "scorer" in options:
        options["scorers"] = options.pop("scorer")
    if unknown := sorted(options.keys() - set(allowed)):
        raise TickertoneError(f"unknown keyword {unknown[0]}: choose from {', '.join(allowed)}")
    reading = [name for name in options if name in READING]
    flags = {f"reading.{name}" if name in reading else name: options[name] for name in options}
    if not isinstance(db, Settings):
        return load_settings(flags | ({"db": os.fspath(db)} if db else {}))
    if not options:
        return db
    given = load_settings(flags)
    return replace(
        db,
        reading=replace(db.reading, **{name: getattr(given.reading, name) for name in reading}),
        **{name: getattr(given, name) for name in options if name not in reading},
    )


def as_tickers(tickers: Names, settings: Settings, db: Database) -> list[str]:
    """Give the symbols that tickers are stored under. None given means those of the settings."""
    wanted = as_names(tickers) or settings.tickers
    return list(map(load_watchlist(settings, db).latest, wanted)) if wanted else []


def as_names(*values: Names) -> list[str]:
    """Accept `"BA,T"` as well as `["BA", "T"]`."""
    joined = ",".join(each if isinstance(each, str) else ",".join(each) for each in values)
    return [name.strip() for name in joined.split(",") if name.strip()]


def as_day(day: Day) -> date | None:
    if isinstance(day, datetime):
        return day.date()
    try:
        return date.fromisoformat(day) if isinstance(day, str) else day
    except ValueError:
        raise TickertoneError(f"{day!r} is not a date such as 2024-01-31") from None
