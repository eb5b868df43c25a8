"""The posts behind a bucket, and the words that scored in them."""

from collections import Counter
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

import polars as pl

from tickertone.dashboard.source import Answer, Query, Source, compact
from tickertone.ingest.late_scores import tagged
from tickertone.pipeline.mentions import TIME
from tickertone.store import Transaction
from tickertone.store.transaction import Columns

MOST_POSTS = 60
MOST_WORDS = 14
EXCERPT = 700

END = """
SELECT bucket_end FROM sentiment
WHERE ticker = :ticker AND scorer = :scorer AND resolution = :resolution AND bucket = :bucket"""
STRONGEST = """
SELECT posted_at, source, COALESCE(handle, author), author_followers, text, score FROM mentions
WHERE ticker = :ticker AND day = :day AND scorer = :scorer AND score IS NOT NULL
  AND posted_at >= :start AND posted_at < :end AND (:whole_day OR NOT date_only)
ORDER BY abs(score) DESC, COALESCE(author_followers, 0) DESC, posted_at, fingerprint
LIMIT :most"""
POST: Columns = {
    "posted_at": TIME,
    "source": pl.String,
    "author": pl.String,
    "followers": pl.Int64,
    "text": pl.String,
    "score": pl.Float64,
}

Words = list[tuple[str, float]]


def posts(source: Source, query: Query) -> Answer:
    return posts_of_buckets(source, query, [query.bucket])[0]


def posts_of_buckets(
    source: Source, query: Query, buckets: Sequence[int], most: int = MOST_POSTS
) -> list[Answer]:
    """For each bucket, its strongest posts. `words` is null where the scorer cannot be asked."""
    with source.db.read() as tx:
        found = [_strongest(tx, query, bucket, most) for bucket in buckets]
    together = pl.concat([pl.DataFrame(schema=POST), *found])
    words = _words(source, query, together.drop_nulls("text"))
    each_posts_words = iter(words or [])
    answers = []
    for rows in found:
        text = pl.col("text")
        excerpt = pl.when(text.str.len_chars() > EXCERPT).then(text.str.head(EXCERPT) + "…")
        listed = compact(rows).with_columns(excerpt.otherwise(text)).to_dicts()
        for post in listed:
            post["words"] = [] if post["text"] is None else next(each_posts_words, [])
        answers.append({"posts": listed, "words": None if words is None else _commonest(listed)})
    return answers


def _strongest(tx: Transaction, query: Query, bucket: int, most: int) -> pl.DataFrame:
    start = datetime.fromtimestamp(bucket, UTC)
    names = {"ticker": query.ticker, "scorer": query.scorer}
    ends = tx.query(END, {"end": TIME}, **names, resolution=query.resolution, bucket=start)
    end = next(iter(ends["end"]), start)
    return tx.query(
        STRONGEST,
        POST,
        **names,
        day=start.date(),
        start=start,
        end=end,
        whole_day=end - start == timedelta(days=1),
        most=most,
    )


def _words(source: Source, query: Query, rows: pl.DataFrame) -> list[Words] | None:
    """Each post's heaviest words. Only a scorer with stored posts is ever looked for."""
    if rows.is_empty():
        return []
    if (scorer := source.explainer(query.scorer)) is None:
        return None
    target = pl.lit(query.ticker)
    batch = tagged(rows, source.watchlist).select("text", "tagged", target=target, tag=target)
    return list(map(_heaviest, scorer.explain(batch)))


def _heaviest(words: Words) -> Words:
    """A model gives every word some weight; those far below the heaviest are noise."""
    heaviest = sorted(words, key=lambda each: -abs(each[1]))[:MOST_WORDS]
    return [(word, round(by, 2)) for word, by in heaviest if abs(by) > abs(heaviest[0][1]) / 4]


def _commonest(posts: list[Answer]) -> list[tuple[str, bool, int]]:
    """Each word, whether it counted as positive, and in how many posts."""
    counts = Counter(
        each
        for post in posts
        for each in dict.fromkeys((word.lower(), weight > 0) for word, weight in post["words"])
    )
    return [(word, positive, count) for (word, positive), count in counts.most_common(MOST_WORDS)]
