"""Decode a batch of raw records, of any mix of formats."""

from collections.abc import Sequence

from tickertone.reading.chunks import MAX_RECORD_BYTES, TOO_LONG
from tickertone.reading.columns import Decoded, to_columns
from tickertone.reading.formats.base import Found, Row, Skip
from tickertone.reading.formats.layout import mapped_fields
from tickertone.reading.recognising import OWN, Shortcut, recognise
from tickertone.settings.reading import ReadingSettings


def decode(records: Sequence[bytes | None], settings: ReadingSettings) -> Decoded:
    """Every record that is not blank yields at least one post or reject. Pure; never raises."""
    rows: list[Row] = []
    skips: list[Skip] = []
    unmapped = not mapped_fields(settings)
    shortcut: Shortcut = OWN
    found: Found
    for index, record in enumerate(records):
        if record is None:
            found = [Skip("a tombstone: a record with no value", "malformed")]
        elif len(record) > MAX_RECORD_BYTES:
            found = [Skip(TOO_LONG, "malformed")]
        elif not record or record.isspace():
            continue
        elif not record.isascii() and (fault := _encoding_fault(record)):
            found = [Skip(fault, "malformed")]
        else:
            try:
                found = shortcut(record).read() if unmapped else ()
            except ValueError, RecursionError:
                found = ()
            if not found:
                found, next_shortcut = recognise(record, settings)
                shortcut = next_shortcut or shortcut
        for item in found:
            item.record = index
            if isinstance(item, Row):
                rows.append(item)
            else:
                skips.append(item)
    return to_columns(rows, skips, settings)


def _encoding_fault(record: bytes) -> str | None:
    """The JSON decoder checks only the fields that it keeps."""
    try:
        record.decode()
    except UnicodeDecodeError as error:
        return f"not UTF-8 (byte {error.start})"
    return None
