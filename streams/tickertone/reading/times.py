"""Read times as people and programs write them, and refuse those that could mean two things."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta, tzinfo
from functools import cache, lru_cache
from zoneinfo import ZoneInfo, available_timezones

import polars as pl

from tickertone.settings.reading import ReadingSettings

TIME = pl.Datetime("us", "UTC")
TIME_SCHEMA = pl.Schema({"posted_at": TIME, "date_only": pl.Boolean(), "fault": pl.String()})
EARLIEST, LATEST = datetime(1970, 1, 2, tzinfo=UTC), datetime(2200, 1, 1, tzinfo=UTC)
MACHINE_FORMATS = ["%a %b %d %H:%M:%S %z %Y", "%Y-%m-%dT%H:%M:%S%.f%#z", "%Y-%m-%d %H:%M:%S%.f%#z"]
UNIX_TIME = r"^(\d{9,10}(\.\d+)?|(\d{13}|\d{16}|\d{19})(\.0)?)$"
UNIX_SECONDS = re.compile(r"(?!(?:19|20)\d{10}$)(\d{9,10})(\d{3}|\d{6}|\d{9})?(\.\d+)?")
NUMERIC_DATE = re.compile(r"(?<![\d:./-])(\d\d?)([./-]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?![\d:])")
ISO_TIME = re.compile(r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d(\.\d+)?)?( ?[+-]\d\d:?\d\d|Z)?)?")
# Without one of these, dateutil would guess which number is the day.
YEAR_OR_MONTH = re.compile(
    r"(?i)^(19|20|21)\d\d(\D|\d{4})|\d{4}-\d\d-|ja|fe|ma|ap|ju|au|se|oc|no|de"
)
SPREADSHEET_DAY = re.compile(r"[3-6]\d{4}([.,]\d+)?")
RELATIVE = re.compile(r"(?i)\b(ago|yesterday|today|now|last)\b|^\d+ ?([smhdwy]|min|hr|hour|day)s?$")
NAMED_ZONE = re.compile(r" ((?:US|[A-Z][a-z]\w*)(?:/[\w+-]+)+)$", re.ASCII)
PLAIN_FORMATS = ["%Y-%m-%d %H:%M:%S%.f", "%Y-%m-%dT%H:%M:%S%.f", "%Y-%m-%d %H:%M"]
AMBIGUOUS = "could be day first or month first: give --date-order dmy or mdy"
US_ZONES = {"E": "New_York", "C": "Chicago", "M": "Denver", "P": "Los_Angeles"}
# Abbreviations with one meaning in financial news. IST, for one, has three.
HOURS_EAST = {"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8}
HOURS_EAST |= {"PDT": -7, "UT": 0, "BST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "HKT": 8}
HOURS_EAST |= {"SGT": 8, "JST": 9, "KST": 9, "AEST": 10, "AEDT": 11}
ZONES = "|".join([*HOURS_EAST, "UTC", "GMT", "[ECMP]T"])
DATE_AND_ZONE = re.compile(
    rf"((?!\d{{8}}T)[^:]*\d) ?({ZONES}|[+-]\d\d:\d\d|Z|(?<=-\d\d)[+-]\d{{4}})"
)
_zone_names = cache(available_timezones)


def parse_times(values: pl.Series, settings: ReadingSettings) -> pl.DataFrame:
    """Give each string its `posted_at` and `date_only`, or a `fault`, whatever its neighbours."""
    times = pl.Series("posted_at", dtype=TIME).clear(len(values))
    for layout in [*MACHINE_FORMATS, None, *PLAIN_FORMATS]:
        if not times.has_nulls():
            break
        parsed = _machine_times(values, layout, settings.timezone)
        if parsed.count():
            times = times.fill_null(parsed.set(~parsed.is_between(EARLIEST, LATEST), None))
    frame = times.to_frame().with_columns(date_only=False, fault=pl.lit(None, pl.String))
    if not times.has_nulls():
        return frame
    rest = times.is_null().arg_true()
    parsed_rest = [_outcome(value or "", settings) for value in values.gather(rest)]
    found = pl.DataFrame(parsed_rest, TIME_SCHEMA, orient="row")
    return pl.DataFrame([frame[name].scatter(rest, found[name]) for name in TIME_SCHEMA])


@cache
def iso_times() -> pl.Expr:
    """Write parsed times so that they mean the same under any settings: a date keeps its zone."""
    time = pl.col("posted_at")
    # A date ends at 23:59:59 in its zone, which shows how many minutes east of UTC that is.
    east = (719 - time.dt.epoch("s") // 60) % 1440 - 720
    hours, minutes = (
        part.cast(pl.String).str.zfill(2) for part in (east.abs() // 60, east.abs() % 60)
    )
    day = (time + pl.duration(minutes=east)).dt.to_string("%F")
    date = day + pl.when(east < 0).then(pl.lit("-")).otherwise(pl.lit("+")) + hours + ":" + minutes
    return pl.when("date_only").then(date).otherwise(time.dt.to_string("%FT%T%.fZ"))


def _machine_times(values: pl.Series, layout: str | None, zone: str) -> pl.Series:
    if layout in PLAIN_FORMATS:
        whole = values.set(~values.str.contains(r"^\d{4}-\d\d-\d\d.\d\d:\d\d(:[0-5]|$)"), None)
        naive = whole.str.to_datetime(layout, time_unit="us", strict=False, cache=False)
        local = naive.dt.replace_time_zone(zone, ambiguous="null", non_existent="null")
        return local.dt.convert_time_zone("UTC")
    if layout:
        return values.str.to_datetime(
            layout, time_unit="us", time_zone="UTC", strict=False, cache=False
        )
    value = pl.first()
    # With its point removed, any Unix time since 2001 begins with ten digits of seconds.
    digits = value.str.replace(r"^(\d{9})(\.|$)", "0${1}").str.replace(".", "", literal=True)
    micros = digits.str.pad_end(16, "0").str.head(16).cast(pl.Int64, strict=False)
    times = pl.when(value.str.contains(UNIX_TIME)).then(micros).cast(TIME)
    return values.to_frame().select(times).to_series()


@lru_cache(4096)
def _outcome(value: str, settings: ReadingSettings) -> tuple[datetime | None, bool, str | None]:
    try:
        moment, date_only = parse_time(value, settings.date_order)
        if moment.tzinfo is None:
            # In the hour that clocks repeat or skip, the later reading cannot look ahead.
            zone = ZoneInfo(settings.timezone)
            moment = max(moment.replace(tzinfo=zone, fold=f).astimezone(UTC) for f in (0, 1))
        if not EARLIEST <= moment <= LATEST:
            raise OverflowError
    except ValueError as error:
        return None, False, str(error)
    except OverflowError:
        return None, False, f"the time {value!r} is out of range"
    return moment.astimezone(UTC), date_only, None


def parse_time(value: str, date_order: str | None = None) -> tuple[datetime, bool]:
    """Return the time as written, and whether it was only a date, which takes 23:59:59.

    A Unix time loses its fraction here; `parse_times` keeps it.

    >>> parse_time("Jul 18 2020")
    (datetime.datetime(2020, 7, 18, 23, 59, 59), True)
    """
    value = value.strip()
    if not value:
        raise ValueError("the time is missing")
    if len(value) > 100:
        raise _unreadable(value)
    if unix := UNIX_SECONDS.fullmatch(value):
        return datetime.fromtimestamp(int(unix[1]), UTC), False
    if RELATIVE.search(value):
        raise ValueError(f"{value!r} is a relative date, which does not say when it was written")
    if zone := NAMED_ZONE.search(value):
        moment, date_only = parse_time(value[: zone.start()], date_order)
        if zone[1] not in _zone_names():
            raise ValueError(f"the zone {zone[1]!r} is unknown: write an offset")
        folds = (moment.replace(tzinfo=ZoneInfo(zone[1]), fold=fold) for fold in (0, 1))
        return max(folds, key=datetime.timestamp), date_only
    text = NUMERIC_DATE.sub(lambda date: _iso_date(date, date_order), value)
    if dated := DATE_AND_ZONE.fullmatch(text):
        return parse_time(f"{dated[1]} 23:59:59 {dated[2]}", date_order)[0], True
    if SPREADSHEET_DAY.fullmatch(text):
        seconds = round(float(text.replace(",", ".")) * 86400)
        moment = datetime(1899, 12, 30) + timedelta(seconds=seconds)
        text = str(moment.date() if text.isdigit() else moment)
    if ISO_TIME.fullmatch(text):
        date_only = ":" not in text
        try:
            moment = datetime.fromisoformat(text)
        except ValueError:
            raise _unreadable(value) from None
    else:
        moment, date_only = _free_form(text)
    return moment.replace(hour=23, minute=59, second=59) if date_only else moment, date_only


def _free_form(text: str) -> tuple[datetime, bool]:
    from dateutil import parser

    offset_only = re.sub(r"(GMT|UTC) ?(?=[+-]\d)", "", text)  # dateutil puts GMT+2 in the west.
    try:
        # What is not written comes from the default, so two defaults show what was left out.
        moment, other = (
            parser.parse(offset_only, default=default, tzinfos=_zone)
            for default in (datetime(2000, 1, 1, 0), datetime(2004, 3, 3, 1))
        )
    except ValueError, ArithmeticError:
        raise _unreadable(text) from None
    except KeyError as error:
        raise ValueError(f"the zone {error} in {text!r} is unknown: write an offset") from None
    if moment.date() != other.date() or not YEAR_OR_MONTH.search(text):
        raise _unreadable(text)
    return moment, moment.hour != other.hour


def _unreadable(value: str) -> ValueError:
    return ValueError(f"cannot read {value[:60]!r} as a date or time")


def _zone(name: str | None, offset: int | None) -> tzinfo | int | None:
    if offset is not None or name is None:
        return offset
    if name[1:] == "T" and name[0] in US_ZONES:
        return ZoneInfo(f"America/{US_ZONES[name[0]]}")
    return HOURS_EAST[name] * 3600


def _iso_date(date: re.Match[str], order: str | None) -> str:
    first, second, year = int(date[1]), int(date[3]), int(date[4])
    order = order or _order_shown(date)
    if order is None and first != second:
        raise ValueError(f"{date[0]!r} {AMBIGUOUS}")
    day, month = (first, second) if order == "dmy" else (second, first)
    if month > 12:
        raise ValueError(f"{date[0]!r} is not a date in the order {order}")
    if year < 100:
        year += 2000 if year < 70 else 1900
    return f"{year}-{month:02}-{day:02}"


def _order_shown(date: re.Match[str]) -> str | None:
    return "dmy" if int(date[1]) > 12 else "mdy" if int(date[3]) > 12 else None


def date_order_of(values: Iterable[str | None]) -> str | None:
    """Return the order of day and month in a column, where its values show one and only one.

    >>> date_order_of(["01/02/2024", "13/02/2024"])
    'dmy'
    """
    dates = (NUMERIC_DATE.search(value) for value in values if value)
    orders = {_order_shown(date) for date in dates if date} - {None}
    return orders.pop() if len(orders) == 1 else None
