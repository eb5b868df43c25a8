"""Reddit's comments and submissions, from its API or from Pushshift-style dumps."""

from msgspec import Struct, field

from tickertone.reading.formats.base import Format, Found, Row, Skip, deletion, joined

SOURCE = "reddit"
GONE = ("[deleted]", "[removed]")


class Archive(Struct, gc=False):
    was_deleted_later: bool | None = None


class Thing(Format):
    id: str
    created_utc: int | float | str
    subreddit: str | None = None
    author: str | None = None
    title: str | None = None
    selftext: str | None = None
    body: str | None = None
    archive: Archive | None = field(default=None, name="_meta")

    def read(self) -> Found:
        if self.archive and self.archive.was_deleted_later:
            return (deletion(SOURCE, self.id),)
        body = self.body or self.selftext
        text = joined(self.title, None if body in GONE else body)
        if not text:
            return (Skip("a comment whose text is gone"),)
        author = None if self.author in GONE else self.author
        time = str(self.created_utc)
        return (Row(SOURCE, self.id, time, text, None, author, author, forum=self.subreddit),)
