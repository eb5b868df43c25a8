"""Take mentions out of every number, and out of history. Each does so in one transaction."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Literal

import polars as pl

from tickertone.pipeline.mentions import is_blocked
from tickertone.store.buckets import delete_empty_series, ticker_groups
from tickertone.store.catalog import new_generation, recorded_settings
from tickertone.store.database import Database
from tickertone.store.mentions import mentions_of, remove_mentions
from tickertone.store.refresh import refresh
from tickertone.store.schema import columns_of
from tickertone.store.transaction import Transaction

type Blockable = Literal["source", "author"]

WHO_POSTED = "SELECT id, source, author, handle FROM posts"
DELETE_UNUSED_POSTS = """
DELETE FROM posts WHERE id IN (
    SELECT id FROM posts
    EXCEPT SELECT post FROM current_mentions EXCEPT SELECT post FROM replaced_mentions)"""


def forget_series(db: Database, column: Literal["ticker", "scorer"], names: Sequence[str]) -> int:
    """Delete all rows of some tickers or scorers, pruned days too. Returns how many mentions."""
    with _forgetting(db) as tx:
        deleted = 0
        for name in names:
            deleted += tx.execute(f"DELETE FROM current_mentions WHERE {column} = :n", n=name)
            for table in ["replaced_mentions", "details", "buckets", "alerts"]:
                tx.execute(f"DELETE FROM {table} WHERE {column} = :n", n=name)
            if column == "scorer":
                tx.execute("DELETE FROM scorers WHERE name = :n", n=name)
        tx.execute(DELETE_UNUSED_POSTS)
    return deleted


def forget_posts(db: Database, kind: Blockable, names: Sequence[str]) -> int:
    """Delete the posts of some sources or authors, and block them. Returns how many mentions."""
    with _forgetting(db) as tx:
        tx.upsert("blocked", _blocked_rows(kind, names), key=["kind", "name"])
        blocked = is_blocked({kind: _blocked_rows(kind, names)["name"].to_list()})
        who = columns_of("posts", "id source author handle")
        pages = [page.filter(blocked) for page in tx.stream(WHO_POSTED, who)]
        posts = pl.concat([pl.DataFrame(schema=dict(who)), *pages])
        ids, deleted = posts.select(post="id"), 0
        for group in ticker_groups(tx) if posts.height else []:
            mentions = mentions_of(tx, group).join(ids, on="post")
            remove_mentions(tx, mentions, recorded_settings(tx)["resolutions"])
            history = mentions_of(tx, group, "replaced_mentions").join(ids, on="post")
            tx.delete("replaced_mentions", history.select("ticker", "day", "post").unique())
            deleted += mentions.height
        tx.delete("posts", posts.select("id"))
        for name in names if kind == "source" else []:
            for table in "activity", "arrivals":
                tx.execute(f"DELETE FROM {table} WHERE lower(source) = lower(:n)", n=name)
    return deleted


def unblock(db: Database, kind: Blockable, names: Sequence[str]) -> None:
    with db.write() as tx:
        tx.delete("blocked", _blocked_rows(kind, names))
        new_generation(tx)


def _blocked_rows(kind: Blockable, names: Sequence[str]) -> pl.DataFrame:
    plain = sorted({name.strip().removeprefix("@").lower() for name in names})
    return pl.DataFrame({"kind": kind, "name": plain})


@contextmanager
def _forgetting(db: Database) -> Iterator[Transaction]:
    with db.write_all() as tx:
        new_generation(tx)
        yield tx
        delete_empty_series(tx)
    refresh(db)
    db.scrub()
