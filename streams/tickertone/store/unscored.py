"""Mentions that wait for a score: all of a costly scorer's, and any that a scorer failed on."""

from datetime import datetime

import polars as pl

from tickertone.pipeline.mentions import KEY, MENTION, SCORE
from tickertone.store.buckets import change_buckets
from tickertone.store.transaction import Transaction

WAITING = {name: MENTION[name] for name in [*KEY, "posted_at", "text"]}


def waiting(tx: Transaction, scorer: str, tried_before: datetime, limit: int) -> pl.DataFrame:
    """The newest unscored mentions that nobody has tried since `tried_before`."""
    return tx.query(
        f"""SELECT {", ".join(WAITING)} FROM mention_rows
        WHERE score IS NULL AND scorer = :scorer AND text IS NOT NULL
          AND (tried_at IS NULL OR tried_at < :before)
        ORDER BY posted_at DESC LIMIT :limit""",
        WAITING,
        scorer=scorer,
        before=tried_before,
        limit=limit,
    )


def claim(tx: Transaction, mentions: pl.DataFrame, now: datetime) -> None:
    """Keep other workers off these mentions while they are being scored."""
    tx.update("mention_rows", mentions.select(KEY).with_columns(tried_at=now), KEY)


def count_unscored(tx: Transaction, scorer: str) -> int:
    sql = (
        "SELECT count(*) FROM mention_rows WHERE score IS NULL AND scorer = :s AND text IS NOT NULL"
    )
    return int(tx.scalar(sql, s=scorer))


def fill(tx: Transaction, scores: pl.DataFrame) -> None:
    """Store scores and count them, unless a mention was scored or pruned in the meantime."""
    columns = {name: MENTION[name] for name in [*WAITING, "date_only", "score"]}
    filled = (
        tx.lookup("mention_rows", scores.select(KEY), columns)
        .filter(pl.col("score").is_null())
        .drop("score")
        .join(scores.select(*KEY, *SCORE).drop_nulls("score"), on=KEY)
        .with_columns(detail=pl.when(pl.col("text").is_not_null()).then("detail"), sign=1)
    )
    tx.update("mention_rows", filled.select(*KEY, *SCORE), KEY)
    change_buckets(tx, filled, companies={})  # Their series were opened when they were stored.
