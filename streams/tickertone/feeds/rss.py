"""Poll one RSS or Atom feed with conditional GET, passing on each item once."""

import io
import logging
import time
from collections.abc import Generator, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime

import feedparser
import msgspec
import polars as pl
from xxhash import xxh3_64_hexdigest

from tickertone.errors import TickertoneError
from tickertone.feeds import Context, Delivery
from tickertone.feeds.web import Web, host_of
from tickertone.logs import printable
from tickertone.pipeline.batch import CLOCK_SKEW
from tickertone.reading import decode
from tickertone.reading.fetching import Fetched, FetchError, retry_after
from tickertone.reading.formats.base import joined
from tickertone.reading.news import feed_posts
from tickertone.reading.rows import post_lines
from tickertone.reading.streams import without_secrets
from tickertone.settings import Settings
from tickertone.settings.reading import ReadingSettings
from tickertone.settings.secrets import cipher

log = logging.getLogger(__name__)

LONGEST_PAUSE = 3600
REMEMBERED = 1000  # Items kept in mind after they have left the feed, in case they come back.


class Cursor(msgspec.Struct):
    """What is remembered of a feed between polls and runs."""

    moved_to: str | None = None
    """Saved encrypted with the feed's own address, because it may hold the same token."""
    etag: str | None = None
    modified: str | None = None
    not_before: float = 0
    gone: bool = False
    seen: tuple[str, ...] = ()


@dataclass
class Feed:
    """A source of one feed's items. With `once` it polls one time, and raises if that fails."""

    url: str
    web: Web
    settings: Settings
    once: bool = False
    afresh: bool = False
    number: int = 1
    """Its position among the feeds, which tells apart those of one host in messages."""

    def __post_init__(self) -> None:
        self.web.check(self.url)
        self._key = f"rss-{xxh3_64_hexdigest(self.url.encode())}"  # The address may hold a secret.
        self._name = f"feed {self.number} at {host_of(self.url)}"
        self._cursor = Cursor()

    def __call__(self, context: Context) -> Iterator[Delivery]:
        if not self.afresh:
            self._cursor = self._restored(context.saved(self._key) or {})
        every = pause = self.settings.feeds.rss_every
        while True:
            try:
                yield from self._poll()
                pause = every
            except Exception as error:  # A parser's crash on one reply must not end the feed.
                said = str(error) if isinstance(error, TickertoneError) else type(error).__name__
                said = said.removeprefix(f"{without_secrets(self._address)}: ")
                cause = f"{self._name}: {printable(said)}"
                if not self.once:
                    log.warning("%s", cause)
                if self.once or self._cursor.gone:
                    raise TickertoneError(cause) from error
                pause = max(min(2 * pause, LONGEST_PAUSE), every)
            if self.once or context.wait(max(pause, self._cursor.not_before - time.time())):
                return

    def _poll(self) -> Iterator[Delivery]:
        cursor = self._cursor
        if cursor.gone:
            raise TickertoneError("it is gone (410); pass --afresh to ask again")
        if (left := cursor.not_before - time.time()) > 0.1:
            raise TickertoneError(f"it has asked for a pause of {left:.0f} s more")
        address = self._address
        typed = host_of(address) == host_of(self.url)  # A redirect earns no trust by being saved.
        try:
            reply = self.web.get(address, typed=typed, etag=cursor.etag, modified=cursor.modified)
        except FetchError as error:
            cursor.gone = error.status == 410
            cursor.not_before = time.time() + retry_after(error.headers)
            yield self._delivery([])
            raise
        if reply.status != 304:
            complete = yield from self._new_items(reply.body)
            # Only now, or a restart would be told that nothing is new.
            cursor.etag, cursor.modified = _ascii(reply, "ETag"), _ascii(reply, "Last-Modified")
            if not complete:
                cursor.etag = cursor.modified = None
        if reply.moved_to:
            log.info("%s has moved to %s", self._name, without_secrets(reply.moved_to))
            cursor.moved_to = reply.moved_to
        yield self._delivery([])

    def _new_items(self, body: bytes) -> Generator[Delivery, None, bool]:
        """Yield the items not seen before. Returns false if one must wait for its time to come."""
        cursor, (posts, fault) = self._cursor, feed_posts(body)
        marks = [xxh3_64_hexdigest(msgspec.json.encode([each.id, each.text])) for each in posts]
        lines = list(post_lines(posts, self.settings.reading))
        unreadable, early = _badly_dated(lines)
        for at in unreadable | early:  # So that the item is new again once its time is usable.
            marks[at] = xxh3_64_hexdigest(lines[at])
        seen = set(cursor.seen)
        new = {mark: at for at, mark in enumerate(marks) if mark not in seen}
        if new and self.settings.feeds.rss_full_text:
            entries = feedparser.parse(io.BytesIO(body)).entries
            for mark, at in new.items():
                record = self._with_article(lines[at], entries[at].get("link"))
                cursor.seen += (mark,)
                yield self._delivery([record])
        elif new:
            cursor.seen += tuple(new)
            yield self._delivery([lines[at] for at in new.values()])
        if fault:
            raise TickertoneError(fault)
        listed = set(marks)
        earlier = [mark for mark in cursor.seen if mark not in listed]
        cursor.seen = (*earlier[-REMEMBERED:], *listed)
        return not early

    def _with_article(self, line: bytes, link: str | None) -> bytes:
        """Return the record with its article after its title, if the article can be had."""
        post = msgspec.json.decode(line)
        if link and "text" in post and (article := self.web.article(link, self._address)):
            title = post["text"].partition("\n")[0]
            post["text"] = joined(title, article.removeprefix(f"{title}\n"))
        return msgspec.json.encode(post)

    @property
    def _address(self) -> str:
        return self._cursor.moved_to or self.url

    def _delivery(self, records: list[bytes]) -> Delivery:
        saved = msgspec.structs.asdict(self._cursor)
        if moved_to := self._cursor.moved_to:
            saved["moved_to"] = cipher(self.url).encrypt(moved_to.encode()).decode()
        return Delivery(records, self._key, saved)

    def _restored(self, saved: object) -> Cursor:
        cursor = msgspec.convert(saved, Cursor)
        if cursor.moved_to and "://" not in cursor.moved_to:  # Version 0.1 saved it as it was.
            cursor.moved_to = cipher(self.url).decrypt(cursor.moved_to).decode()
        return cursor


def _badly_dated(lines: list[bytes]) -> tuple[set[int], set[int]]:
    """Return the positions of the items that cannot be read, and of those dated in the future."""
    decoded = decode(lines, ReadingSettings())
    written = pl.col("posted_at") - pl.duration(days=pl.col("date_only").cast(pl.Int8))
    early = decoded.posts.filter(written > datetime.now(UTC) + CLOCK_SKEW)
    return {reject.record for reject in decoded.rejects}, set(early["record"])


def _ascii(reply: Fetched, header: str) -> str | None:
    """Return a header's value if it is ASCII, as only such a value can be sent back."""
    value = reply.headers.get(header)
    return value if value and value.isascii() else None
