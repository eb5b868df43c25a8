"""Every table and view, declared once. A test shows that the migrations arrive at the same."""

from typing import Any

import polars as pl
import sqlalchemy as sa
from sqlalchemy import BigInteger, Boolean, Column, Date, Double, SmallInteger, Text

from tickertone.store.migrations.columns import NAME, SERIAL, TIME
from tickertone.store.transaction import Columns

metadata = sa.MetaData()


def _table(name: str, key: str, *columns: list[Any], **options: Any) -> sa.Table:
    primary_key = [sa.PrimaryKeyConstraint(*key.split())] if key else []
    flat = [column for group in columns for column in group]
    return sa.Table(name, metadata, *flat, *primary_key, **options)


def _required(kind: Any, names: str, **options: Any) -> list[Column[Any]]:
    return [Column(name, kind, nullable=False, **options) for name in names.split()]


def _optional(kind: Any, names: str) -> list[Column[Any]]:
    return [Column(name, kind) for name in names.split()]


def _index(name: str, columns: str, where: str = "") -> sa.Index:
    condition = sa.text(where) if where else None
    return sa.Index(name, *columns.split(), postgresql_where=condition, sqlite_where=condition)


def _mention() -> list[Column[Any]]:
    """A score is stamped `scored_at` only if it came later than its row."""
    return [
        *_required(BigInteger, "fingerprint post"),
        *_required(TIME, "posted_at stored_at"),
        *_optional(TIME, "scored_at"),
        *_optional(Double, "score"),
        *_required(Date, "day"),
        *_optional(SmallInteger, "label"),
        *_required(Boolean, "date_only"),
        *_required(NAME, "ticker scorer channel"),
    ]


CLUSTERED = {"sqlite_with_rowid": False}
STAMPED = {"server_default": sa.func.now()}

# Posts and their mentions.

_table(
    "posts",
    "id",
    _required(SERIAL, "id", autoincrement=False),
    _optional(BigInteger, "author_followers author_posts"),
    _required(NAME, "source post_id"),
    _optional(NAME, "original_id"),
    _optional(Text, "author handle forum tickers text"),
    [
        _index("posts_by_id", "post_id"),
        _index("posts_by_original", "original_id", "original_id IS NOT NULL"),
        # Only Bluesky announces deleted accounts, so no other source pays for this index.
        _index("posts_by_account", "author", "source = 'bluesky'"),
    ],
)
POST_IDS = sa.Sequence("post_ids", start=2**40, increment=2**24, metadata=metadata)
_table(
    "current_mentions",
    "ticker day fingerprint scorer",
    _mention(),
    _optional(TIME, "tried_at"),
    [_index("current_mentions_unscored", "scorer posted_at", "score IS NULL")],
    **CLUSTERED,
)
_table(
    "replaced_mentions",
    "",
    _mention(),
    _required(TIME, "replaced_at"),
    [_index("replaced_mentions_by_day", "ticker day")],
)
_table(
    "details",
    "post ticker scorer",
    _required(BigInteger, "post"),
    _required(NAME, "ticker scorer"),
    _required(Text, "detail"),
)
_table(
    "erasures",
    "post_id source",
    _required(NAME, "post_id source"),
    _required(TIME, "stored_at", **STAMPED),
    **CLUSTERED,
)
_table("erased_accounts", "author source", _required(NAME, "author source"))

# Buckets. A row holds the sums of all its posts and of the news among them; the rest is social.

_table(
    "buckets",
    "ticker scorer resolution bucket",
    _required(NAME, "ticker scorer resolution"),
    _required(TIME, "bucket bucket_end"),
    _required(BigInteger, "posts positive negative total squares"),
    _optional(Double, "post_z z volume_z"),
    _required(BigInteger, "news_posts news_positive news_negative news_total news_squares"),
    _optional(Double, "news_post_z news_z news_volume_z social_post_z social_z social_volume_z"),
    _required(TIME, "changed_at"),
    # Only the views can use it. Given the choice, Postgres might probe a series through it.
    [_index("buckets_by_time", "resolution bucket", "resolution <> 'close'")],
    # Each row is rewritten once its z is known; room on its page spares the indexes.
    postgresql_with={"fillfactor": 50},
    **CLUSTERED,
)
_table(
    "dirty",
    "id",
    _required(SERIAL, "id"),
    _required(NAME, "ticker scorer"),
    _required(Date, "first_day last_day"),
    sqlite_autoincrement=True,
)
_table(
    "series",
    "ticker scorer",
    _required(NAME, "ticker scorer exchange"),
    _optional(Date, "first_day last_day"),
)

