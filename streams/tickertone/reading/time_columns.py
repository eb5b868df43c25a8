"""Of a row's several time columns, take the one that fixes the moment."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import UTC, timedelta, timezone
from itertools import combinations

from tickertone.reading.formats.layout import EVENT
from tickertone.reading.times import ZONES, parse_time

ZONED = re.compile(rf"^\d{{9}}|\dZ|:\d\d(\.\d+)? ?[+-]\d\d|\b({ZONES})\b|[a-zS]/[A-Z]")
CLOCK = re.compile(r"\d\d?:\d\d[\d:.]* ?[A-Za-z. ]*([+-][\d:]+)?")
HAS_CLOCK = re.compile(r":|^\d{9}|\dT\d|^\d{5}[.,]")
ZONE_IN_NAME = re.compile(rf"(?i)(?:^|[\W_]|(?-i:(?<=[a-z])(?=[UG])))({ZONES})(?:[\W_]|$)")
OFFSET = re.compile(r"(?:UTC|GMT)? ?([+-]?)(\d{1,5}(?:\.\d+)?)(?::([0-5]\d))?")
US_ZONE = re.compile(r"(Eastern|Central|Mountain|Pacific) (Standard|Daylight) Time")
# Twitter's profiles have such zones as `London`, which say nothing of a post's time.
ZONE_NAME = re.compile(r"[A-Z]{1,5}|\w+(/[\w+-]+)+|[\w. ]+ (Standard|Daylight|Summer) Time")


def time_chooser(
    names: Sequence[str], order: str | None
) -> Callable[[list[str | None], str | None], str]:
    """Make the function that turns the cells of these columns, and of a zone's, into one time."""
    zones = [(zone := ZONE_IN_NAME.search(name)) and zone[1].upper() for name in names]
    of_event = [bool(re.search(EVENT, name.lower())) for name in names]

    def choose(cells: list[str | None], zone: str | None) -> str:
        if len(cells) == 1 and not zone and not zones[0]:
            return cells[0] or ""
        clocks = [at for at, cell in enumerate(cells) if cell and CLOCK.fullmatch(cell)]
        times = []
        for at, written in enumerate(cells):
            if written and at not in clocks:
                named = zones[at]
                if clocks and not HAS_CLOCK.search(written):
                    written, named = f"{written} {cells[clocks[0]]}", named or zones[clocks[0]]
                if (named or zone) and not ZONED.search(written) and _ends_plainly(written):
                    written = f"{written} {named or _zone(zone or '')}".strip()
                fixed = bool(ZONED.search(written) and HAS_CLOCK.search(written))
                # Reddit shifts `created` and not `created_utc`. A `timestamp` can be a log's.
                rank = (fixed, fixed and named == "UTC", fixed and of_event[at])
                times.append((rank, names[at], written))
        best = max((rank for rank, _, _ in times), default=None)
        rivals = {written: name for rank, name, written in times if rank == best}
        return _agreed(rivals, order) if len(rivals) > 1 else next(iter(rivals), cells[0] or "")

    return choose


def _ends_plainly(written: str) -> bool:
    """Say whether a zone can follow: not after a name such as IST, nor a spreadsheet's number."""
    return bool(re.search(r"(?i)(\d|[ap]m)$", written)) and not re.fullmatch(r"\d{5}\b.*", written)


def _zone(cell: str) -> str:
    """Spell a zone's cell as it would follow a time. An offset can be in any usual unit.

    >>> [_zone(cell) for cell in ("-4", "5.5", "530", "-240", "-14400", "Eastern Daylight Time")]
    ['-04:00', '+05:30', '+05:30', '-04:00', '-04:00', 'ET']
    """
    if US_ZONE.fullmatch(cell):
        return f"{cell[0]}T"
    if not (offset := OFFSET.fullmatch(cell)):
        return cell if ZONE_NAME.fullmatch(cell) else ""
    number = float(offset[2])
    if number <= 14:
        minutes = number * 60 + int(offset[3] or 0)
    elif number <= 1400 and number % 100 in (0, 30, 45):  # A spreadsheet leaves 530 of +0530.
        minutes = number // 100 * 60 + number % 100
    else:
        minutes = number if number < 900 else number / 60
    return f"{offset[1] or '+'}{minutes // 60:02.0f}:{minutes % 60:02.0f}"


def _agreed(rivals: dict[str, str], order: str | None) -> str:
    """Return the most exact of equally good times, or raise ValueError if they disagree."""
    readable = []
    for written, name in rivals.items():
        with suppress(ValueError, OverflowError):
            moment, date_only = parse_time(written, order)
            readable.append((date_only, moment.replace(tzinfo=moment.tzinfo or UTC), written, name))
    readable.sort(key=lambda each: each[0])
    for (_, moment, written, name), (rough, other, also, rival) in combinations(readable, 2):
        if abs(moment - other) > (timedelta(days=2) if rough else timedelta(minutes=1)):
            raise ValueError(
                f"the times in {name!r} ({written[:40]}) and {rival!r} ({also[:40]}) disagree: "
                "choose one with --time-field"
            )
    return readable[0][2] if readable else next(iter(rivals))


def date_ending_at(written: str) -> str:
    """Return the date, with its offset, whose last second this is: `export` writes dates so.

    >>> date_ending_at("2024-03-15T03:59:59Z")
    '2024-03-14-04:00'
    """
    moment = parse_time(written)[0]
    east = (86399 - moment.hour * 3600 - moment.minute * 60 - moment.second + 43200) % 86400 - 43200
    if not moment.tzinfo or moment.utcoffset() or east % 60:
        return str(moment.date())
    return moment.astimezone(timezone(timedelta(seconds=east))).strftime("%F%:z")
