"""Posts from Reddit and StockTwits."""

from msgspec import Struct, field

from tickertone.reading.formats.base import Count, Format, Found, Row, Skip, deletion, joined

GONE = ("[deleted]", "[removed]")


class Archive(Struct, gc=False):
    was_deleted_later: bool | None = None


class RedditPost(Format):
    """A comment or a submission, from the API or from a Pushshift-style dump."""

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
            return (deletion("reddit", self.id),)
        body = self.body or self.selftext
        text = joined(self.title, None if body in GONE else body)
        if not text:
            return (Skip("a comment whose text is gone"),)
        author = None if self.author in GONE else self.author
        time = str(self.created_utc)
        return (Row("reddit", self.id, time, text, None, author, author, forum=self.subreddit),)


class User(Struct, gc=False):
    id: str | int | None = None
    username: str | None = None
    followers: Count | None = None
    ideas: Count | None = None


class Symbol(Struct, gc=False):
    symbol: str


class Twit(Format):
    """A StockTwits message."""

    id: str | int
    created_at: str
    body: str
    user: User | str | None = None
    symbols: list[Symbol | str] | None = None

    def read(self) -> Found:
        user = self.user if isinstance(self.user, User) else User(username=self.user)
        symbols = [each if isinstance(each, str) else each.symbol for each in self.symbols or ()]
        row = Row(
            "stocktwits",
            str(self.id),
            self.created_at,
            self.body,
            author=user.username if user.id is None else str(user.id),
            handle=user.username,
            author_followers=user.followers,
            author_posts=user.ideas,
            tickers=",".join(symbols) or None,
        )
        return (row,)
