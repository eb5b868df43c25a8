"""Mentions, buckets and prices, and the relations that users query."""

import sqlalchemy as sa
from alembic import op

from tickertone.store.migrations.columns import NAME, SERIAL, TIME

revision = "0001"
down_revision = None

SENTIMENT = """
CREATE VIEW sentiment AS
SELECT ticker, scorer, resolution, bucket, bucket_end, posts, positive, negative,
       CAST(total AS DOUBLE PRECISION) / (posts * 100000) AS mean, post_z, z, volume_z
FROM buckets
WHERE resolution <> 'close' AND posts > 0"""

MENTIONS = """
CREATE VIEW mentions AS
SELECT ticker, scorer, posted_at, fingerprint, source, post_id, author, author_followers,
       author_posts, text, score, stored_at, label, handle, day, date_only
FROM mention_rows"""

SENTIMENT_PRICES = """
CREATE VIEW sentiment_prices AS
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


def upgrade() -> None:
    _mentions()
    _buckets()
    _market()
    _housekeeping()
    for view in SENTIMENT, MENTIONS, SENTIMENT_PRICES:
        op.execute(view)


def _mentions() -> None:
    op.create_table(
        "mention_rows",
        sa.Column("ticker", NAME, primary_key=True),
        sa.Column("day", sa.Date, primary_key=True),
        sa.Column("fingerprint", sa.BigInteger, primary_key=True),
        sa.Column("scorer", NAME, primary_key=True),
        sa.Column("posted_at", TIME, nullable=False),
        sa.Column("date_only", sa.Boolean, nullable=False),
        sa.Column("source", NAME, nullable=False),
        sa.Column("post_id", NAME, nullable=False),
        sa.Column("original_id", NAME),
        sa.Column("author", sa.Text),
        sa.Column("handle", sa.Text),
        sa.Column("author_followers", sa.BigInteger),
        sa.Column("author_posts", sa.BigInteger),
        sa.Column("text", sa.Text),
        sa.Column("score", sa.Double),
        sa.Column("label", sa.SmallInteger),
        sa.Column("detail", sa.Text),
        sa.Column("tried_at", TIME),
        sa.Column("stored_at", TIME, nullable=False, server_default=sa.func.now()),
    )
    op.create_index("mentions_by_post", "mention_rows", ["post_id"])
    for name, columns, condition in [
        ("mentions_by_original", ["original_id"], "original_id IS NOT NULL"),
        ("mentions_unscored", ["scorer", "posted_at"], "score IS NULL"),
    ]:
        where = sa.text(condition)
        op.create_index(name, "mention_rows", columns, postgresql_where=where, sqlite_where=where)
    op.create_table(
        "erasures",
        sa.Column("post_id", NAME, primary_key=True),
        sa.Column("source", NAME, primary_key=True),
        sa.Column("stored_at", TIME, nullable=False, server_default=sa.func.now()),
        sqlite_with_rowid=False,
    )


def _buckets() -> None:
    sums = ["posts", "positive", "negative", "total", "squares"]
    op.create_table(
        "buckets",
        sa.Column("ticker", NAME, primary_key=True),
        sa.Column("scorer", NAME, primary_key=True),
        sa.Column("resolution", NAME, primary_key=True),
        sa.Column("bucket", TIME, primary_key=True),
        sa.Column("bucket_end", TIME, nullable=False),
        *(sa.Column(name, sa.BigInteger, nullable=False) for name in sums),
        *(sa.Column(name, sa.Double) for name in ["post_z", "z", "volume_z"]),
        sqlite_with_rowid=False,
    )
    op.create_index("buckets_by_time", "buckets", ["resolution", "bucket"])
    if op.get_context().dialect.name == "postgresql":
        # Each row is rewritten once its z is known; room on its page spares the indexes.
        op.execute("ALTER TABLE buckets SET (fillfactor = 50)")
    op.create_table(
        "dirty",
        sa.Column("id", SERIAL, primary_key=True),
        sa.Column("ticker", NAME, nullable=False),
        sa.Column("scorer", NAME, nullable=False),
        sa.Column("since", sa.Date, nullable=False),
        sqlite_autoincrement=True,
    )


def _market() -> None:
    op.create_table(
        "prices",
        sa.Column("ticker", NAME, primary_key=True),
        sa.Column("day", sa.Date, primary_key=True),
        *(sa.Column(name, sa.Double) for name in ["open", "high", "low", "close", "adj_close"]),
        sa.Column("volume", sa.BigInteger),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "series",
        sa.Column("ticker", NAME, primary_key=True),
        sa.Column("scorer", NAME, primary_key=True),
        sa.Column("exchange", NAME, nullable=False),
        sa.Column("first_day", sa.Date),
        sa.Column("last_day", sa.Date),
    )
    op.create_table(
        "trading_days",
        sa.Column("exchange", NAME, primary_key=True),
        sa.Column("day", sa.Date, primary_key=True),
        sa.Column("closes_at", TIME, nullable=False),
        sa.Column("bucket", TIME, nullable=False),
        sa.Column("previous_day", sa.Date),
        sa.Column("next_day", sa.Date),
        sqlite_with_rowid=False,
    )


def _housekeeping() -> None:
    op.create_table(
        "state",
        sa.Column("key", NAME, primary_key=True),
        sa.Column("value", sa.Text, nullable=False),
    )
    op.create_table(
        "companies",
        sa.Column("ticker", NAME, primary_key=True),
        sa.Column("definition", sa.Text, nullable=False),
    )
    op.create_table(
        "dead_letters",
        sa.Column("id", NAME, primary_key=True),
        sa.Column("origin", sa.Text, nullable=False),
        sa.Column("reason", sa.Text, nullable=False),
        sa.Column("detail", sa.Text, nullable=False),
        sa.Column("raw", sa.LargeBinary),
        sa.Column("stored_at", TIME, nullable=False, server_default=sa.func.now()),
    )