# The market.

_table(
    "trading_days",
    "exchange day",
    _required(NAME, "exchange"),
    _required(Date, "day"),
    _required(TIME, "closes_at bucket"),
    _optional(Date, "previous_day next_day"),
    **CLUSTERED,
)
_table(
    "prices",
    "ticker day",
    _required(NAME, "ticker"),
    _required(Date, "day"),
    _optional(Double, "open high low close adj_close"),
    _optional(BigInteger, "volume"),
    **CLUSTERED,
)
_table(
    "companies",
    "ticker",
    _required(NAME, "ticker"),
    _required(Text, "definition"),
    _optional(BigInteger, "cik"),
    _optional(Text, "name"),
    _optional(NAME, "exchange"),
)
_table(
    "calls",
    "ticker tones day",
    _required(NAME, "ticker tones"),
    _required(Date, "day"),
    _optional(TIME, "held_at"),
    _required(Text, "title"),
    _required(sa.Integer, "questions answers"),
    _required(Double, "global_tone"),
    _optional(Double, "majority_tone weighted_tone"),
    _required(Double, "baseline_tone"),
    _required(Text, "winning losing tones_version"),
)
_table(
    "alerts",
    "ticker scorer resolution bucket direction",
    _required(NAME, "ticker scorer resolution"),
    _required(TIME, "bucket bucket_end"),
    _required(Text, "rule"),
    _required(BigInteger, "posts authors"),
    _optional(Double, "z volume_z"),
    _required(TIME, "raised_at due_at"),
    _optional(TIME, "delivered_at"),
    _required(SmallInteger, "direction"),
    _optional(TIME, "expired_at"),
    _optional(Text, "error"),
    [_index("alerts_due", "due_at", "delivered_at IS NULL AND expired_at IS NULL")],
)

# What the database remembers about itself and its inputs.

_table("settings", "name", _required(NAME, "name"), _required(Text, "value"))
_table(
    "scorers",
    "name",
    _required(NAME, "name"),
    _required(Text, "version location"),
    _required(sa.Integer, "position"),
    _optional(TIME, "retired_at"),
)
_table("blocked", "kind name", _required(NAME, "kind name"))
_table("state", "key", _required(NAME, "key"), _required(Text, "value"))
_table(
    "positions",
    "consumer topic_id part",
    _required(NAME, "consumer topic_id topic"),
    _required(sa.Integer, "part"),
    _required(BigInteger, "next_offset lost"),
)
# No key: writers must not wait for each other's rows, and a rare repeat does no harm.
_table(
    "activity",
    "",
    _required(NAME, "source"),
    _required(TIME, "hour stored_at"),
    [_index("activity_by_hour", "hour source")],
)
_table(
    "arrivals",
    "source channel shard",
    _required(NAME, "source channel"),
    _required(SmallInteger, "shard"),
    _required(TIME, "received_at newest_post"),
)
_table(
    "dead_letters",
    "id",
    _required(NAME, "id"),
    _required(Text, "origin reason detail"),
    _optional(sa.LargeBinary, "raw"),
    _required(TIME, "stored_at", **STAMPED),
)
_table(
    "dead_letter_posts",
    "letter post_id",
    _required(NAME, "letter post_id"),
    [_index("dead_letter_posts_by_id", "post_id")],
)

FRAME_TYPES: list[tuple[type, pl.DataType]] = [
    (Boolean, pl.Boolean()),
    (SmallInteger, pl.Int8()),
    (sa.Integer, pl.Int64()),
    (Double, pl.Float64()),
    (Date, pl.Date()),
    (sa.DateTime, pl.Datetime("us", "UTC")),
    (sa.LargeBinary, pl.Binary()),
    (Text, pl.String()),
]


def columns_of(table: str, names: str = "") -> Columns:
    """The DataFrame types of a table's columns, or of those that `names` lists.

    >>> columns_of("prices", "day close")
    {'day': Date, 'close': Float64}
    """
    columns = metadata.tables[table].columns
    return {
        name: next(dtype for kind, dtype in FRAME_TYPES if isinstance(columns[name].type, kind))
        for name in names.split() or columns.keys()
    }
