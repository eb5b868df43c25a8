"""Text stored once, mentions that are never overwritten, channels, and Kafka positions.

Every table that 0.1.0 writes mentions or z through is gone or changed, so its workers fail.
"""

import json
from datetime import UTC, datetime

import sqlalchemy as sa
from alembic import context, op

from tickertone.store.dead_letters import ids_in
from tickertone.store.migrations.columns import NAME, SERIAL, TIME

revision = "0006"
down_revision = "0005"

SUMS = ["posts", "positive", "negative", "total", "squares"]
POST = "author_followers, author_posts, source, post_id, original_id, author, handle, text"

# 0.1.0 named a source for its platform, for a news vendor's publisher, or `posts` for lack of one.
CHANNEL = """CASE
    WHEN lower(source) IN ('twitter', 'x', 'reddit', 'bluesky', 'stocktwits', 'mastodon',
        'telegram', 'discord', 'threads', 'facebook', 'youtube', 'social', 'forum', 'generated')
        OR lower(source) LIKE 'twitter%' OR author_followers IS NOT NULL THEN 'social'
    WHEN source = 'posts' AND NOT date_only AND post_id NOT LIKE 'http%' THEN 'social'
    ELSE 'news' END"""

NUMBER_POSTS = f"""
CREATE TEMPORARY TABLE numbered AS
SELECT m.*, {CHANNEL} AS channel, dense_rank() OVER by_post AS post,
       row_number() OVER by_post = rank() OVER by_post AS is_first
FROM retired_mentions m
WINDOW by_post AS (ORDER BY post_id, posted_at, fingerprint, {POST})"""
COPY_POSTS = f"INSERT INTO posts (id, {POST}) SELECT post, {POST} FROM numbered WHERE is_first"
MENTION = """fingerprint, post, posted_at, stored_at, score, day, label, date_only, ticker, scorer,
    channel, tried_at"""
COPY_MENTIONS = f"""
INSERT INTO current_mentions ({MENTION})
SELECT {MENTION} FROM numbered ORDER BY ticker, day, fingerprint, scorer"""
COPY_DETAILS = """
INSERT INTO details SELECT post, ticker, scorer, detail FROM numbered WHERE detail IS NOT NULL"""
COPY_ACTIVITY = """
INSERT INTO activity SELECT source, {hour}, min(stored_at) FROM numbered GROUP BY 1, 2"""
# Pruned days have only their buckets to show that posts were arriving.
PRUNED_ACTIVITY = """
INSERT INTO activity SELECT DISTINCT 'pruned', {hour}, CURRENT_TIMESTAMP FROM buckets
WHERE resolution <> 'close' AND posts > 0 AND bucket < :pruned_before"""

# Close-to-close buckets have no channels.
SUM_NEWS = """
UPDATE buckets SET (news_posts, news_positive, news_negative, news_total, news_squares) = (
    SELECT count(*), count(*) FILTER (WHERE label > 0), count(*) FILTER (WHERE label < 0),
           COALESCE(sum(units), 0), COALESCE(sum(units * units), 0)
    FROM news n
    WHERE n.ticker = buckets.ticker AND n.scorer = buckets.scorer
      AND n.posted_at >= buckets.bucket AND n.posted_at < buckets.bucket_end
      AND (buckets.resolution IN ('1d', '24h', '1440m') OR NOT n.date_only))
WHERE resolution <> 'close' AND (ticker, scorer) IN (SELECT ticker, scorer FROM news)"""
NEWS = """
CREATE TEMPORARY TABLE news AS
SELECT ticker, scorer, posted_at, date_only, label, CAST({rounded} AS BIGINT) AS units
FROM (SELECT m.*, 100000 * CASE WHEN score > 3 THEN 3 WHEN score < -3 THEN -3 ELSE score END AS x
      FROM current_mentions m WHERE channel = 'news' AND score IS NOT NULL) clipped"""
# Halves go to the even side, as in Polars and Postgres.
SQLITE_ROUND = "CASE WHEN abs(x - round(x)) = 0.5 THEN 2 * round(x / 2) ELSE round(x) END"
# The sources of pruned posts are unknown. They were news if all that is left is news.
PRUNED_NEWS = """
UPDATE buckets SET news_posts = posts, news_positive = positive, news_negative = negative,
                   news_total = total, news_squares = squares
WHERE resolution <> 'close' AND bucket < :pruned_before AND EXISTS (SELECT 1 FROM news)
  AND NOT EXISTS (SELECT 1 FROM current_mentions WHERE channel = 'social')"""
