"""Work out the format of one record from its own fields, and read it."""

from collections.abc import Callable, Collection
from contextlib import suppress
from functools import cache
from typing import Any, get_type_hints

import msgspec
from msgspec import Raw

from tickertone.reading.chunks import UNREADABLE
from tickertone.reading.formats import MARKS
from tickertone.reading.formats.base import Format, Found, Skip
from tickertone.reading.formats.forums import Twit
from tickertone.reading.formats.generic import flatten, to_row
from tickertone.reading.formats.layout import Layout, find_layout, mapped_fields
from tickertone.reading.formats.native import Post
from tickertone.reading.formats.twitter import Delete
from tickertone.reading.formats.x import Compliance, XPost
from tickertone.reading.wrappers import FIELDS, LISTS, find_records, with_repair
from tickertone.settings.reading import ReadingSettings

Shortcut = Callable[[bytes], Format]

MAX_FIELDS = 2000
HEADLINES = ("title", "headline")  # An article can have all the fields that mark a post on X.
DELETE = [shape for _, shape in MARKS].index(Delete)
NOTICES = {
    "tweet_count": "a count of posts, from a counts reply",
    "post_count": "a count of posts, from a counts reply",
    "errors": "an error reply",
    "meta": "an empty page",
    "not_a_post": "no post",
} | {
    name: f"a {name} notice"
    for name in (
        *("limit", "scrub_geo", "status_withheld", "user_withheld", "disconnect", "warning"),
        *("withheld", "drop", "undrop", "tweet_edit", "post_edit"),
    )
}


class Absent:
    """The type of a field that a record must not have: no JSON value is one."""


class StrictPost(Post, forbid_unknown_fields=True):
    """A native record with no other field."""


NATIVE = msgspec.json.Decoder(StrictPost).decode
NATIVE_FIELDS = set(Post.__struct_fields__)


