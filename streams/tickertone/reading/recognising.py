"""Work out the format of one record from its own fields, and read it."""

import json
from collections.abc import Callable
from functools import cache
from typing import Any, get_type_hints

import msgspec
from msgspec import Raw

from tickertone.reading.formats import MARKS
from tickertone.reading.formats.base import Format, Found, Skip
from tickertone.reading.formats.generic import flatten, identified, to_post
from tickertone.reading.formats.layout import find_layout, mapped_fields, simple
from tickertone.reading.formats.own import Post
from tickertone.reading.formats.twitter import Delete
from tickertone.reading.formats.x import Compliance
from tickertone.settings.reading import ReadingSettings

Shortcut = Callable[[bytes], Format]

FIELDS = msgspec.json.Decoder(dict[str, Raw])
MAX_WRAPPERS = 4
WRAPPERS = ("data", "children", "tweet", "post", "payload", "response", "result", "results")
NOTICES = {
    "tweet_count": "a count of posts, from a counts reply",
    "errors": "an error reply",
    "meta": "an empty page",
} | {
    name: f"a {name} notice"
    for name in (
        *("limit", "scrub_geo", "status_withheld", "user_withheld", "disconnect", "warning"),
        *("withheld", "drop", "undrop", "tweet_edit"),
    )
}


class Absent:
    """The type of a field that a record must not have: no JSON value is one."""


class OnlyPost(Post, forbid_unknown_fields=True):
    """The own shape and nothing more."""


OWN = msgspec.json.Decoder(OnlyPost).decode


def recognise(record: bytes, settings: ReadingSettings) -> tuple[Found, Shortcut | None]:
    """Read any record. The shortcut reads others of its format in one pass, and no others."""
    try:
        try:
            return _read(record, settings, 0)
        except ValueError as error:
            if not _is_syntax(error):
                raise
            return _read(repaired(record), settings, 0)[0], None
    except ValueError as error:
        return [Skip(str(error), "malformed")], None
    except RecursionError:
        return [Skip("nested too deeply", "malformed")], None


def _is_syntax(error: ValueError) -> bool:
    return isinstance(error, msgspec.DecodeError) and not isinstance(error, msgspec.ValidationError)


def repaired(record: bytes) -> bytes:
    """Mend what Python and JavaScript write but JSON forbids: lone surrogates and NaN."""
    try:
        value = json.loads(record.decode("utf-8-sig"), parse_constant=lambda name: None)
    except json.JSONDecodeError as error:
        raise ValueError(f"not JSON: {error.msg} (character {error.pos})") from None
    text = json.dumps(value, ensure_ascii=False)
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").encode()


def _read(record: bytes, settings: ReadingSettings, depth: int) -> tuple[Found, Shortcut | None]:
    if _is_list(record) and depth < MAX_WRAPPERS:
        entries = msgspec.json.decode(record, type=list[Raw])
        return [item for entry in entries for item in _entry(entry, settings, depth)], None
    fields = FIELDS.decode(record)
    if mapped := {simple(name) for name in mapped_fields(settings)}:
        flat = flatten(msgspec.json.decode(record))
        if mapped <= set(map(simple, flat)):
            return identified(_post(flat, settings)).read(), None
    for index, (marks, shape) in enumerate(MARKS):
        if marks[0] in fields and all(mark in fields for mark in marks):
            found = msgspec.json.decode(record, type=shape).read()
            return found, None if shape is Delete else _shortcut(index)  # Deletes come singly.
    if "text" in fields and "created_at" in fields and len(fields) <= len(Post.__struct_fields__):
        try:
            return OWN(record).read(), OWN
        except msgspec.ValidationError:
            pass
    return _other(record, fields, settings, depth), None


def _other(record: bytes, fields: dict[str, Raw], settings: ReadingSettings, depth: int) -> Found:
    """Read a post by its field names, or else a notice, or else the posts that a reply wraps."""
    layout = find_layout(tuple(fields), settings)
    if not layout.text and "action" in fields and "id" in fields:
        return msgspec.json.decode(record, type=Compliance).read()
    if not (layout.text and (layout.time or layout.id)) and depth < MAX_WRAPPERS:
        values = {name: bytes(value) for name, value in fields.items() if name != "errors"}
        wrapped = [
            value
            for name, value in values.items()
            if (name in WRAPPERS and value.startswith(b"{"))
            or (_is_list(value) and (name in WRAPPERS or not layout.id))
        ]
        if wrapped:
            return _read(max(wrapped, key=len), settings, depth + 1)[0]
        if not layout.text and (name := next(filter(NOTICES.get, fields), None)):
            return [Skip(NOTICES[name])]
        if not layout.text and not layout.id and b"[]" in values.values():
            return [Skip("an empty page")]
    flat = flatten(msgspec.json.decode(record))
    post = _post(flat, settings)
    own_shape = layout.text + layout.time == ("text", "created_at")
    if own_shape and not post.id and not flat.get(layout.id or "id"):
        raise ValueError("no `id`: add one, or give --text-field text to have ids made")
    return identified(post).read()


def _entry(entry: Raw, settings: ReadingSettings, depth: int) -> Found:
    try:
        return _read(bytes(entry), settings, depth + 1)[0]
    except ValueError as error:
        if _is_syntax(error):
            raise
        return [Skip(str(error), "malformed")]


def _post(flat: dict[str, Any], settings: ReadingSettings) -> Post:
    layout = find_layout(tuple(flat), settings)
    layout.require("field", tuple(flat))
    return to_post(flat, layout)


def _is_list(value: bytes) -> bool:
    """Whether this is a list of objects."""
    return value[:256].translate(None, b" \t\r\n").startswith(b"[{")


@cache
def _shortcut(index: int) -> Shortcut:
    """A decoder that accepts only what `MARKS` gives this format, so order cannot matter."""
    marks, shape = MARKS[index]
    types = get_type_hints(shape, include_extras=True)
    fields: dict[str, tuple[Any, ...]] = {
        other[0]: (Absent, None) for other, rival in MARKS[:index] if rival is not shape
    }
    fields |= {mark: (types.get(mark, Raw),) for mark in marks}
    names = {mark if mark in types else f"mark{n}": mark for n, mark in enumerate(fields)}
    listed: list[Any] = [(name, *fields[mark]) for name, mark in names.items()]
    strict = msgspec.defstruct("Marked", listed, bases=(shape,), kw_only=True, rename=names)
    return msgspec.json.Decoder(strict).decode  # type: ignore[return-value]
