"""Make a post of a row or record in no known format, given its layout.

Each part of a post has a function of its cells. A record calls it once, and a table on each row.
"""

import html
import re
from collections.abc import Callable, Mapping
from functools import lru_cache, partial
from hashlib import blake2b
from typing import Any
from unicodedata import normalize

from tickertone.reading.formats.base import Row
from tickertone.reading.formats.layout import Layout
from tickertone.reading.formats.native import SOURCE, split_tickers
from tickertone.reading.text import without_markup, without_publisher
from tickertone.reading.time_columns import date_ending_at, time_chooser
from tickertone.reading.times import ZONES

MISSING = frozenset({"", "-", "na", "n/a", "#n/a", "nan", "null", "none", "\\n"})
EXPONENT = re.compile(r"\d([.,]\d+)?[eE]\+\d+")  # As a spreadsheet writes a long number.
COUNT = re.compile(r"(\d{1,18}|\d{1,3}(?:[,.' \xa0\u202f]\d{3}){1,5})(?:[.,]0{1,2})?")
SOURCE_NAME = re.compile(r"[a-z0-9_.-]+")
CHANNELS = {"news": "news", "true": "news", "social": "social", "false": "social"}
KEYED_SYMBOL = re.compile(r"""(?:symbol|ticker)['"]: ?['"]([^'"]+)""")  # Objects saved in a cell.
SURELY_A_ZONE = re.compile(rf"[+-]\d\d:?\d\d|-(?!1$)\d|({ZONES})\b|\w+/[A-Z]")
MAX_PATH_DEPTH = 5

Step = tuple[str, Callable[..., Any], tuple[str | None, ...]]  # A part, its function, its fields.


def flatten(record: Mapping[str, Any], lists: bool = False, prefix: str = "") -> dict[str, Any]:
    """Name nested fields by their dotted paths, and with `lists`, also those of listed objects.

    >>> flatten({"user": {"name": "ann"}, "tags": [{"a": 1}]}, lists=True)
    {'user.name': 'ann', 'tags': [{'a': 1}], 'tags[].a': [1]}
    """
    flat: dict[str, Any] = {}
    for key, value in record.items():
        if isinstance(value, dict) and prefix.count(".") < MAX_PATH_DEPTH:
            flat |= flatten(value, lists, f"{prefix}{key[:200]}.")
            continue
        flat[prefix[:-1] if key in ("$date", "$oid") and prefix else prefix + key[:200]] = value
        for entry in value if lists and isinstance(value, list) else ():
            for name, inner in flatten(entry).items() if isinstance(entry, dict) else ():
                flat.setdefault(f"{prefix}{key[:200]}[].{name}", []).append(inner)
    return flat


def to_row(flat: Mapping[Any, Any], layout: Layout, date_order: str | None) -> Row:
    """Raises ValueError for a field of the wrong type, or for times that disagree."""
    parts = {}
    for part, read, names in steps(layout, date_order):
        try:
            parts[part] = read(*map(flat.get, names))
        except TypeError as error:
            raise ValueError(f"Expected `str`, got `{error}` - at `$.{names[-1]}`") from None
    return Row(**parts)


@lru_cache(256)
def steps(layout: Layout, date_order: str | None) -> list[Step]:
    """List how to fill each field of a `Row`. A name of None stands for a field that is absent."""
    one = {part: names[0] if names else None for part, names in layout.fields.items()}
    times, channel = layout.fields["time"], one["channel"]
    choose = time_chooser(times, date_order)

    def time(date_only: Any, zone: Any, offset: Any, *cells: Any) -> str:
        if zone is None and isinstance(offset, str | int) and SURELY_A_ZONE.match(str(offset)):
            zone = offset
        written = choose([_value(cell) for cell in cells], _value(zone))
        return date_ending_at(written) if date_only in (True, "true", "TRUE", "True") else written

    exported = one["fingerprint"] and layout.fields["text"] + times == ("text", "posted_at")
    text = _exported_text if exported else partial(read_text, layout)
    tickers = _entity_symbols if (one["tickers"] or "").endswith("entities") else _tickers
    found: list[Step] = [
        ("source", partial(_source, layout), (one["source"], channel)),
        ("post_id", _id, (one["id"],)),
        ("time", time, (one["dateonly"], one["zone"], one["offset"], *times)),
        ("text", text, (one["source"], *layout.fields["text"])),
        ("channel", partial(_channel, layout), (channel,)),
    ]
    optional: list[tuple[str, Callable[[Any], Any], str | None]] = [
        ("lang", _language, one["lang"]),
        ("author", _label, one["author"]),
        ("handle", _label, one["handle"] or one["author"]),
        ("author_followers", _count, one["followers"]),
        ("author_posts", _count, one["posts"]),
        ("original_id", _value, one["originalid"]),
        ("tickers", tickers, one["tickers"]),
        ("forum", _label, one["forum"]),
    ]
    return found + [(part, read, (name,)) for part, read, name in optional if name]


