"""Run scorers over mentions, so that a failure costs only the rows that cause it."""

import logging
from collections.abc import Sequence

import polars as pl

from tickertone.errors import TickertoneError
from tickertone.pipeline.mentions import MENTION, SCORE
from tickertone.scorers.base import Scorer

log = logging.getLogger(__name__)

FAILURES = (Exception, pl.exceptions.PanicException)


def with_scores(mentions: pl.DataFrame, scorers: Sequence[Scorer]) -> pl.DataFrame:
    """One row per mention and scorer. Costly scorers' rows are left to be filled in later.

    `mentions` has a `tagged` text, and a `post` number that a post's mentions share.
    """
    return pl.concat(
        mentions.hstack(_nulls(mentions.height) if each.costly else score_mentions(each, mentions))
        .with_columns(scorer=pl.lit(each.name))
        .select(*MENTION, "post")
        for each in scorers
    )


def score_mentions(scorer: Scorer, mentions: pl.DataFrame) -> pl.DataFrame:
    """The score columns, in the order of `mentions`; null where the scorer failed."""
    rows = mentions.select("post", "text", "tagged", target="ticker", tag="ticker")
    if scorer.targeted:
        return _guarded(scorer, rows)
    posts = rows.unique("post")
    scores = posts.select("post").hstack(_guarded(scorer, posts))
    return rows.select("post").join(scores, on="post", maintain_order="left").drop("post")


def _guarded(scorer: Scorer, rows: pl.DataFrame) -> pl.DataFrame:
    if rows.is_empty():
        return _nulls(0)
    try:
        scores = scorer.score(rows)
    except TickertoneError:
        raise  # The scorer as a whole is at fault, not a row.
    except FAILURES as error:
        if rows.height == 1:
            log.warning("%s could not score a post: %s", scorer.name, type(error).__name__)
            return _nulls(1)
        half = rows.height // 2
        return pl.concat([_guarded(scorer, rows[:half]), _guarded(scorer, rows[half:])])
    scored = pl.col("score").is_finite()
    return scores.select(
        pl.when(scored).then(pl.col(name) if name in scores else None).cast(dtype).alias(name)
        for name, dtype in SCORE.items()
    )


def _nulls(height: int) -> pl.DataFrame:
    return SCORE.to_frame().clear(height)
