"""The views that users query. They are replaced after every migration, so columns may only be
added, and only at the end."""

SENTIMENT = """
SELECT ticker, scorer, resolution, bucket, bucket_end, posts, positive, negative,
       CAST(total AS DOUBLE PRECISION) / (posts * 100000) AS mean, post_z, z,
       CASE WHEN volume_z >= 0 OR bucket_end <= CURRENT_TIMESTAMP THEN volume_z END AS volume_z
FROM buckets
WHERE resolution <> 'close' AND posts > 0"""

SENTIMENT_BY_CHANNEL = """
SELECT ticker, scorer, CAST('news' AS TEXT) AS channel, resolution, bucket, bucket_end,
       news_posts AS posts, news_positive AS positive, news_negative AS negative,
       CAST(news_total AS DOUBLE PRECISION) / (news_posts * 100000) AS mean,
       news_post_z AS post_z, news_z AS z,
       CASE WHEN news_volume_z >= 0 OR bucket_end <= CURRENT_TIMESTAMP THEN news_volume_z END
           AS volume_z
FROM buckets
WHERE resolution <> 'close' AND news_posts > 0
UNION ALL
SELECT ticker, scorer, CAST('social' AS TEXT), resolution, bucket, bucket_end,
       posts - news_posts, positive - news_positive, negative - news_negative,
       CAST(total - news_total AS DOUBLE PRECISION) / ((posts - news_posts) * 100000),
       social_post_z, social_z,
       CASE WHEN social_volume_z >= 0 OR bucket_end <= CURRENT_TIMESTAMP THEN social_volume_z END
FROM buckets
WHERE resolution <> 'close' AND posts > news_posts"""

SENTIMENT_PRICES = """
SELECT s.ticker, s.scorer, d.day, COALESCE(b.posts, 0) AS posts,
       CAST(b.total AS DOUBLE PRECISION) / (b.posts * 100000) AS mean, b.z, p.close,
       p.adj_close / NULLIF(earlier.adj_close, 0) - 1 AS day_return,
       later.adj_close / NULLIF(p.adj_close, 0) - 1 AS next_return
FROM series s
JOIN trading_days d ON d.exchange = s.exchange AND d.day BETWEEN s.first_day AND s.last_day
LEFT JOIN buckets b ON b.ticker = s.ticker AND b.scorer = s.scorer
     AND b.resolution = 'close' AND b.bucket = d.bucket AND b.posts > 0
LEFT JOIN prices p ON p.ticker = s.ticker AND p.day = d.day
LEFT JOIN prices earlier ON earlier.ticker = s.ticker AND earlier.day = d.previous_day
LEFT JOIN prices later ON later.ticker = s.ticker AND later.day = d.next_day"""

# Outer joins cost nothing in a query that uses none of their columns.
MENTIONS = """
SELECT m.ticker, m.scorer, m.posted_at, m.fingerprint, p.source, p.post_id, p.author,
       p.author_followers, p.author_posts, p.text, m.score, m.stored_at, m.label, p.handle, m.day,
       m.date_only, m.channel, p.forum, p.tickers AS source_tickers, d.detail
FROM current_mentions m
LEFT JOIN posts p ON p.id = m.post
LEFT JOIN details d ON d.post = m.post AND d.ticker = m.ticker AND d.scorer = m.scorer"""

MENTION_HISTORY = """
SELECT m.ticker, m.scorer, m.day, m.fingerprint, m.posted_at, m.date_only, m.channel, p.source,
       p.author, m.score, m.label, COALESCE(m.scored_at, m.stored_at) AS stored_at,
       CAST(NULL AS TIMESTAMP WITH TIME ZONE) AS replaced_at
FROM current_mentions m LEFT JOIN posts p ON p.id = m.post
WHERE m.score IS NOT NULL
UNION ALL
SELECT m.ticker, m.scorer, m.day, m.fingerprint, m.posted_at, m.date_only, m.channel, p.source,
       p.author, m.score, m.label, COALESCE(m.scored_at, m.stored_at), m.replaced_at
FROM replaced_mentions m LEFT JOIN posts p ON p.id = m.post
WHERE m.score IS NOT NULL"""

# No arithmetic on times is the same in both databases, so queries for decay get ages from here.
RECENT_MENTIONS = """
SELECT m.ticker, m.scorer, m.channel, m.posted_at, m.score, {age_hours} AS age_hours
FROM series s CROSS JOIN current_mentions m
WHERE m.ticker = s.ticker AND m.scorer = s.scorer AND m.day >= {first_day}
  AND m.posted_at < CURRENT_TIMESTAMP AND m.score IS NOT NULL"""
AGES = {
    "postgresql": {
        "age_hours": "CAST(EXTRACT(EPOCH FROM CURRENT_TIMESTAMP - m.posted_at) AS float8) / 3600",
        "first_day": "CURRENT_DATE - 31",
    },
    "sqlite": {
        "age_hours": "(julianday('now') - julianday(m.posted_at)) * 24",
        "first_day": "date('now', '-31 days')",
    },
}

SOURCES = """
SELECT source, channel, max(received_at) AS received_at, max(newest_post) AS newest_post
FROM arrivals
GROUP BY source, channel"""

# A row for each entry of the JSON that the `aspect` scorer stores with a mention.
ASPECTS = {
    "postgresql": """
SELECT m.ticker, m.posted_at, m.fingerprint, (a.value ->> 'aspect') COLLATE "C" AS aspect,
       (a.value ->> 'class') COLLATE "C" AS class, m.day, m.source, m.post_id,
       (a.value ->> 'polarity') COLLATE "C" AS polarity,
       CAST(a.value ->> 'score' AS DOUBLE PRECISION) AS score,
       CAST(a.value ->> 'occurrences' AS INTEGER) AS occurrences,
       (a.value ->> 'words') COLLATE "C" AS words
FROM mentions m CROSS JOIN jsonb_array_elements(CAST(m.detail AS jsonb) -> 'aspects') a
WHERE m.scorer = 'aspect'""",
    "sqlite": """
SELECT m.ticker, m.posted_at, m.fingerprint, a.value ->> 'aspect' AS aspect,
       a.value ->> 'class' AS class, m.day, m.source, m.post_id,
       a.value ->> 'polarity' AS polarity, CAST(a.value ->> 'score' AS REAL) AS score,
       a.value ->> 'occurrences' AS occurrences, a.value ->> 'words' AS words
FROM mentions m CROSS JOIN json_each(m.detail, '$.aspects') a
WHERE m.scorer = 'aspect'""",
}


def views(dialect: str) -> dict[str, str]:
    """Each view's query, in an order in which they can be created."""
    return {
        "sentiment": SENTIMENT,
        "sentiment_by_channel": SENTIMENT_BY_CHANNEL,
        "sentiment_prices": SENTIMENT_PRICES,
        "mentions": MENTIONS,
        "mention_history": MENTION_HISTORY,
        "recent_mentions": RECENT_MENTIONS.format_map(AGES[dialect]),
        "sources": SOURCES,
        "aspects": ASPECTS[dialect],
    }
