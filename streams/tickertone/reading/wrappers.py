"""Find the records inside JSON, however a vendor wraps them."""

import json
from collections.abc import Callable

import msgspec
from msgspec import Raw

FIELDS = msgspec.json.Decoder(dict[str, Raw])
ENTRIES = msgspec.json.Decoder(list[Raw])
MAX_WRAPPERS = 8
MAX_ENTRIES = 500_000
# An object that lists its records under one of these wraps them, even if it has a title and a date.
LISTS = {"items", "articles", "entries", "messages", "posts", "data", "results", "feed", "news"}


def find_records[T](
    value: bytes, read: Callable[[bytes], T | None], depth: int = 0
) -> list[tuple[bytes, T | None]]:
    """List the outermost objects that `read` can read, each with what it made of them.

    Any other entry of a list of such objects comes too, with None, so that it can be reported.
    """
    is_list = value.lstrip().startswith(b"[")
    if not is_list and not value.lstrip().startswith(b"{"):
        FIELDS.decode(value)  # This raises, and says what the value is.
    if not is_list and (found := read(value)) is not None:
        return [(value, found)]
    if depth == MAX_WRAPPERS:
        return []
    rows = None if is_list else _rows(fields := FIELDS.decode(value))
    if rows and read(rows[0]) is not None:
        children, is_list = rows, True
    else:
        children = list(map(bytes, ENTRIES.decode(value) if is_list else fields.values()))
    if len(children) > MAX_ENTRIES:
        raise ValueError(f"a list longer than the limit of {MAX_ENTRIES:,} entries")
    inside = [
        (child, find_records(child, read, depth + 1) if child.startswith((b"{", b"[")) else [])
        for child in children
    ]
    strays = is_list and any(records for _, records in inside)
    return [each for child, records in inside for each in records or [(child, None)] * strays]


def _rows(fields: dict[str, Raw]) -> list[bytes] | None:
    """Return as objects the rows of a table that is written by column, or under a list of names."""
    try:
        if (names := fields.get("columns") or fields.get("fields")) and "data" in fields:
            header = msgspec.json.decode(names, type=list[str])
            rows = msgspec.json.decode(fields["data"], type=list[list[Raw]])
            table = [dict(zip(header, row, strict=False)) for row in rows if len(row) > 1]
        else:
            shape = dict[str, Raw] | list[Raw]
            columns = [msgspec.json.decode(each, type=shape) for each in fields.values()]
            if len({tuple(each) if isinstance(each, dict) else len(each) for each in columns}) > 1:
                return None
            header = list(fields)
            cells = (each.values() if isinstance(each, dict) else each for each in columns)
            keys = columns[0] if columns and isinstance(columns[0], dict) else ()
            if not all(key.isdigit() for key in keys):
                return None
            table = [dict(zip(header, row, strict=True)) for row in zip(*cells, strict=True)]
    except msgspec.ValidationError:
        return None
    nested = table and any(bytes(cell).startswith(b"{") for cell in table[0].values())
    too_large = sum(map(len, header)) * len(table) > 2**27  # Each row repeats the names.
    return None if nested or too_large else list(map(msgspec.json.encode, table))


def repaired(record: bytes) -> bytes:
    """Mend what Python and JavaScript write but JSON forbids: lone surrogates and NaN."""
    try:
        value = json.loads(record.decode("utf-8-sig"), parse_constant=lambda name: None)
    except json.JSONDecodeError as error:
        raise ValueError(f"not JSON: {error.msg} (character {error.pos})") from None
    text = json.dumps(value, ensure_ascii=False)
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").encode()


def with_repair[T](read: Callable[[bytes], T], record: bytes) -> T:
    """Read a record, and if it is not valid JSON, read it again repaired. Raises ValueError."""
    try:
        try:
            return read(record)
        except msgspec.ValidationError:
            raise
        except msgspec.DecodeError:
            return read(repaired(record))
    except RecursionError:
        raise ValueError("nested too deeply") from None
