"""The peers' way into Postgres: COPY to staging, one merging statement, and z by window functions.

They keep no close-to-close buckets, channels, history, dead letters or delete notices, and compute
a simpler z, with no prior, once at the end.
"""

import csv
import io

import psycopg2

SCHEMA = """
SET TimeZone = 'UTC'; SET jit = off; SET work_mem = '256MB'; SET temp_buffers = '512MB';
CREATE TABLE IF NOT EXISTS mentions (
    ticker text COLLATE "C", day date, fingerprint bigint, posted_at timestamptz,
    post_id text COLLATE "C", author text, author_followers bigint, author_posts bigint, text text,
    score int, was_at timestamptz, was_score int, PRIMARY KEY (ticker, day, fingerprint));
CREATE TABLE IF NOT EXISTS sentiment (
    ticker text COLLATE "C", resolution text COLLATE "C", bucket timestamptz, posts int,
    positive int, negative int, total int, squares int, post_z float8, z float8, volume_z float8,
    mean float8 GENERATED ALWAYS AS (total::float8 / NULLIF(posts, 0)) STORED,
    PRIMARY KEY (ticker, resolution, bucket));
CREATE TEMP TABLE staging (LIKE mentions) ON COMMIT DELETE ROWS;
ALTER TABLE staging DROP was_at, DROP was_score"""

MERGE = """
WITH written AS (
    INSERT INTO mentions AS m SELECT * FROM staging ORDER BY ticker, day, fingerprint
    ON CONFLICT (ticker, day, fingerprint) DO UPDATE SET
        (posted_at, post_id, author, author_followers, author_posts, text, score, was_at, was_score)
        = (excluded.posted_at, excluded.post_id, excluded.author, excluded.author_followers,
           excluded.author_posts, excluded.text, excluded.score, m.posted_at, m.score)
    WHERE (excluded.posted_at, excluded.post_id) < (m.posted_at, m.post_id)
    RETURNING ticker, posted_at, score, was_at, was_score
), changes AS (
    SELECT ticker, posted_at, greatest(-3, least(3, score)) AS s, 1 AS n FROM written UNION ALL
    SELECT ticker, was_at, greatest(-3, least(3, was_score)), -1 FROM written WHERE was_at NOTNULL
)
INSERT INTO sentiment AS b
SELECT ticker, resolution, date_bin(size, posted_at, 'epoch'), sum(n), sum(n * (s > 0)::int),
       sum(n * (s < 0)::int), sum(n * s), sum(n * s * s)
FROM changes, (VALUES ('1h', interval '1 hour'), ('1d', interval '1 day')) r (resolution, size)
GROUP BY 1, 2, 3 ORDER BY 1, 2, 3
ON CONFLICT (ticker, resolution, bucket) DO UPDATE SET (posts, positive, negative, total, squares)
    = (b.posts + excluded.posts, b.positive + excluded.positive, b.negative + excluded.negative,
       b.total + excluded.total, b.squares + excluded.squares)"""

TERMS = {
    "k": "1",
    "n": "posts",
    "t": "total",
    "q": "squares",
    "b": "total::float8 * total / posts",
    "nn": "posts::bigint * posts",
}
BASELINE = ", ".join(
    f"(coalesce(sum({term}) OVER days, 0) + coalesce(sum({term}) OVER today, 0))::float8 AS {name}"
    for name, term in TERMS.items()
)
Z = f"""
WITH sums AS (
    SELECT ticker, resolution, bucket, posts, mean, {BASELINE},
           coalesce(sum(level) OVER same_time, 0) AS l,
           coalesce(sum(level * level) OVER same_time, 0) AS ll, level,
           least(20, day - min(day) OVER (PARTITION BY ticker, resolution)) AS d
    FROM (SELECT *, bucket::date AS day, ln(1 + posts::float8) AS level
          FROM sentiment WHERE posts > 0) s
    WINDOW days AS (PARTITION BY ticker, resolution ORDER BY day
                    RANGE BETWEEN '20 days' PRECEDING AND '1 day' PRECEDING),
           today AS (PARTITION BY ticker, resolution, day ORDER BY bucket
                     ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING),
           same_time AS (PARTITION BY ticker, resolution, bucket::time ORDER BY day
                         RANGE BETWEEN '20 days' PRECEDING AND '1 day' PRECEDING)
), parts AS (
    SELECT *, CASE WHEN n >= 30 AND k >= 10 AND n * q > t * t
                   THEN (mean - t / n) / sqrt((q - t * t / n) / (n - 1)) END AS post_z,
           (b - t * t / NULLIF(n, 0)) / NULLIF(k - 1, 0) AS msb, (q - b) / NULLIF(n - k, 0) AS msw,
           (n - nn / NULLIF(n, 0)) / NULLIF(k - 1, 0) AS n0
    FROM sums WHERE d >= 10 OR n >= 30
)
UPDATE sentiment s SET post_z = p.post_z,
    z = p.post_z * sqrt(p.posts / (1 + (p.posts - 1) * least(1, greatest(0, coalesce(
        (msb - msw) / NULLIF(msb + (n0 - 1) * msw, 0), 0))))),
    volume_z = CASE WHEN d >= 10 THEN
        (level - l / d) / greatest(0.5, sqrt(greatest(0, ll - l * l / d) / (d - 1))) END
FROM parts p WHERE (s.ticker, s.resolution, s.bucket) = (p.ticker, p.resolution, p.bucket)"""


class Sink:
    def __init__(self, url):
        self.connection = psycopg2.connect(url)
        self.cursor = self.connection.cursor()
        self.cursor.execute(SCHEMA)

    def write(self, mentions):
        file = io.StringIO()
        csv.writer(file).writerows(mentions)
        file.seek(0)
        self.write_csv(file)

    def write_csv(self, file):
        self.cursor.copy_expert("COPY staging FROM STDIN (FORMAT csv)", file, size=1 << 20)
        self.cursor.execute(MERGE)
        self.connection.commit()

    def finish(self):
        self.cursor.execute(Z)
        self.connection.commit()
