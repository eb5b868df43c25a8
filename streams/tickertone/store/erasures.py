"""Delete notices. They erase what was said and who said it; the numbers stay.

A notice is committed first, and its posts are swept once every shard's lock has been held since.
A post is therefore either seen by the sweep, or written by someone who has seen the notice.
"""

import polars as pl

from tickertone.store.schema import columns_of
from tickertone.store.transaction import Transaction

PERSONAL = ["text", "author", "handle", "author_followers", "author_posts"]
NOTICE = columns_of("erasures", "post_id source")
ACCOUNT = columns_of("erased_accounts")

ANY_NOTICES = """
SELECT 1 WHERE EXISTS (SELECT 1 FROM erasures) OR EXISTS (SELECT 1 FROM erased_accounts)"""
POSTS_BY_ACCOUNT = """
SELECT p.id FROM :accounts k CROSS JOIN posts p WHERE p.source = :source AND p.author = k.author"""


def record_notices(tx: Transaction, notices: pl.DataFrame) -> None:
    """Remember the notices, for their posts may come later. Each names a post or an account."""
    for table, key in ("erasures", list(NOTICE)), ("erased_accounts", list(ACCOUNT)):
        tx.upsert(table, notices.select(key).drop_nulls().unique().sort(key), key)


def sweep(tx: Transaction, notices: pl.DataFrame) -> int:
    """Erase the stored posts that the notices name, and their reposts. Returns how many."""
    posts = notices.select(*NOTICE).drop_nulls().unique().sort("post_id")
    found = [
        tx.lookup("posts", posts.rename({"post_id": name}), {"id": pl.Int64})
        for name in ["post_id", "original_id"]
    ]
    for (source,), accounts in notices.select(*ACCOUNT).drop_nulls().group_by("source"):
        found.append(tx.query(POSTS_BY_ACCOUNT, {"id": pl.Int64}, accounts=accounts, source=source))
    ids = pl.concat(found).unique().sort("id")  # In one order, so that sweeps cannot deadlock.
    blanks = columns_of("posts", " ".join(PERSONAL)).items()
    tx.update("posts", ids.with_columns(pl.lit(None, t).alias(name) for name, t in blanks), ["id"])
    tx.delete("details", ids.rename({"id": "post"}))
    return ids.height


def erased(tx: Transaction, posts: pl.DataFrame) -> pl.Series:
    """Whether each post, its original or its author's account already has a notice."""
    gone = pl.repeat(False, posts.height, eager=True)
    if not tx.scalar(ANY_NOTICES):
        return gone
    for table, key, name in [
        ("erasures", NOTICE, "post_id"),
        ("erasures", NOTICE, "original_id"),
        ("erased_accounts", ACCOUNT, "author"),
    ]:
        names = posts.select(name, "source").rename({name: next(iter(key))})
        notices = tx.lookup(table, names.drop_nulls().unique(), key)
        if notices.height:
            gone.scatter(names.with_row_index().join(notices, on=list(key))["index"].sort(), True)
    return gone
