"""What an alert says."""

from html import escape
from textwrap import shorten
from typing import Any

import polars as pl
from xxhash import xxh3_128_hexdigest

from tickertone.alerts.rules import IN_BUCKET, bucket_parameters
from tickertone.pipeline.buckets import KEY
from tickertone.pipeline.mentions import TIME
from tickertone.store import Database
from tickertone.store.transaction import Columns

POST: Columns = {
    "posted_at": TIME,
    **dict.fromkeys(["source", "post_id", "handle"], pl.String),
    "score": pl.Float64,
    "text": pl.String,
}
MOST_POSTS = 5


def describe(db: Database, alert: dict[str, Any]) -> dict[str, Any]:
    """The alert with its idempotency key, and the posts that lean furthest its way.

    Posts are read when it is sent, so that an erased one is never passed on.
    """
    order = "score" if (alert["z"] or 0) < 0 else "score DESC"
    with db.read() as tx:
        posts = tx.query(
            f"""SELECT {", ".join(POST)} {IN_BUCKET} AND text IS NOT NULL
            ORDER BY {order}, COALESCE(author_followers, 0) DESC, posted_at LIMIT {MOST_POSTS}""",
            POST,
            **bucket_parameters(alert),
        )
    key = xxh3_128_hexdigest(" ".join([db.id, *(str(alert[name]) for name in KEY)]).encode())
    drivers = posts.with_columns(pl.col("text").str.head(1000)).to_dicts()
    return {"id": key, **alert, "drivers": drivers}


def summary(alert: dict[str, Any]) -> list[str]:
    """A headline, then a line for each post."""
    figures = [
        f"{name} {alert[name]:+.1f}" for name in ["z", "volume_z"] if alert[name] is not None
    ]
    bucket = "{scorer}, {resolution} from {bucket:%Y-%m-%d %H:%M} UTC".format_map(alert)
    size = "{posts} posts by {authors} authors".format_map(alert)
    return [
        f"{alert['ticker']}: {', '.join(figures)} ({bucket}; {size})",
        *(f"{post['score']:+.2g}  {shorten(post['text'], 280)}" for post in alert["drivers"]),
    ]


def slack_payload(alert: dict[str, Any]) -> dict[str, Any]:
    """Escaping &, < and > keeps a post from writing a link or calling a channel."""
    text = escape("\n".join(summary(alert)), quote=False)
    return {"text": text, "mrkdwn": False, "unfurl_links": False, "alert": alert}