def made_id(time: str, author: str | None, text: str) -> str:
    """Make an id from what a post says, so that it is the same on every run."""
    words = normalize("NFKC", f"{time} {author} {text}").split()
    return blake2b(" ".join(words).encode(), digest_size=10).hexdigest()


def _value(cell: Any) -> str | None:
    if isinstance(cell, str):
        cell = cell.strip()
        return None if len(cell) < 5 and cell.lower() in MISSING else cell
    if cell is None:
        return None
    if type(cell) in (int, float):
        return str(cell).removesuffix(".0")
    raise TypeError(type(cell).__name__)


def _id(cell: Any) -> str | None:
    """Return None where the row has no id worth keeping."""
    post_id = _value(cell)
    return None if not post_id or EXPONENT.fullmatch(post_id) else post_id.removesuffix(".0")


def _language(cell: Any) -> str | None:
    if not isinstance(cell, str | list | None):
        raise TypeError(type(cell).__name__)
    return _label(cell)


def _label(cell: Any) -> str | None:
    """Read an author or a publisher, of which news vendors may list several."""
    if isinstance(cell, list):
        return ", ".join(each for each in cell if isinstance(each, str)) or None
    return _value(cell)


def _channel(layout: Layout, cell: Any) -> str:
    usual = "news" if layout.news else "social"
    return usual if cell is None else CHANNELS.get(str(cell).lower(), usual)


def _source(layout: Layout, cell: Any, channel: Any) -> str:
    """Keep a stated source, unless it is a headline's publisher or the app that sent a tweet."""
    if layout.news and str(channel).lower() not in CHANNELS:
        return "news"
    stated = _label(cell)
    if stated and (not layout.platform or SOURCE_NAME.fullmatch(stated)):
        return stated
    return layout.platform or SOURCE


def read_text(layout: Layout, publisher: Any, *cells: Any) -> str:
    """Join a title to its summary, without markup or the publisher's name."""
    parts, most = [], layout.most_texts
    for cell in cells:
        if isinstance(cell, list):  # Telegram splits a text around its links and cashtags.
            cell = "".join(
                str(each.get("text", "") if isinstance(each, dict) else each) for each in cell
            )
        elif not isinstance(cell, str | None):
            raise TypeError(type(cell).__name__)
        if cell and (cell := without_markup(cell).strip()) and cell not in parts:
            parts.append(cell)
    if layout.news and parts:
        parts = without_publisher(parts[0], parts[1:most], _label(publisher))
    return "\n".join(parts[:most]).replace("\r\n", "\n")


def _exported_text(publisher: Any, cell: Any) -> str:
    """Keep a text as `export` wrote it: it has no markup, and its entities are decoded already."""
    return html.escape(str(cell or ""), quote=False)


def _entity_symbols(cell: Any) -> str | None:
    """Read only the entities that state a symbol, since others are people and countries."""
    return ",".join(KEYED_SYMBOL.findall(str(cell))) or None


def _tickers(cell: Any) -> str | None:
    """Read one cell's tickers. NA and NAN in capitals are symbols, not missing values."""
    if isinstance(cell, list):
        symbols = (
            each.get("symbol") or each.get("ticker") or each.get("name")
            if isinstance(each, dict)
            else each
            for each in cell
        )
        return ",".join(filter(None, map(_tickers, symbols))) or None
    return _listed(cell) if isinstance(cell, str) else _value(cell)


@lru_cache(2**14)
def _listed(cell: str) -> str | None:
    if cell.strip() not in ("NA", "NAN") and not _value(cell):
        return None
    return _entity_symbols(cell) if "{" in cell and ":" in cell else split_tickers(cell)


def _count(cell: Any) -> int | None:
    value = _value(cell)
    if value and EXPONENT.fullmatch(value):
        value = f"{float(value.replace(',', '.')):.0f}"
    match = COUNT.fullmatch(value or "")
    return int(re.sub(r"\D", "", match[1])) if match else None
