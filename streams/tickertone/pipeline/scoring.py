"""Run scorers over mentions, so that a failure costs only the rows that cause it."""

import logging
from collections.abc import Sequence

import polars as pl

from tickertone.errors import TickertoneError
from tickertone.pipeline.mentions import KEY, SCORE
from tickertone.scorers.base import Scorer
from tickertone.tickers import Watchlist

log = logging.getLogger(__name__)

FAILURES = (Exception, pl.exceptions.PanicException)
QUERIED_DETAILS = {"aspect"}


def tagged(mentions: pl.DataFrame, watchlist: Watchlist) -> pl.DataFrame:
    """Give stored mentions the `tagged` text that they had in their batch."""
    context = ["tickers", "author", "handle", "source", "channel", "forum"]
    posts = mentions.with_columns(
        pl.lit(None, pl.String).alias(name) for name in context if name not in mentions
    )
    matches = watchlist.match(posts)
    texts = matches.tagged
    if "ticker" in posts:
        # 0.1.0 did not keep the source's ticker field, but a mention that its text lacks shows it.
        unlisted = posts.with_row_index("at").filter(pl.col("tickers").is_null())
        found = matches.mentions.select("ticker", at="row")
        unexplained = unlisted.join(found, on=["at", "ticker"], how="anti").sort("at")
        if unexplained.height:
            listed = watchlist.match(unexplained.with_columns(tickers="ticker"))
            texts = texts.clone().scatter(unexplained["at"], listed.tagged)
    return mentions.with_columns(tagged=texts)


def with_scores(mentions: pl.DataFrame, scorers: Sequence[Scorer]) -> pl.DataFrame:
    """One row per mention and scorer. Costly scorers' rows are left to be filled in later.

    `mentions` has a `tagged` text, and a `row` number that a post's mentions share.
    """
    return pl.concat(
        mentions.hstack(_nulls(mentions.height) if each.costly else score_mentions(each, mentions))
        .with_columns(scorer=pl.lit(each.name))
        .select(*KEY, "row", "posted_at", "date_only", "channel", *SCORE)
        for each in scorers
    )


def score_mentions(scorer: Scorer, mentions: pl.DataFrame) -> pl.DataFrame:
    """The score columns, in the order of `mentions`; null where the scorer failed."""
    rows = mentions.select("row", "text", "tagged", target="ticker", tag="ticker")
    if scorer.targeted:
        return _guarded(scorer, rows)
    posts = rows.unique("row")
    scores = posts.select("row").hstack(_guarded(scorer, posts))
    return rows.select("row").join(scores, on="row", maintain_order="left").drop("row")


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
    if not (scorer.costly or scorer.name in QUERIED_DETAILS):
        scores = scores.drop("detail", strict=False)  # It can be computed again.
    scored = pl.col("score").is_finite()
    return scores.select(
        pl.when(scored).then(pl.col(name) if name in scores else None).cast(dtype).alias(name)
        for name, dtype in SCORE.items()
    )


def _nulls(height: int) -> pl.DataFrame:
    return SCORE.to_frame().clear(height)
