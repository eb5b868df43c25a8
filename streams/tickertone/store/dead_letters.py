"""Records that were set aside, with their bytes, their origin and the reason."""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Annotated, Any, Literal, Self

import polars as pl
from msgspec import Meta, Struct
from xxhash import xxh3_64_hexdigest

from tickertone.pipeline.batch import DeadLetter
from tickertone.store.database import Database
from tickertone.store.schema import columns_of
from tickertone.store.transaction import Transaction

LETTER = columns_of("dead_letters", "id origin reason detail raw")
NAMED_POST = columns_of("dead_letter_posts")
ID_FIELD = re.compile(rb'"(id|id_str|did|rkey)"\s*:\s*"?([\w:./-]{1,200})')

PAGE = """
SELECT id, origin, reason, detail, raw, stored_at FROM dead_letters
WHERE id > :after AND reason = COALESCE(:reason, reason) ORDER BY id LIMIT 500"""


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
    """A record's id comes from its origin and bytes, so one that is read again is kept once."""
    rows = []
    for origin, reason, detail, raw in letters:
        origin, detail = _storable(origin), _storable(detail)
        letter_id = xxh3_64_hexdigest(origin.encode() + b"\0" + (raw or b""))
        rows.append((letter_id, origin, reason, detail, raw))
    return pl.DataFrame(rows, dict(LETTER), orient="row").unique("id").sort("id")


def ids_in(raw: bytes) -> set[str]:
    """The ids by which a delete notice could name a record, however broken the rest of it is.

    >>> sorted(ids_in(b'{"id_str": "7", "retweeted_status": {"id": 5, "text": "cut sh'))
    ['5', '7']
    """
    fields = [(name.decode(), value.decode()) for name, value in ID_FIELD.findall(raw)]
    ids = {value for name, value in fields if name != "rkey"}
    first = dict(reversed(fields))
    if "did" in first and "rkey" in first:
        ids.add(f"at://{first['did']}/app.bsky.feed.post/{first['rkey']}")
    return ids


def set_aside(tx: Transaction, letters: Sequence[DeadLetter]) -> None:
    """Store the letters, but for those that hold a post which has been deleted."""
    if not letters:
        return
    rows = letter_rows(letters)
    pairs = [(id, each) for id, raw in rows["id", "raw"].iter_rows() for each in ids_in(raw or b"")]
    named = pl.DataFrame(pairs, dict(NAMED_POST), orient="row").sort(*NAMED_POST)
    ids = named.select("post_id").unique()
    accounts = tx.lookup(
        "erased_accounts", ids.rename({"post_id": "author"}), {"author": pl.String}
    )
    deleted = [*tx.lookup("erasures", ids, {"post_id": pl.String})["post_id"], *accounts["author"]]
    erased = named.filter(pl.col("post_id").is_in(deleted))["letter"].implode()
    tx.upsert("dead_letters", rows.filter(~pl.col("id").is_in(erased)), key=["id"])
    tx.upsert("dead_letter_posts", named.filter(~pl.col("letter").is_in(erased)), list(NAMED_POST))


def sweep_letters(tx: Transaction, notices: pl.DataFrame) -> int:
    """Delete the letters that hold a post or an account which the notices name."""
    ids = notices.select(pl.coalesce("post_id", "author")).unique()
    letters = tx.lookup("dead_letter_posts", ids, {"letter": pl.String})
    delete_letters(tx, letters.select(id="letter").unique())
    return letters.height


def pages_of_letters(
    db: Database, reason: str | None = None, ids: Sequence[str] = ()
) -> Iterator[pl.DataFrame]:
    """The letters with that reason and one of those ids, where given, in order of id."""
    after = ""
    while True:
        with db.read() as tx:
            page = tx.query(PAGE, columns_of("dead_letters"), after=after, reason=reason)
        if page.is_empty():
            return
        after = page["id"][-1]
        yield page.filter(pl.col("id").is_in(ids)) if ids else page


def delete_letters(tx: Transaction, ids: pl.DataFrame) -> None:
    ids = ids.sort("id")
    tx.delete("dead_letters", ids)
    tx.delete("dead_letter_posts", ids.rename({"id": "letter"}))


def _storable(text: str) -> str:
    """File names and error messages can hold what a text column cannot."""
    return text.encode(errors="replace").decode().replace("\0", "")
