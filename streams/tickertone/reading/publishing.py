"""Make records independent of the settings that they were read with."""

from collections import defaultdict

import polars as pl
from msgspec.json import encode

from tickertone.reading.chunks import unreadable
from tickertone.reading.decoding import decode
from tickertone.reading.formats.own import Post
from tickertone.reading.times import iso_times
from tickertone.settings.reading import ReadingSettings


def portable(records: list[bytes], settings: ReadingSettings) -> list[bytes]:
    """Rewrite in the own shape each record whose meaning a mapping or a time zone changes.

    A worker that was given neither then stores what a replay with them would.
    """
    if settings == ReadingSettings():
        return records
    meant, plain = decode(records, settings), decode(records, ReadingSettings())
    differing = meant.posts.join(plain.posts, meant.posts.columns, "anti", nulls_equal=True)
    changed = {*differing["record"]}
    changed |= {reject.record for reject in set(meant.rejects) - set(plain.rejects)}

    entries = defaultdict[int, list[bytes]](list)
    posts = meant.posts.filter(pl.col("record").is_in(changed))
    for row in posts.with_columns(time=iso_times(settings.timezone)).iter_rows(named=True):
        post = Post(
            id=row["post_id"],
            created_at=row["time"],
            text=row["text"].replace("&", "&amp;"),  # Entities will be decoded again.
            lang=None if row["english"] else "und",
            author=row["author"],
            tickers=row["tickers"] and row["tickers"].split(","),
            source=row["source"],
            author_followers=row["author_followers"],
            author_posts=row["author_posts"],
            news=row["channel"] == "news",
        )
        entries[row["record"]].append(encode(post))
    for reject in meant.rejects:
        if reject.record in changed:
            content = records[reject.record][:2000].decode(errors="replace")
            entries[reject.record].append(unreadable(reject.detail, content))
    return [_joined(entries[at]) if at in changed else record for at, record in enumerate(records)]


def _joined(entries: list[bytes]) -> bytes:
    return entries[0] if len(entries) == 1 else b"[%b]" % b",".join(entries)
