"""Records that were set aside, with their bytes, their place and the reason."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Annotated, Any, Literal, Self

import polars as pl
from msgspec import Meta, Struct
from xxhash import xxh3_64_hexdigest

from tickertone.pipeline.batch import DeadLetter
from tickertone.pipeline.mentions import TIME
from tickertone.store.database import Database
from tickertone.store.transaction import Columns, Transaction

LETTER = {**dict.fromkeys(["id", "origin", "reason", "detail"], pl.String), "raw": pl.Binary}
STORED: Columns = {**LETTER, "stored_at": TIME}


class ListedLetter(Struct):
    """A record that was set aside, as `dead-letters list --json` prints it."""

    id: str
    origin: Annotated[str, Meta(description="A file and line, or a topic, partition and offset.")]
    reason: Literal["malformed", "future", "failed"]
    detail: str
    raw: Annotated[str | None, Meta(description="The record as text; null for a tombstone.")]
    raw_base64: Annotated[bytes | None, Meta(description="Its exact bytes.")]
    stored_at: datetime

    @classmethod
    def of(cls, row: dict[str, Any]) -> Self:
        text = None if row["raw"] is None else row["raw"].decode(errors="replace")
        fields: dict[str, Any] = row | {"raw": text, "raw_base64": row["raw"]}
        return cls(**fields)


def letter_rows(letters: Sequence[DeadLetter]) -> pl.DataFrame:
    """A record's id comes from its place and bytes, so one that is read again is kept once."""
    rows = []
    for origin, reason, detail, raw in letters:
        origin, detail = _storable(origin), _storable(detail)
        letter_id = xxh3_64_hexdigest(origin.encode() + b"\0" + (raw or b""))
        rows.append((letter_id, origin, reason, detail, raw))
    return pl.DataFrame(rows, LETTER, orient="row").unique("id", maintain_order=True)


def set_aside(tx: Transaction, letters: Sequence[DeadLetter]) -> None:
    if letters:
        tx.upsert("dead_letters", letter_rows(letters), key=["id"])


def pages_of_letters(
    db: Database, reason: str | None = None, ids: Sequence[str] = ()
) -> Iterator[pl.DataFrame]:
    """The letters with that reason and one of those ids, where given, in order of id."""
    sql = f"""SELECT {", ".join(STORED)} FROM dead_letters
        WHERE id > :after AND reason = COALESCE(:reason, reason) ORDER BY id LIMIT 500"""
    after = ""
    while True:
        with db.read() as tx:
            page = tx.query(sql, STORED, after=after, reason=reason)
        if page.is_empty():
            return
        after = page["id"][-1]
        yield page.filter(pl.col("id").is_in(ids)) if ids else page


def forget(tx: Transaction, ids: pl.DataFrame) -> None:
    tx.execute("DELETE FROM dead_letters WHERE id IN (SELECT id FROM :ids k)", ids=ids)


def _storable(text: str) -> str:
    """File names and error messages can hold what a text column cannot."""
    return text.encode(errors="replace").decode().replace("\0", "")
