"""Events of Bluesky's Jetstream, in both of its protocols."""

import msgspec
from msgspec import Raw, Struct

from tickertone.reading.formats.base import Format, Found, Row, Skip, deletion

SOURCE = "bluesky"
POSTS = "app.bsky.feed.post"


class Record(Struct, gc=False):
    text: str
    langs: list[str] | None = None


class Account(Struct, gc=False):
    status: str | None = None  # An account that is deactivated or suspended can come back.


class Commit(Struct, gc=False):
    collection: str | None = None
    operation: str | None = None
    rkey: str = ""
    record: Raw = Raw(b"null")  # Other collections hold records of any shape.

    def found(self, did: str, time: str, account: Account | None) -> Found:
        """`time` is the server's: a record's own `createdAt` is only its author's claim."""
        if account and account.status == "deleted":
            return (deletion(SOURCE, None, did),)
        if self.collection != POSTS:
            return (Skip("a Bluesky event other than a post"),)
        post_id = f"at://{did}/{POSTS}/{self.rkey}"
        if self.operation == "delete":
            return (deletion(SOURCE, post_id),)
        record = RECORD.decode(self.record)
        return (Row(SOURCE, post_id, time, record.text, ",".join(record.langs or ()), did),)


class Event(Format):
    did: str
    time_us: int
    commit: Commit | None = None
    account: Account | None = None

    def read(self) -> Found:
        return (self.commit or Commit()).found(self.did, str(self.time_us), self.account)


class Payload(Commit):
    did: str = ""
    time: str = ""
    account: Account | None = None


class Message(Format):
    """The second protocol, whose events are flat."""

    payload: Payload

    def read(self) -> Found:
        return self.payload.found(self.payload.did, self.payload.time, self.payload.account)


RECORD = msgspec.json.Decoder(Record)
