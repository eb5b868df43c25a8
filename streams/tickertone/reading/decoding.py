"""Decode a batch of raw records, of any mix of formats."""

from collections.abc import Sequence

import msgspec

from tickertone.reading.columns import Decoded, to_columns
from tickertone.reading.formats.base import Found, Row, Skip
from tickertone.reading.formats.own import Post
from tickertone.reading.formats.twitter import Delete, Tweet
from tickertone.settings.reading import ReadingSettings

TWEET = msgspec.json.Decoder(Tweet).decode


def decode(records: Sequence[bytes | None], settings: ReadingSettings) -> Decoded:
    """Every record that is not blank yields at least one post or reject."""
    rows: list[Row] = []
    skips: list[Skip] = []
    for index, record in enumerate(records):
        for item in _read(record):
            item.record = index
            if isinstance(item, Row):
                rows.append(item)
            else:
                skips.append(item)
    return to_columns(rows, skips, settings)


def _read(record: bytes | None) -> Found:
    if record is None:
        return [Skip("a tombstone", "malformed")]
    try:
        try:
            return TWEET(record).read()
        except ValueError:
            if not record.strip():
                return []
        keys = msgspec.json.decode(record, type=dict[str, msgspec.Raw])
        if "limit" in keys:
            return [Skip("a limit notice")]
        if "delete" in keys:
            return msgspec.json.decode(record, type=Delete).read()
        if "id_str" in keys:
            return TWEET(record).read()
        return msgspec.json.decode(record, type=Post).read()
    except (ValueError, RecursionError) as error:
        return [Skip(str(error), "malformed")]
