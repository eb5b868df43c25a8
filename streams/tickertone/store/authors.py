"""The authors of many posts at once, each as a number that is the same for all of their posts."""

from typing import Any

import polars as pl

from tickertone.store.transaction import Columns, Transaction, parse_times, stored_as_text

COLUMNS: Columns = {"post": pl.Int64, "author": pl.String}
PAGE_ROWS = 250_000
SCAN_SHARE = 1 / 5
"""Looking up a post costs about as much as passing over five in order."""
MOST_SCANNED = 50_000_000
"""Each takes 16 bytes of memory."""

# An author's id is unique only within its source.
PAGE = "SELECT id, source || ':' || author FROM posts WHERE id > :after ORDER BY id LIMIT :rows"
BY_ID = (
    "SELECT p.id, p.source || ':' || p.author FROM :ids k CROSS JOIN posts p WHERE p.id = k.post"
)
COUNT = "SELECT count(*) FROM posts"


class Authors:
    """Finds posts' authors, and reads them all ahead if `wanted` posts are a large share."""

    def __init__(self, tx: Transaction, wanted: int) -> None:
        pages = []
        if wanted > PAGE_ROWS and tx.scalar(COUNT) <= min(wanted / SCAN_SHARE, MOST_SCANNED):
            after = -1
            while len(page := query_many(tx, PAGE, COLUMNS, after=after, rows=PAGE_ROWS)):
                pages.append(_numbered(page).sort("post"))
                after = pages[-1]["post"][-1]
        # A last row above every id gives each search something to find.
        end = _numbered(pl.DataFrame([(2**63 - 1, None)], dict(COLUMNS), orient="row"))
        self._known = pl.concat([*pages, end], rechunk=True)

    def add(self, tx: Transaction, mentions: pl.DataFrame) -> pl.DataFrame:
        """Give mentions the `author` of their `post`, or null if it is unknown or erased."""
        posts = mentions["post"]
        near = self._known[self._known["post"].search_sorted(posts)]
        is_known = near["post"] == posts
        known, others = (
            mentions.hstack([near["author"]]).filter(is_known),
            mentions.filter(~is_known),
        )
        if others.is_empty():
            return known
        found = query_many(tx, BY_ID, COLUMNS, ids=others.select("post").unique().sort("post"))
        return pl.concat([known, others.join(_numbered(found), on="post", how="left")])


def query_many(tx: Transaction, sql: str, columns: Columns, **parameters: Any) -> pl.DataFrame:
    """Like `tx.query`, but SQLite hands over each column as one JSON array.

    That makes no Python object for each value, and lets other threads run meanwhile.
    """
    if tx.connection.dialect.name != "sqlite":
        return tx.query(sql, columns, **parameters)
    arrays = ", ".join(f"json_group_array({name})" for name in columns)
    packed = f"WITH found({', '.join(columns)}) AS ({sql}) SELECT {arrays} FROM found"
    row = tx.query(packed, dict.fromkeys(columns, pl.String), **parameters)
    rows = pl.DataFrame(
        row[name].str.json_decode(pl.List(dtype))[0].alias(name)
        for name, dtype in stored_as_text(columns).items()
    )
    return parse_times(rows, columns)


def _numbered(posts: pl.DataFrame) -> pl.DataFrame:
    author = pl.col("author")
    return posts.with_columns(author=pl.when(author.is_not_null()).then(author.hash()))
