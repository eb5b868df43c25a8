"""Mentions that lack a score: a costly scorer's, any that a scorer failed on, and those that a
scorer has not been given at all."""

from collections.abc import Iterator, Sequence
from datetime import date, datetime

import polars as pl

from tickertone.pipeline.mentions import KEY, SAME_TEXT, SCORE
from tickertone.store.buckets import COUNTED, change_buckets
from tickertone.store.database import Database
from tickertone.store.mentions import MENTION, POST, write_details
from tickertone.store.transaction import Transaction

WITH_POST = {**MENTION, **POST}
PAGE_ROWS = 30_000

# The columns of WITH_POST, as the next two queries select them.
SELECT = f"SELECT {', '.join([*(f'm.{n}' for n in MENTION), *(f'p.{n}' for n in POST)])}"
WAITING = f"""
{SELECT} FROM current_mentions m JOIN posts p ON p.id = m.post
WHERE m.score IS NULL AND m.scorer = :scorer AND p.text IS NOT NULL
  AND (m.tried_at IS NULL OR m.tried_at < :before)
ORDER BY m.posted_at DESC LIMIT :limit"""
PAGE = f"""
{SELECT} FROM current_mentions m JOIN posts p ON p.id = m.post
WHERE (m.ticker, m.day, m.fingerprint) > (:ticker, :day, :fingerprint) AND m.ticker <= :last
ORDER BY m.ticker, m.day, m.fingerprint LIMIT :limit"""
COUNT_UNSCORED = """
SELECT count(*) FROM current_mentions m JOIN posts p ON p.id = m.post
WHERE m.score IS NULL AND m.scorer = :scorer AND p.text IS NOT NULL"""
COUNT_MISSING = """
SELECT count(*)
FROM (SELECT min(post) FILTER (WHERE scorer <> :scorer) AS post
      FROM current_mentions GROUP BY ticker, day, fingerprint
      HAVING COALESCE(min(posted_at) FILTER (WHERE scorer = :scorer) > min(posted_at), true)) m
JOIN posts p ON p.id = m.post
WHERE p.text IS NOT NULL"""


def count_unscored(tx: Transaction, scorer: str) -> int:
    return int(tx.scalar(COUNT_UNSCORED, scorer=scorer))


def count_missing(tx: Transaction, scorer: str) -> int:
    """How many mentions, or earlier copies, other scorers have and `rescore` could give this."""
    return int(tx.scalar(COUNT_MISSING, scorer=scorer))


def claim_unscored(db: Database, scorer: str, tried_before: datetime, limit: int) -> pl.DataFrame:
    """Take the newest unscored mentions that nobody has tried since then, with their posts."""
    with db.read() as tx:
        found = tx.query(WAITING, WITH_POST, scorer=scorer, before=tried_before, limit=limit)
    claimed = [found.clear()]
    for shard, rows in db.by_shard(found).items():
        with db.write_shard([shard], flush=False) as tx:
            columns = {name: MENTION[name] for name in KEY} | {"tried_at": MENTION["posted_at"]}
            free = tx.lookup("current_mentions", rows.select(KEY), columns).filter(
                pl.col("tried_at").lt(tried_before).fill_null(True)
            )
            tx.update("current_mentions", free.with_columns(tried_at=tx.now()), KEY)
        claimed.append(rows.join(free, on=KEY, how="semi"))
    return pl.concat(claimed)


def fill_scores(tx: Transaction, scores: pl.DataFrame, resolutions: Sequence[str]) -> None:
    """Store scores and count them, unless a mention was scored or removed in the meantime."""
    filled = (
        tx.lookup("current_mentions", scores.select(KEY), MENTION)
        .filter(pl.col("score").is_null())
        .drop("score", "label")
        .join(scores.select(*KEY, *SCORE).drop_nulls("score"), on=KEY)
    )
    tx.update("current_mentions", filled.select(*KEY, "score", "label", scored_at=tx.now()), KEY)
    write_details(tx, filled)
    change_buckets(tx, filled.select(*COUNTED, sign=1), resolutions)


def stored_mentions(db: Database, tickers: Sequence[str] = ()) -> Iterator[pl.DataFrame]:
    """Every mention with its post, in pages that never part the scorers' copies of one text."""
    for first, last in [(ticker, ticker) for ticker in tickers] or [("", "\U0010ffff")]:
        after = {"ticker": first, "day": date.min, "fingerprint": 0}
        while True:
            with db.read() as tx:
                page = tx.query(PAGE, WITH_POST, last=last, limit=PAGE_ROWS, **after)
            if page.is_empty():
                break
            whole = page.join(page[-1].select(SAME_TEXT), SAME_TEXT, "anti", maintain_order="left")
            page = page if whole.is_empty() else whole
            after = page.select(SAME_TEXT).row(-1, named=True)
            yield page
