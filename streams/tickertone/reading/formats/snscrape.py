"""Tweets as snscrape saves them."""

from msgspec import Struct

from tickertone.reading.formats.base import Count, Format, Found, Row
from tickertone.reading.formats.twitter import SOURCE


class User(Struct, gc=False, rename="camel"):
    id: str | int | None = None
    username: str | None = None
    followers_count: Count | None = None
    statuses_count: Count | None = None


class Scraped(Format, rename="camel"):
    id: str | int
    date: str
    content: str | None = None
    raw_content: str | None = None  # Its name in later versions.
    lang: str | None = None
    user: User | None = None
    retweeted_tweet: Scraped | None = None

    def read(self) -> Found:
        original, user = self.retweeted_tweet, self.user or User()
        body = original or self
        text = body.raw_content or body.content
        if text is None:
            raise ValueError("Object missing required field `content`")
        row = Row(
            SOURCE,
            str(self.id),
            self.date,
            text,
            self.lang,
            None if user.id is None else str(user.id),
            user.username,
            user.followers_count,
            user.statuses_count,
            str(original.id) if original else None,
        )
        return (row,)
