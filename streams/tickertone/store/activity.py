"""When each source was last heard from. Every post counts, with a ticker or without, so that a
dead feed looks different from a quiet market."""

from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

from tickertone.store.state import get_state, put_state
from tickertone.store.transaction import Transaction

MOST_SOURCES = 50


def note_activity(tx: Transaction, newest_posts: Mapping[str, datetime]) -> None:
    if not newest_posts:
        return
    sources = source_activity(tx)
    for source, newest in newest_posts.items():
        before = sources.pop(source, {}).get("newest_post", newest)
        sources[source] = {"received_at": datetime.now(UTC), "newest_post": max(before, newest)}
    put_state(tx, "activity", dict(list(sources.items())[-MOST_SOURCES:]))


def source_activity(tx: Transaction) -> dict[str, dict[str, Any]]:
    """For each source, when a post was last `received_at`, and the time of its `newest_post`."""
    return {
        source: {name: datetime.fromisoformat(time) for name, time in times.items()}
        for source, times in (get_state(tx, "activity") or {}).items()
    }
