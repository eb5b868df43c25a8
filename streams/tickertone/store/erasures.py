"""Delete notices. They erase what was said and who said it; the numbers stay."""

import polars as pl

from tickertone.pipeline.mentions import KEY, MENTION
from tickertone.store.transaction import Transaction

PERSONAL = ["text", "author", "handle", "author_followers", "author_posts", "detail"]
NOTICE = {"post_id": pl.String, "source": pl.String}
IDS = ["post_id", "original_id"]


def erase(tx: Transaction, notices: pl.DataFrame) -> None:
    """Erase the posts and their reposts, and remember the notices for copies that come later."""
    if notices.is_empty():
        return
    notices = notices.select(*NOTICE).unique().sort("post_id")
    tx.upsert("erasures", notices, key=list(NOTICE))
    key = {name: MENTION[name] for name in KEY}
    found = [tx.lookup("mention_rows", notices.rename({"post_id": name}), key) for name in IDS]
    blanks = (pl.lit(None, MENTION[name]).alias(name) for name in PERSONAL)
    tx.update("mention_rows", pl.concat(found).unique().with_columns(blanks), KEY)


def without_erased(tx: Transaction, mentions: pl.DataFrame) -> pl.DataFrame:
    """Blank the mentions whose post, or whose original, already has a notice."""
    if mentions.is_empty() or not tx.scalar("SELECT min(post_id) FROM erasures"):
        return mentions
    ids = pl.concat(mentions.select(post_id=name, source="source") for name in IDS)
    notices = tx.lookup("erasures", ids.drop_nulls().unique().sort("post_id"), NOTICE)
    noticed = notices.select(pl.concat_str("source", "post_id", separator="\0")).to_series()
    erased = pl.any_horizontal(
        pl.concat_str("source", name, separator="\0").is_in(noticed.implode()) for name in IDS
    ).fill_null(False)
    return mentions.with_columns(pl.when(~erased).then(name).alias(name) for name in PERSONAL)
