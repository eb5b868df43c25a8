"""Tweets as Twitter's API v1.1 gives them, and as snscrape saves them."""

from msgspec import Struct
from msgspec.structs import replace

from tickertone.reading.formats.base import Count, Format, Found, Row, Skip, deletion

SOURCE = "twitter"  # Shared by every format of X, so that copies and deletes match across them.


class User(Struct, gc=False):
    id_str: str | None = None
    screen_name: str | None = None
    followers_count: Count | None = None
    statuses_count: Count | None = None


NOBODY = User()


class Extended(Struct, gc=False):
    full_text: str | None = None


class Original(Struct, gc=False):
    id_str: str | None = None
    text: str | None = None
    full_text: str | None = None
    extended_tweet: Extended | None = None


class Tweet(Format):
    id_str: str
    created_at: str
    text: str | None = None
    full_text: str | None = None
    extended_tweet: Extended | None = None
    retweeted_status: Original | None = None
    lang: str | None = None
    user: User | None = None

    def read(self) -> Found:
        original, user = self.retweeted_status, self.user or NOBODY
        body = original or self
        extended = body.extended_tweet
        text = (extended and extended.full_text) or body.full_text or body.text
        if text is None:
            raise ValueError("Object missing required field `text`")
        row = Row(
            SOURCE,
            self.id_str,
            self.created_at,
            text,
            self.lang,
            user.id_str,
            user.screen_name,
            user.followers_count,
            user.statuses_count,
            original.id_str if original else None,
        )
        return (row,)


class Status(Struct):
    id_str: str | None = None
    id: str | int | None = None


class Withdrawn(Struct):
    status: Status | None = None
    tweet: Status | None = None  # As v2's compliance stream names it.
    # As `publish` writes a notice whose source the user has renamed.
    source: str | None = None
    renamed: str | None = None
    id: str | int | None = None
    author: str | None = None


class Delete(Format):
    delete: Withdrawn

    def read(self) -> Found:
        notice, post = self.delete, self.delete.status or self.delete.tweet
        if notice.source:
            return [
                replace(deletion(notice.source, notice.id, notice.author), renamed=notice.renamed)
            ]
        if post and (post_id := post.id_str or post.id):
            return [deletion(SOURCE, post_id)]
        return [Skip("a notice that deletes no post")]


class ScrapedUser(Struct, gc=False, rename="camel"):
    id: str | int | None = None
    username: str | None = None
    followers_count: Count | None = None
    statuses_count: Count | None = None


class Scraped(Format, rename="camel"):
    """A tweet as snscrape saves it."""

    id: str | int
    date: str
    content: str | None = None
    raw_content: str | None = None  # Its name in later versions.
    lang: str | None = None
    user: ScrapedUser | None = None
    retweeted_tweet: Scraped | None = None

    def read(self) -> Found:
        original, user = self.retweeted_tweet, self.user or ScrapedUser()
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
