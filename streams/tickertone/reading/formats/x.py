"""X's API v2: pages, stream lines, flattened posts and compliance events.

X has renamed `tweet` to `post` in the names of fields, and both spellings are read.
"""

from collections.abc import Mapping

import msgspec
from msgspec import Raw, Struct

from tickertone.reading.formats.base import Count, Format, Found, Row, Skip, deletion
from tickertone.reading.formats.twitter import SOURCE

MAX_PAGE_TEXT = 2**25


class Metrics(Struct, gc=False):
    followers_count: Count | None = None
    tweet_count: Count | None = None
    post_count: Count | None = None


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
    note_post: Note | None = None


class Includes(Struct, gc=False):
    users: tuple[User, ...] = ()
    tweets: tuple[Reference, ...] = ()
    posts: tuple[Reference, ...] = ()


class XPost(Format):
    id: str | int
    text: str
    created_at: str | None = None
    note_tweet: Note | None = None
    note_post: Note | None = None
    referenced_tweets: tuple[Reference, ...] | None = None
    referenced_posts: tuple[Reference, ...] | None = None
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
        for reference in self.referenced_tweets or self.referenced_posts or ():
            if reference.type in ("retweeted", "reposted"):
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
            metrics.post_count if metrics.tweet_count is None else metrics.tweet_count,
            original_id,
        )


class Page(Format):
    """A reply with a list of posts, or a stream's line with one."""

    data: list[Raw] | XPost
    includes: Includes = msgspec.field(default_factory=Includes)

    def read(self) -> Found:
        users = {user.id: user for user in self.includes.users}
        posts = {post.id: post for post in self.includes.tweets + self.includes.posts}
        if isinstance(self.data, XPost):
            return (self.data.within(users, posts),)
        found: list[Row | Skip] = []
        size = 0
        for entry in self.data:
            try:
                item = POST.decode(entry).within(users, posts)
            except msgspec.ValidationError as error:
                item = Skip(str(error), "malformed")
            item.entry = bytes(entry)
            found.append(item)
            size += len(item.text) + len(item.handle or "") if isinstance(item, Row) else 0
        if size > MAX_PAGE_TEXT:  # Many entries can refer to one long text.
            raise ValueError(f"the page's posts have more than {MAX_PAGE_TEXT:,} characters")
        return found or [Skip("an empty page")]


class Compliance(Format):
    """A line of a batch compliance job's results."""

    id: str
    action: str
    reason: str | None = None

    def read(self) -> Found:
        if self.action == "delete" and self.reason != "scrub_geo":  # That removes only a location.
            return [deletion(SOURCE, self.id)]
        return [Skip("a compliance notice")]


def _full_text(post: XPost | Reference) -> str:
    note = post.note_tweet or post.note_post
    return (note and note.text) or post.text or ""


POST = msgspec.json.Decoder(XPost)
