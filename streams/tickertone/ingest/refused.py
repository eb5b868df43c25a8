"""Find the posts whose rows the database will not take, and set them aside."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace

import polars as pl

from tickertone.errors import RowsRefused
from tickertone.pipeline.batch import MOST_FAILURES, Batch, DeadLetter


def without_refused(batch: Batch, write: Callable[[Batch], None]) -> Batch:
    """Write ever smaller parts of a batch. The posts that fail alone become dead letters."""
    bare = replace(
        batch, deletes=batch.deletes.clear(), dead_letters=[], activity=batch.activity.clear()
    )
    refused: dict[int, str] = {}
    pending = [batch.mentions["row"].unique().sort().to_list()]
    while pending:
        rows = pending.pop()
        try:
            write(replace(bare, mentions=batch.mentions.filter(pl.col("row").is_in(rows))))
        except RowsRefused as error:
            if half := len(rows) // 2:
                pending += [rows[half:], rows[:half]]
            elif len(refused) < MOST_FAILURES:
                refused[rows[0]] = repr(error)[:200]
            else:
                raise
    return replace(
        batch,
        pairs=batch.pairs.filter(~pl.col("row").is_in(list(refused))),
        dropped=batch.dropped + Counter(failed=len(refused)),
        dead_letters=batch.dead_letters + [_letter(batch, *each) for each in refused.items()],
        scored_under=None,
    )


def _letter(batch: Batch, row: int, detail: str) -> DeadLetter:
    """The record is no longer at hand, so the letter holds the post in the native format."""
    post = batch.posts[row].select(
        "source",
        "author",
        "tickers",
        id="post_id",
        text=pl.col("text").str.replace_all("&", "&amp;"),
        created_at=pl.when("date_only")
        .then(pl.col("day").cast(pl.String))
        .otherwise(pl.col("posted_at").dt.to_string("%+")),
        news=pl.col("channel") == "news",
    )
    origin = "{source} post {id}".format_map(post.row(0, named=True))[:200]
    return DeadLetter(origin, "failed", detail, post.write_ndjson().rstrip().encode())
