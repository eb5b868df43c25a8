"""The posts behind a bucket, and the words that scored in them."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import datetime

import polars as pl

from tickertone.dashboard.measures import decayed_at
from tickertone.dashboard.source import Answer, Query, Source, compact
from tickertone.pipeline.mentions import TIME
from tickertone.pipeline.scoring import tagged
from tickertone.store.dashboard import count_authors
from tickertone.store.dashboard_ticker import strongest_posts

MOST_POSTS = 60
MOST_WORDS = 14

Words = list[tuple[str, float]]


def posts(source: Source, query: Query) -> Answer:
    return posts_of_buckets(source, query, [query.bucket])[0]


def posts_of_buckets(
    source: Source, query: Query, buckets: Sequence[datetime], most: int = MOST_POSTS
) -> list[Answer]:
    """For each bucket, its strongest posts, its `authors` and the decayed score at its end.

    `words` is null where the scorer cannot be asked, and `authors` where the posts were pruned.
    """
    keys = pl.DataFrame({"ticker": query.ticker, "bucket": pl.Series(buckets, dtype=TIME)})
    selection = keys, query.step, query.scorer, query.channel
    with source.read() as tx:
        found, authors = strongest_posts(tx, *selection, most), count_authors(tx, *selection)
        net = decayed_at(tx, [query.ticker], query, keys["bucket"] + query.step)["net"]
    words = _words(source, query, found.drop_nulls("text"))
    each_posts_words = iter(words or [])
    listed = defaultdict(list)
    for post in compact(found.drop("tickers")).to_dicts():
        post["words"] = [] if post["text"] is None else next(each_posts_words, [])
        listed[post.pop("bucket")].append(post)
    figures = keys.with_columns(net).join(authors, keys.columns, "left", maintain_order="left")
    return [
        {
            "posts": listed[bucket],
            "words": None if words is None else _commonest(listed[bucket]),
            "authors": count,
            "net": count and score,
        }
        for _, bucket, score, count in compact(figures).iter_rows()
    ]


def _words(source: Source, query: Query, rows: pl.DataFrame) -> list[Words] | None:
    """Find each post's heaviest words. Only a scorer with stored posts is ever loaded."""
    if rows.is_empty():
        return []
    if (scorer := source.explainer(query.scorer)) is None:
        return None
    target = pl.lit(query.ticker)
    mentions = tagged(rows.with_columns(ticker=target), source.watchlist())
    batch = mentions.select("text", "tagged", target=target, tag=target)
    return list(map(_heaviest, scorer.explain(batch)))


def _heaviest(words: Words) -> Words:
    """A model gives every word some weight; those far below the heaviest are noise."""
    heaviest = sorted(words, key=lambda each: -abs(each[1]))[:MOST_WORDS]
    return [(word, round(by, 2)) for word, by in heaviest if abs(by) > abs(heaviest[0][1]) / 4]


def _commonest(posts: list[Answer]) -> list[tuple[str, bool, int]]:
    """List each word, whether it counted as positive, and in how many posts."""
    counts = Counter(
        each
        for post in posts
        for each in dict.fromkeys((word.lower(), weight > 0) for word, weight in post["words"])
    )
    return [(word, positive, count) for (word, positive), count in counts.most_common(MOST_WORDS)]
