"""One small record of each format, about fictional companies, and ways to read them."""

import json
from datetime import UTC, datetime

import polars as pl

from tickertone.reading import Problem, decode, read_chunks
from tickertone.settings.reading import ReadingSettings

WHEN = datetime(2024, 3, 14, 14, 30, tzinfo=UTC)
ISO, UNIX = "2024-03-14T14:30:00Z", 1710426600
TEXT, ESCAPED = "$ACME & co soar", "$ACME &amp; co soar"
POSTS = "app.bsky.feed.post"

OWN = {"id": "1", "created_at": ISO, "text": TEXT}
TWEET = {
    "created_at": "Thu Mar 14 14:30:00 +0000 2024",
    "id": 1,
    "id_str": "1",
    "text": ESCAPED,
    "user": {"id_str": "7", "screen_name": "ann", "followers_count": 12, "statuses_count": 34},
    "lang": "en",
}
X_USER = {
    "id": "7",
    "username": "ann",
    "public_metrics": {"followers_count": 12, "tweet_count": 34},
}
X_POST = {"id": "1", "created_at": ISO, "text": ESCAPED, "author_id": "7", "lang": "en"}
COMMIT = {
    "operation": "create",
    "collection": POSTS,
    "rkey": "3k",
    "record": {"text": TEXT, "langs": ["de", "en"], "createdAt": "2001-01-01T00:00:00Z"},
}
REDDIT = {"id": "1", "created_utc": UNIX, "subreddit": "stocks", "author": "ann", "body": ESCAPED}
TWIT = {
    "id": 1,
    "body": ESCAPED,
    "created_at": ISO,
    "user": {"id": 7, "username": "ann", "followers": 12, "ideas": 34},
    "symbols": [{"id": 5, "symbol": "ACME"}],
}
FORMATS = {
    "own": OWN,
    "twitter": TWEET,
    "x flattened": X_POST | {"author": X_USER},
    "x stream": {"data": X_POST, "includes": {"users": [X_USER]}, "matching_rules": []},
    "x page": {"data": [X_POST], "includes": {"users": [X_USER]}, "meta": {"result_count": 1}},
    "snscrape": {
        "_type": "snscrape.modules.twitter.Tweet",
        "id": 1,
        "date": "2024-03-14T14:30:00+00:00",
        "rawContent": ESCAPED,
        "user": {"id": 7, "username": "ann", "followersCount": 12, "statusesCount": 34},
    },
    "jetstream": {"did": "did:plc:a", "time_us": UNIX * 10**6, "kind": "commit", "commit": COMMIT},
    "jetstream v2": {"$type": "message", "payload": COMMIT | {"did": "did:plc:a", "time": ISO}},
    "reddit": REDDIT,
    "stocktwits": {"response": {"status": 200}, "messages": [TWIT]},
    "usual names": {"uuid": "1", "Published At": ISO, "message": TEXT, "user": {"name": "ann"}},
}


def line(record):
    return record if isinstance(record, bytes | None) else json.dumps(record).encode()


def lines(count):
    return b"".join(
        line(OWN | {"id": str(n), "text": f"café {n**7}"}) + b"\n" for n in range(count)
    )


def decoded(*records, **settings):
    return decode(list(map(line, records)), ReadingSettings(**settings))


def only_post(record, **settings):
    result = decoded(record, **settings)
    assert not result.rejects
    (post,) = result.posts.to_dicts()
    return post


def read(*paths, **settings):
    """The posts, the rejects' details and the problems of some files."""
    settings = ReadingSettings(**settings)
    posts, rejects, problems = [decode([], settings).posts], [], []
    for chunk in read_chunks(paths, settings):
        if isinstance(chunk, Problem):
            problems.append(chunk.message)
        else:
            result = decode(chunk.lines, settings)
            posts.append(result.posts)
            rejects += [reject.detail for reject in result.rejects]
    return pl.concat(posts).drop("record"), rejects, problems


def read_whole(*paths, **settings):
    posts, rejects, problems = read(*paths, **settings)
    assert (rejects, problems) == ([], [])
    return posts