class Recogniser:
    """Reads records of any format. A record's result never depends on those before it."""

    def __init__(self, settings: ReadingSettings) -> None:
        self._settings = settings
        self._mapped = frozenset(mapped_fields(settings))
        self._shortcut: Shortcut = NATIVE  # Reads the last format in one pass, and no other format.
        self.unmatched = set(self._mapped)
        """The fields that the user named, and that no record has had."""

    def read(self, record: bytes) -> Found:
        if not self._mapped:
            try:
                if not record.isascii():
                    record.decode()  # The JSON decoder checks only the fields that it keeps.
                return self._shortcut(record).read()
            except ValueError, RecursionError:
                if record.startswith(b'{"delete"'):  # These come singly, among a stream's posts.
                    with suppress(ValueError, RecursionError):
                        record.decode()
                        return _shortcut(DELETE)(record).read()
        try:
            if record.startswith(UNREADABLE):
                record = record.partition(b"\n")[0]
            record.decode()
            return with_repair(self._entries, record)
        except UnicodeDecodeError as error:
            return [Skip(f"not UTF-8 (byte {error.start})", "malformed")]
        except ValueError as error:
            return [Skip(str(error), "malformed")]

    def _entries(self, record: bytes) -> Found:
        entries = find_records(record, self._object) or [(record, None)]
        if len(entries) == 1:
            return entries[0][1] or [self._no_post(record)]
        items = []
        for entry, found in entries:
            for item in found or [self._no_post(entry)]:
                item.entry = item.entry or entry
                items.append(item)
        return items

    def _object(self, record: bytes) -> Found | None:
        """Read a post or a delete notice. Return None for any other object."""
        fields = FIELDS.decode(record)
        try:
            return self._post(record, fields)
        except msgspec.ValidationError as error:
            return [Skip(str(error), "malformed")]
        except msgspec.DecodeError:
            raise  # Its syntax may yet be repaired.
        except ValueError as error:
            return [Skip(str(error), "malformed")]

    def _post(self, record: bytes, fields: dict[str, Raw]) -> Found | None:
        index, value = _format_of(fields), None
        if self._mapped:
            flat, layout = self._layout(value := msgspec.json.decode(record))
            if layout.matched == self._mapped and _is_post(flat, layout):
                self.unmatched.clear()
                return [to_row(flat, layout, self._settings.date_order)]
        if index is not None:
            shape = MARKS[index][1]
            if shape is not Delete:  # Deletes come singly.
                self._shortcut = _shortcut(index)
            return msgspec.json.decode(record, type=shape).read()
        if "text" in fields and "created_at" in fields and fields.keys() <= NATIVE_FIELDS:
            with suppress(msgspec.ValidationError):
                post, self._shortcut = NATIVE(record), NATIVE
                return post.read()
        flat, layout = self._layout(value := value or msgspec.json.decode(record))
        if not layout.fields["text"] and "action" in fields and "id" in fields:
            return msgspec.json.decode(record, type=Compliance).read()
        if not _is_post(flat, layout) or self._wraps_posts(value, layout):
            return None
        self.unmatched -= layout.matched
        row = to_row(flat, layout, self._settings.date_order)
        is_native = layout.fields["text"] + layout.fields["time"] == ("text", "created_at")
        if is_native and not row.post_id and not flat.get((*layout.fields["id"], "id")[0]):
            raise ValueError("no `id`: add one, or give --text-field text to have ids made")
        return [row]

    def _layout(self, value: dict[str, Any]) -> tuple[dict[str, Any], Layout]:
        flat = flatten(value, lists=bool(self._mapped))
        return flat, find_layout(tuple(flat)[:MAX_FIELDS], self._settings)

    def _wraps_posts(self, value: Any, layout: Layout) -> bool:
        """Say whether what looks like a post is a feed with a title, or wraps a known format."""
        for name in LISTS.intersection(value):
            first = value[name][0] if value[name] and isinstance(value[name], list) else None
            if isinstance(first, dict) and _is_post(*self._layout(first)):
                return True
        for step in layout.scope.split(".")[:-1]:
            if isinstance(value := value.get(step), dict) and _format_of(value) is not None:
                return True
            value = value if isinstance(value, dict) else {}
        return False

    def _no_post(self, record: bytes) -> Skip:
        """Say why a record holds no post: it is a notice, an empty page, or lacks a field."""
        value = msgspec.json.decode(record)
        inner = value if isinstance(value, list) else [value]
        if not inner or not isinstance(inner[0], dict):
            return Skip("Expected `object`", "malformed") if inner else Skip("an empty page")
        flat, layout = self._layout(inner[0])
        if not layout.fields["id"]:
            lists = [
                each for name, each in flat.items() if isinstance(each, list) and name != "errors"
            ]
            pages = [each for each in lists if each and isinstance(each[0], dict)]
            if pages:
                return self._no_post(msgspec.json.encode(max(pages, key=len)[0]))
            if [] in lists and (layout.scope or not layout.fields["text"]):
                return Skip("an empty page")
        if not layout.fields["text"] and (name := next(filter(NOTICES.get, inner[0]), None)):
            return Skip(NOTICES[name])
        return Skip(layout.lack("field", tuple(flat)) or "no readable post", "malformed")


def can_list_tickers(record: bytes) -> bool:
    """Say whether a readable record is in a format that has a ticker field, or in no known one."""
    try:
        index = _format_of(FIELDS.decode(record))
    except ValueError:
        return True
    return index is None or MARKS[index][1] in (Post, Twit)


def _is_post(flat: dict[str, Any], layout: Layout) -> bool:
    """Say whether there is a text and one time: a list of times belongs to a list of posts."""
    times = layout.fields["time"]
    return bool(layout.fields["text"] and times) and not isinstance(flat[times[0]], list)


def _format_of(fields: Collection[str]) -> int | None:
    for index, (marks, shape) in enumerate(MARKS):
        if marks[0] in fields and all(mark in fields for mark in marks):
            return None if shape is XPost and any(name in fields for name in HEADLINES) else index
    return None


@cache
def _shortcut(index: int) -> Shortcut:
    """Make a decoder that accepts only what `MARKS` gives this format, so order cannot matter."""
    marks, shape = MARKS[index]
    types = get_type_hints(shape, include_extras=True)
    fields: dict[str, tuple[Any, ...]] = {
        other[0]: (Absent, None) for other, rival in MARKS[:index] if rival is not shape
    }
    fields |= dict.fromkeys(HEADLINES if shape is XPost else (), (Absent, None))
    fields |= {mark: (types.get(mark, Raw),) for mark in marks}
    names = {mark if mark in types else f"mark{n}": mark for n, mark in enumerate(fields)}
    listed: list[Any] = [(name, *fields[mark]) for name, mark in names.items()]
    strict = msgspec.defstruct("Marked", listed, bases=(shape,), kw_only=True, rename=names)
    return msgspec.json.Decoder(strict).decode  # type: ignore[return-value]
