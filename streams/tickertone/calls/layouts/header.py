"""The title, symbol and time at the top of a transcript."""

import re
from datetime import date, datetime
from zoneinfo import ZoneInfo

from dateutil import parser

from tickertone.calls.layouts.draft import Draft

SYMBOL = re.compile(r"\((?:[A-Za-z ]{2,16}: ?)?([A-Z][A-Z0-9]{0,5}(?:[.-][A-Z]{1,2})?)\)")
OVER_THE_COUNTER = re.compile(r"\.(PK|OB)$")
WHEN = re.compile(
    r"(?i)\b(?P<day>(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.? \d\d?,? \d{4})"
    r"(?:[ ,/]+(?:at )?(?P<time>\d\d?:\d\d ?[ap]\.?m\.?) ?(?P<zone>GMT|UTC|E[SD]?T)\b)?"
)
LIMIT = 1000


def read_header(lines: list[str]) -> Draft:
    """Start a draft. The title is what precedes the date.

    >>> draft = read_header(["Acme (NYSE:ACME) Q1 2020 Call May 1, 2020 9:00 AM ET"])
    >>> draft.title, draft.symbol, str(draft.when)
    ('Acme (NYSE:ACME) Q1 2020 Call', 'ACME', '2020-05-01 09:00:00-04:00')
    """
    text = " ".join(lines)[:LIMIT]
    when = WHEN.search(text)
    # "Acme (USA) Inc. (NYSE:ACME)": brackets that name an exchange come first.
    symbol = max(SYMBOL.finditer(text), key=lambda found: ":" in found[0], default=None)
    return Draft(
        title=text[: when.start() if when else None].strip(" ,"),
        symbol=OVER_THE_COUNTER.sub("", symbol[1]) if symbol else None,
        when=_moment(when) if when else None,
    )


def _moment(when: re.Match[str]) -> datetime | date | None:
    try:
        moment = parser.parse(f"{when['day']} {(when['time'] or '').replace('.', '')}")
    except parser.ParserError:
        return None
    if not when["zone"]:
        return moment.date()
    eastern = when["zone"].upper().startswith("E")
    return moment.replace(tzinfo=ZoneInfo("America/New_York" if eastern else "UTC"))
