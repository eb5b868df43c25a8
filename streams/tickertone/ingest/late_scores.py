"""Score mentions that are already stored."""

from datetime import UTC, datetime

import polars as pl

from tickertone.pipeline.scoring import score_mentions
from tickertone.scorers.base import Scorer
from tickertone.store import Database
from tickertone.store.unscored import claim, fill, waiting
from tickertone.tickers import Watchlist

AT_ONCE = 128


def tagged(mentions: pl.DataFrame, watchlist: Watchlist) -> pl.DataFrame:
    """Give stored mentions the `tagged` text and `post` number that they had in their batch."""
    context = ["tickers", "author", "handle", "source", "channel", "forum"]
    posts = mentions.with_columns(
        pl.lit(None, pl.String).alias(name) for name in context if name not in mentions
    )
    return mentions.with_columns(
        tagged=watchlist.match(posts).tagged, post=pl.struct("text", "posted_at").rank("dense")
    )


def score_waiting(
    db: Database, watchlist: Watchlist, scorer: Scorer, tried_before: datetime
) -> int:
    """Score some mentions that lack a score, and return how many were tried."""
    with db.read() as tx:
        if waiting(tx, scorer.name, tried_before, 1).is_empty():
            return 0
    with db.write() as tx:
        mentions = waiting(tx, scorer.name, tried_before, AT_ONCE)
        claim(tx, mentions, datetime.now(UTC))
    scores = mentions.hstack(score_mentions(scorer, tagged(mentions, watchlist)))
    with db.write() as tx:
        fill(tx, scores)
    return mentions.height
