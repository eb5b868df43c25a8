"""The shape of a mention, and which of two copies is kept."""

import polars as pl

TIME = pl.Datetime("us", "UTC")

SAME_TEXT = ["ticker", "day", "fingerprint"]
KEY = [*SAME_TEXT, "scorer"]
EARLIEST_FIRST = ["posted_at", "source", "post_id", "text", "date_only"]

SCORE = pl.Schema({"score": pl.Float64(), "label": pl.Int8(), "detail": pl.String()})
MENTION = pl.Schema(
    {
        "ticker": pl.String(),
        "day": pl.Date(),
        "fingerprint": pl.Int64(),
        "scorer": pl.String(),
        "posted_at": TIME,
        "date_only": pl.Boolean(),
        "source": pl.String(),
        "post_id": pl.String(),
        "original_id": pl.String(),
        "author": pl.String(),
        "handle": pl.String(),
        "author_followers": pl.Int64(),
        "author_posts": pl.Int64(),
        "text": pl.String(),
        **SCORE,
    }
)


def earliest_copies(mentions: pl.DataFrame) -> pl.DataFrame:
    """Keep one copy of each text per ticker and UTC day."""
    repeated = mentions.select(SAME_TEXT).is_duplicated()
    first = mentions.filter(repeated).sort(EARLIEST_FIRST).unique(SAME_TEXT, keep="first")
    return pl.concat([mentions.filter(~repeated), first])


def is_earlier_than(suffix: str) -> pl.Expr:
    """Whether a row comes before the copy whose columns end in `suffix`.

    An erased text compares as null, so that a post never replaces its own erased copy.
    """
    earlier = pl.lit(False)
    for name in reversed(EARLIEST_FIRST):
        ours, theirs = pl.col(name), pl.col(name + suffix)
        earlier = (ours < theirs) | ((ours == theirs) & earlier)
    return earlier.fill_null(False)
