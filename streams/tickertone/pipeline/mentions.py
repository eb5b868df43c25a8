"""What identifies a mention, which of two copies is kept, and whose posts are blocked."""

from collections.abc import Collection, Mapping

import polars as pl

TIME = pl.Datetime("us", "UTC")

SAME_TEXT = ["ticker", "day", "fingerprint"]
KEY = [*SAME_TEXT, "scorer"]
EARLIEST_FIRST = ["posted_at", "source", "post_id", "text", "date_only", "channel"]
EARLIEST_FIRST += ["tickers", "forum"]
MAY_BE_ABSENT = {"tickers", "forum"}

SCORE = pl.Schema({"score": pl.Float64(), "label": pl.Int8(), "detail": pl.String()})


def earliest_copies(mentions: pl.DataFrame) -> pl.DataFrame:
    """Keep one copy of each text per ticker and UTC day."""
    repeated = mentions.select(SAME_TEXT).is_duplicated()
    copies = mentions.filter(repeated).sort(EARLIEST_FIRST, nulls_last=True)
    return pl.concat([mentions.filter(~repeated), copies.unique(SAME_TEXT, keep="first")])


def compare_copies(suffix: str) -> pl.Expr:
    """-1, 0 or 1 as a row comes before, is, or comes after the copy whose columns end in `suffix`.

    An erased text equals any other, so that a post never replaces its own erased copy.
    """
    orders = []
    for name in EARLIEST_FIRST:
        ours, theirs = pl.col(name), pl.col(name + suffix)
        if name in MAY_BE_ABSENT:
            ours, theirs = ours.fill_null("\U0010ffff"), theirs.fill_null("\U0010ffff")
        orders.append(pl.when(ours < theirs).then(-1).when(ours > theirs).then(1))
    return pl.coalesce(*orders, 0)


def is_blocked(blocked: Mapping[str, Collection[str]]) -> pl.Expr:
    """Whether a post's source, or its author by id or by handle, is among the lower-case names."""
    kinds = {"source": "source", "author": "author", "handle": "author"}
    return pl.any_horizontal(
        pl.col(column).str.to_lowercase().str.strip_prefix("@").is_in(list(blocked.get(kind, ())))
        for column, kind in kinds.items()
    ).fill_null(False)
