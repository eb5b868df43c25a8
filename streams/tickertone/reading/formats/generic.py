"""Make a post of a row or record in no known format, given its layout."""

import re
from collections.abc import Mapping
from hashlib import blake2b
from typing import Any
from unicodedata import normalize

from tickertone.reading.formats.layout import Layout
from tickertone.reading.formats.own import Post, split_tickers

MISSING = frozenset({"", "-", "na", "n/a", "#n/a", "nan", "null", "none", "\\n"})
EXPONENT = re.compile(r"\d([.,]\d+)?[eE]\+\d+")  # As a spreadsheet writes a long number.
CLOCK = re.compile(r"\d\d?:\d\d[\d:.]* ?[A-Za-z. ]*([+-][\d:]+)?")
COUNT = re.compile(r"(\d{1,18}|\d{1,3}(?:[,.' \xa0\u202f]\d{3}){1,5})(?:[.,]0{1,2})?")
MAX_PATH_DEPTH = 4


def flatten(record: Mapping[str, Any], prefix: str = "", depth: int = 1) -> dict[str, Any]:
    """Name nested fields by their dotted paths.

    >>> flatten({"user": {"name": "ann"}, "id": 1})
    {'user.name': 'ann', 'id': 1}
    """
    flat: dict[str, Any] = {}
    for key, value in record.items():
        if isinstance(value, dict) and depth < MAX_PATH_DEPTH:
            flat |= flatten(value, f"{prefix}{key}.", depth + 1)
        else:
            flat[prefix + key] = value
    return flat


def to_post(row: Mapping[str, Any], layout: Layout) -> Post:
    """The id is empty where the row has none worth keeping. Raises ValueError for a wrong type."""
    post_id = (_value(row, layout.id) or "").removesuffix(".0")
    return Post(
        id="" if EXPONENT.fullmatch(post_id) else post_id,
        created_at=_time([value for name in layout.time if (value := _value(row, name))]),
        text=_text(row, layout.text),
        lang=_value(row, layout.lang, numbers=False),
        author=_label(row, layout.author),
        tickers=_tickers(row, layout.tickers) or None,
        source=_label(row, layout.source),
        author_followers=_count(_value(row, layout.followers)),
        author_posts=_count(_value(row, layout.posts)),
        news=layout.news or row.get("news") is True,
    )


def identified(post: Post) -> Post:
    """Give a post with no id one made from what it says, so that it is the same on every run."""
    if not post.id:
        words = normalize("NFKC", f"{post.created_at} {post.author} {post.text}").split()
        post.id = blake2b(" ".join(words).encode(), digest_size=10).hexdigest()
    return post


def _value(row: Mapping[str, Any], name: str | None, *, numbers: bool = True) -> str | None:
    value = row.get(name) if name else None
    if isinstance(value, str):
        value = value.strip()
        return None if value.lower() in MISSING else value
    if value is None:
        return None
    if numbers and type(value) in (int, float):
        return str(value).removesuffix(".0")
    raise _wrong_type(name, value)


def _label(row: Mapping[str, Any], name: str | None) -> str | None:
    """An author or a source, of which news vendors may list several."""
    if name and isinstance(listed := row.get(name), list):
        return ", ".join(each for each in listed if isinstance(each, str)) or None
    return _value(row, name)


def _text(row: Mapping[str, Any], names: tuple[str, ...]) -> str:
    parts = []
    for name in names:
        if not isinstance(part := row.get(name), str | None):
            raise _wrong_type(name, part)
        if part and (part := part.strip()) and part not in parts:
            parts.append(part)
    if not parts:
        raise ValueError("the text is missing")
    return "\n".join(parts).replace("\r\n", "\n")


def _time(values: list[str]) -> str:
    """Join a date to a time of day; of two whole times, prefer one that has a clock."""
    if values and re.match(r"\d{9}", values[0]):  # A Unix time is whole already.
        return values[0]
    if len(values) == 2 and ":" not in values[0] and CLOCK.fullmatch(values[1]):
        return " ".join(values)
    return max(values, key=lambda value: ":" in value, default="")


def _tickers(row: Mapping[str, Any], name: str | None) -> list[str]:
    listed = row.get(name) if name else None
    if not isinstance(listed, list):
        return split_tickers(_value(row, name, numbers=False) or "")
    symbols = [
        each.get("symbol") or each.get("ticker") if isinstance(each, dict) else each
        for each in listed
    ]
    if not all(isinstance(symbol, str) for symbol in symbols):
        raise ValueError(f"`{name}` must list tickers as strings")
    return [str(symbol) for symbol in symbols]


def _count(value: str | None) -> int | None:
    if value and EXPONENT.fullmatch(value):
        value = f"{float(value.replace(',', '.')):.0f}"
    match = COUNT.fullmatch(value or "")
    return int(re.sub(r"\D", "", match[1])) if match else None


def _wrong_type(name: str | None, value: object) -> ValueError:
    return ValueError(f"Expected `str`, got `{type(value).__name__}` - at `$.{name}`")