RECOMPUTE_Z = """
INSERT INTO dirty (ticker, scorer, first_day, last_day)
SELECT ticker, scorer, '1900-01-01', '2200-01-01' FROM series"""
ERASE_LETTERS = """
DELETE FROM dead_letters WHERE id IN (
    SELECT l.letter FROM dead_letter_posts l JOIN erasures e ON e.post_id = l.post_id)"""


def upgrade() -> None:
    postgres = op.get_context().dialect.name == "postgresql"
    state = {key: json.loads(value) for key, value in _run("SELECT key, value FROM state")}
    pruned_before = state.get("pruned_before", "0001-01-01")
    hour = "date_trunc('hour', {})" if postgres else "strftime('%Y-%m-%d %H:00:00', {})"
    if postgres:
        op.execute(f"CREATE SEQUENCE post_ids INCREMENT BY {2**24} START WITH {2**40}")
    else:
        for view in ["aspects", "mentions", "sentiment", "sentiment_prices"]:
            op.execute(f"DROP VIEW {view}")
    op.rename_table("mention_rows", "retired_mentions")
    _create_tables()
    _widen_buckets()
    steps = [
        NUMBER_POSTS,
        COPY_POSTS,
        COPY_MENTIONS,
        COPY_DETAILS,
        COPY_ACTIVITY.format(hour=hour.format("posted_at")),
        PRUNED_ACTIVITY.format(hour=hour.format("bucket")),
        "DROP TABLE numbered",
        "CREATE INDEX posts_by_id ON posts (post_id)",
        "CREATE INDEX posts_by_original ON posts (original_id) WHERE original_id IS NOT NULL",
        "CREATE INDEX posts_by_account ON posts (author) WHERE source = 'bluesky'",
        "CREATE INDEX current_mentions_unscored ON current_mentions (scorer, posted_at)"
        " WHERE score IS NULL",
        NEWS.format(rounded="round(x)" if postgres else SQLITE_ROUND),
        "CREATE INDEX news_by_time ON news (ticker, scorer, posted_at)",
        SUM_NEWS,
        PRUNED_NEWS,
        "DROP TABLE news",
        RECOMPUTE_Z,
    ]
    for step in steps:
        _run(step, pruned_before=pruned_before)
        context.config.attributes["advance"](1 / len(steps))
    if not postgres:
        op.execute("INSERT INTO state SELECT 'last post id', COALESCE(max(id), 0) FROM posts")
    _move_state(state)
    _index_dead_letters()


def _run(sql: str, **parameters: object) -> sa.CursorResult[str, str]:
    return op.get_bind().execute(sa.text(sql), parameters)


def _columns(kind: object, names: str, **options: object) -> list[sa.Column[object]]:
    """Names that end in `?` may be NULL."""
    return [
        sa.Column(name.rstrip("?"), kind, nullable=name.endswith("?"), **options)  # type: ignore[arg-type]
        for name in names.split()
    ]


def _create(table: str, key: str, *groups: list[sa.Column[object]], **options: object) -> None:
    primary_key = [sa.PrimaryKeyConstraint(*key.split())] if key else []
    op.create_table(table, *(each for group in groups for each in group), *primary_key, **options)  # type: ignore[arg-type]


