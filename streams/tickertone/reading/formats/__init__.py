"""One small adapter for each format of record, and the fields by which each is recognised."""

from tickertone.reading.formats import bluesky, forums, native, twitter, x
from tickertone.reading.formats.base import Format

# A record has the first format whose fields it has all of.
MARKS: list[tuple[tuple[str, ...], type[Format]]] = [
    (("id_str", "created_at"), twitter.Tweet),
    (("delete",), twitter.Delete),
    (("time_us", "did"), bluesky.Event),
    (("$type", "payload"), bluesky.Message),
    (("created_utc", "subreddit"), forums.RedditPost),
    (("includes", "data"), x.Page),
    (("matching_rules", "data"), x.Page),
    (("renderedContent", "date"), twitter.Scraped),
    (("_type", "date", "user"), twitter.Scraped),
    (("retweetedTweet", "date"), twitter.Scraped),
    (("body", "created_at", "user", "id"), forums.Twit),
    (("tickers", "author_id", "created_at", "text", "id"), native.Post),
    (("author_id", "created_at", "text", "id"), x.XPost),
    (("edit_history_tweet_ids", "text"), x.XPost),
    (("referenced_tweets", "text"), x.XPost),
    (("note_tweet", "text"), x.XPost),
    (("edit_history_post_ids", "text"), x.XPost),
    (("referenced_posts", "text"), x.XPost),
    (("note_post", "text"), x.XPost),
    (("unreadable",), native.Unreadable),
]
