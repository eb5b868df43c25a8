"""Store mentions once each, and keep the buckets in step within the same transaction."""

from collections.abc import Mapping
from datetime import UTC, datetime

import polars as pl

from tickertone.pipeline.mentions import EARLIEST_FIRST, KEY, MENTION, SCORE, is_earlier_than
from tickertone.settings.companies import Company
from tickertone.store.buckets import change_buckets
from tickertone.store.erasures import without_erased
from tickertone.store.transaction import Transaction

STORED = {name: MENTION[name] for name in [*KEY, *EARLIEST_FIRST, *SCORE]}
COUNTED = ["ticker", "scorer", "posted_at", "date_only", "score", "label"]


def write_mentions(
    tx: Transaction, mentions: pl.DataFrame, companies: Mapping[str, Company]
) -> pl.DataFrame:
    """Add new mentions and swap stored ones for earlier copies. Returns the new ones.

    `mentions` is unique on KEY. Writing the same rows again changes nothing.
    """
    if mentions.is_empty():
        return mentions
    mentions = mentions.sort(KEY)
    stored = tx.lookup("mention_rows", mentions.select(KEY), STORED)
    new, changes = mentions, []
    if stored.height:
        new = mentions.join(stored, on=KEY, how="anti", maintain_order="left")
        changes = _swap_for_earlier(tx, mentions, stored)
    if new.height:
        tx.insert("mention_rows", without_erased(tx, new.select(*MENTION)))
        changes.append(new.select(*COUNTED, sign=1))
    if changes:
        change_buckets(tx, pl.concat(changes), companies)
    return new


def _swap_for_earlier(
    tx: Transaction, mentions: pl.DataFrame, stored: pl.DataFrame
) -> list[pl.DataFrame]:
    """Returns what that adds to the buckets, and what it takes back."""
    both = mentions.join(stored, on=KEY, suffix="_stored").filter(is_earlier_than("_stored"))
    if both.is_empty():
        return []
    # A costly scorer's result outlives the copy that it was made from.
    unscored = pl.col("score").is_null()
    earlier = both.with_columns(
        pl.when(unscored).then(f"{name}_stored").otherwise(name).alias(name) for name in SCORE
    )
    rows = without_erased(tx, earlier.select(*MENTION))
    tx.update("mention_rows", rows.with_columns(stored_at=datetime.now(UTC)), KEY)
    replaced = stored.join(earlier, on=KEY, how="semi")
    return [earlier.select(*COUNTED, sign=1), replaced.select(*COUNTED, sign=-1)]
