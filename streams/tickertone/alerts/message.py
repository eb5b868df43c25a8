"""What an alert says, in a form that Slack, Discord and other programs can all read."""

import re
from html import escape
from textwrap import shorten
from typing import Any

import polars as pl
from xxhash import xxh3_128_hexdigest

from tickertone.logs import plain
from tickertone.store import Database
from tickertone.store.alerts import ALERT, KEY, drivers

MOST_POSTS = 5
DISCORD_CHARACTERS = 2000
DISCORD_SUPPRESS_EMBEDS = 4
CALL_TO_ALL = re.compile(r"@(?=(everyone|here|channel|all)\b)", re.IGNORECASE)


def describe(db: Database, alert: dict[str, Any]) -> dict[str, Any]:
    """Return the alert with its idempotency key, and the posts that lean furthest its way.

    Posts are read when it is sent, so that an erased one is never passed on.
    """
    with db.read() as tx:
        posts = drivers(tx, alert, MOST_POSTS).with_columns(pl.col("text").str.head(1000))
    key = xxh3_128_hexdigest(" ".join([db.id, *(str(alert[name]) for name in KEY)]).encode())
    return {"id": key, **{name: alert[name] for name in ALERT}, "drivers": posts.to_dicts()}


def summary(alert: dict[str, Any]) -> list[str]:
    """Return a headline, then a line for each post."""
    figures = [
        f"{name} {alert[name]:+.1f}" for name in ["z", "volume_z"] if alert[name] is not None
    ]
    bucket = "{scorer}, {resolution} from {bucket:%Y-%m-%d %H:%M} UTC".format_map(alert)
    size = "{posts} posts by {authors} authors".format_map(alert)
    return [
        f"{alert['ticker']}: {', '.join(figures)} ({bucket}; {size})",
        *(f"{post['score']:+.2g}  {shorten(post['text'], 280)}" for post in alert["drivers"]),
    ]


def chat_message(lines: list[str]) -> dict[str, Any]:
    """Return Slack's fields and Discord's together; each service ignores the other's.

    In neither can a post notify anyone, disguise a link or show a preview.
    """
    text = CALL_TO_ALL.sub("@\N{ZERO WIDTH SPACE}", "\n".join(map(plain, lines)))
    # Discord formats nothing within a code block. An emoji may count as two characters.
    room = 2 * (DISCORD_CHARACTERS - len("```\n\n```"))
    code = text.replace("`", "'").encode("utf-16-le")[:room].decode("utf-16-le", "ignore")
    return {
        "text": escape(text, quote=False),
        "mrkdwn": False,
        "unfurl_links": False,
        "unfurl_media": False,
        "content": f"```\n{code}\n```",
        "allowed_mentions": {"parse": []},
        "flags": DISCORD_SUPPRESS_EMBEDS,
    }