def _create_tables() -> None:
    _create(
        "posts",
        "id",
        _columns(SERIAL, "id", autoincrement=False),
        _columns(sa.BigInteger, "author_followers? author_posts?"),
        _columns(NAME, "source post_id original_id?"),
        _columns(sa.Text, "author? handle? forum? tickers? text?"),
    )
    for table, key, last in [
        ("current_mentions", "ticker day fingerprint scorer", "tried_at?"),
        ("replaced_mentions", "", "replaced_at"),
    ]:
        _create(
            table,
            key,
            _columns(sa.BigInteger, "fingerprint post"),
            _columns(TIME, "posted_at stored_at scored_at?"),
            _columns(sa.Double, "score?"),
            _columns(sa.Date, "day"),
            _columns(sa.SmallInteger, "label?"),
            _columns(sa.Boolean, "date_only"),
            _columns(NAME, "ticker scorer channel"),
            _columns(TIME, last),
            sqlite_with_rowid=not key,
        )
    op.create_index("replaced_mentions_by_day", "replaced_mentions", ["ticker", "day"])
    _create(
        "details",
        "post ticker scorer",
        _columns(sa.BigInteger, "post"),
        _columns(NAME, "ticker scorer"),
        _columns(sa.Text, "detail"),
    )
    _create("erased_accounts", "author source", _columns(NAME, "author source"))
    op.drop_table("dirty")
    _create(
        "dirty",
        "id",
        _columns(SERIAL, "id"),
        _columns(NAME, "ticker scorer"),
        _columns(sa.Date, "first_day last_day"),
        sqlite_autoincrement=True,
    )
    _create("settings", "name", _columns(NAME, "name"), _columns(sa.Text, "value"))
    _create(
        "scorers",
        "name",
        _columns(NAME, "name"),
        _columns(sa.Text, "version location"),
        _columns(sa.Integer, "position"),
        _columns(TIME, "retired_at?"),
    )
    _create("blocked", "kind name", _columns(NAME, "kind name"))
    _create(
        "positions",
        "consumer topic_id part",
        _columns(NAME, "consumer topic_id topic"),
        _columns(sa.Integer, "part"),
        _columns(sa.BigInteger, "next_offset lost"),
    )
    _create("activity", "", _columns(NAME, "source"), _columns(TIME, "hour stored_at"))
    op.create_index("activity_by_hour", "activity", ["hour", "source"])
    _create(
        "arrivals",
        "source channel shard",
        _columns(NAME, "source channel"),
        _columns(sa.SmallInteger, "shard"),
        _columns(TIME, "received_at newest_post"),
    )
    _create("dead_letter_posts", "letter post_id", _columns(NAME, "letter post_id"))
    op.create_index("dead_letter_posts_by_id", "dead_letter_posts", ["post_id"])


def _widen_buckets() -> None:
    z = [f"{channel}_{z}?" for channel in ["news", "social"] for z in ["post_z", "z", "volume_z"]]
    filled = _columns(sa.BigInteger, " ".join(f"news_{name}" for name in SUMS), server_default="0")
    stamp = _columns(TIME, "changed_at", server_default=_text(datetime.now(UTC)))
    for column in [*filled, *_columns(sa.Double, " ".join(z)), *stamp]:
        op.add_column("buckets", column)
    op.execute("DELETE FROM buckets WHERE posts = 0")
    op.drop_index("buckets_by_time")
    with op.batch_alter_table("buckets", table_kwargs={"sqlite_with_rowid": False}) as buckets:
        for column in [*filled, *stamp]:
            buckets.alter_column(column.name, server_default=None)
    op.execute(
        "CREATE INDEX buckets_by_time ON buckets (resolution, bucket) WHERE resolution <> 'close'"
    )


def _move_state(state: dict[str, dict[str, dict[str, str]]]) -> None:
    """Readers need some of what `state` held, and must not see the rest."""
    settings: dict[str, object] = dict(state.get("settings", {}))
    settings |= {"baseline_days": 20} if settings else {}
    settings |= {name: state[name] for name in ["generated", "pruned_before"] if name in state}
    for name, value in settings.items():
        _run("INSERT INTO settings VALUES (:name, :value)", name=name, value=json.dumps(value))
    for position, (name, version) in enumerate(state.get("scorers", {}).items()):
        sql = "INSERT INTO scorers VALUES (:name, :version, :name, :position, NULL)"
        _run(sql, name=name, version=version, position=position)
    for source, times in state.get("activity", {}).items():
        _run(
            f"""INSERT INTO arrivals SELECT source, {CHANNEL}, 0, :received_at, :newest_post
            FROM (SELECT CAST(:source AS TEXT) AS source, '' AS post_id, false AS date_only,
                         CAST(NULL AS BIGINT) AS author_followers) s""",
            source=source,
            **{name: _text(datetime.fromisoformat(time)) for name, time in times.items()},
        )
    _run(
        """DELETE FROM state
        WHERE key IN ('settings', 'scorers', 'activity', 'generated', 'pruned_before')"""
    )


def _index_dead_letters() -> None:
    """Record the posts that each letter names, and apply the notices that they outlived."""
    letters = op.get_bind().execute(
        sa.text("SELECT id, raw FROM dead_letters WHERE raw IS NOT NULL"),
        execution_options={"yield_per": 100},
    )
    for letter, raw in letters:
        if named := [{"letter": letter, "post_id": each} for each in ids_in(bytes(raw))]:
            sql = "INSERT INTO dead_letter_posts VALUES (:letter, :post_id)"
            op.get_bind().execute(sa.text(sql), named)
    _run(ERASE_LETTERS)
    _run("DELETE FROM dead_letter_posts WHERE letter NOT IN (SELECT id FROM dead_letters)")


def _text(time: datetime) -> str:
    return f"{time.astimezone(UTC):%Y-%m-%d %H:%M:%S.%f}"
