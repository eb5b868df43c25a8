"""X's API v2: pages, stream lines, flattened posts and compliance events."""

from collections.abc import Mapping

import msgspec
from msgspec import Raw, Struct

from tickertone.reading.formats.base import Count, Format, Found, Row, Skip, deletion
from tickertone.reading.formats.twitter import SOURCE


class Metrics(Struct, gc=False):
    followers_count: Count | None = None
    tweet_count: Count | None = None


class User(Struct, gc=False):
    id: str | None = None
    username: str | None = None
    public_metrics: Metrics | None = None


class Note(Struct, gc=False):
    text: str | None = None


class Reference(Struct, gc=False):
    """Another post. Its text is here once flattened, and otherwise in the page's `includes`."""

    id: str
    type: str | None = None
    text: str | None = None
    note_tweet: Note | None = None


class Includes(Struct, gc=False):
    users: tuple[User, ...] = ()
    tweets: tuple[Reference, ...] = ()


class XPost(Format):
    id: str | int
    text: str
    created_at: str | None = None
    note_tweet: Note | None = None
    referenced_tweets: tuple[Reference, ...] | None = None
    lang: str | None = None
    author_id: str | int | None = None
    author: User | str | None = None

    def read(self) -> Found:
        return (self.within({}, {}),)

    def within(
        self, users: Mapping[str | None, User], posts: Mapping[str, Reference]
    ) -> Row | Skip:
        if self.created_at is None:
            return Skip("no time: ask X for created_at in tweet.fields", "malformed")
        text, original_id = _full_text(self), None
        for reference in self.referenced_tweets or ():
            if reference.type == "retweeted":
                original_id = reference.id
                text = _full_text(posts.get(original_id, reference)) or text
        author = None if self.author_id is None else str(self.author_id)
        user = self.author or users.get(author) or User()
        if isinstance(user, str):
            user = User(username=user)
        metrics = user.public_metrics or Metrics()
        return Row(
            SOURCE,
            str(self.id),
            self.created_at,
            text,
            self.lang,
            author or user.id,
            user.username,
            metrics.followers_count,
            metrics.tweet_count,
            original_id,
        )


class Page(Format):
    """A reply with a list of posts, or a stream's line with one."""

    data: list[Raw] | XPost
    includes: Includes = msgspec.field(default_factory=Includes)

    def read(self) -> Found:
        users = {user.id: user for user in self.includes.users}
        posts = {post.id: post for post in self.includes.tweets}
        if isinstance(self.data, XPost):
            return (self.data.within(users, posts),)
        found: list[Row | Skip] = []
        for entry in self.data:
            try:
                found.append(POST.decode(entry).within(users, posts))
            except msgspec.ValidationError as error:
                found.append(Skip(str(error), "malformed"))
        return found or [Skip("an empty page")]


class Compliance(Format):
    """A line of a batch compliance job's results."""

    id: str
    action: str
    reason: str | None = None

    def read(self) -> Found:
        if self.action == "delete" and self.reason != "scrub_geo":  # That removes only a place.
            return [deletion(SOURCE, self.id)]
        return [Skip("a compliance notice")]


def _full_text(post: XPost | Reference) -> str:
    return (post.note_tweet and post.note_tweet.text) or post.text or ""


POST = msgspec.json.Decoder(XPost)
