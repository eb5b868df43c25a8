"""Buckets as they stood at an earlier moment, computed again from the mentions visible then."""

from collections.abc import Iterator, Sequence
from datetime import UTC, date, datetime, time

import polars as pl

from tickertone.aggregates.buckets import ALL_SUMS, CLOSE, KEY, bucket_sums
from tickertone.aggregates.channels import as_sentiment, with_z
from tickertone.errors import TickertoneError
from tickertone.store.buckets import COUNTED, ticker_groups
from tickertone.store.catalog import pruned_before, recorded_settings
from tickertone.store.schema import columns_of
from tickertone.store.transaction import Transaction

BUCKET = columns_of("buckets", " ".join([*KEY, "bucket_end", *ALL_SUMS]))

VISIBLE_MENTIONS = """
SELECT ticker, scorer, channel, posted_at, date_only, score, label FROM mention_history
WHERE ticker >= :first AND ticker <= :last AND day >= :pruned_before
  AND stored_at <= :as_of AND (replaced_at IS NULL OR replaced_at > :as_of)"""
# A pruned bucket has no mentions to go by, so it shows only from its last change on. A version
# that was retired later then still had its scorer's name.
PRUNED_BUCKETS = f"""
SELECT b.ticker, CASE WHEN s.retired_at > :as_of THEN s.location ELSE b.scorer END,
       {", ".join(list(BUCKET)[2:])}
FROM buckets b JOIN scorers s ON s.name = b.scorer
WHERE b.ticker >= :first AND b.ticker <= :last AND b.resolution <> '{CLOSE}'
  AND b.bucket < :pruned_before AND b.changed_at <= :as_of"""

MENTIONS_AS_OF = """(
SELECT m.ticker, m.scorer, m.posted_at, m.fingerprint, p.source, p.post_id, p.author,
       p.author_followers, p.author_posts, p.text, m.stored_at, m.channel, m.day,
       m.date_only, p.forum,
       CASE WHEN COALESCE(m.scored_at, m.stored_at) <= :as_of THEN m.score END AS score
FROM (SELECT ticker, scorer, day, posted_at, fingerprint, post, channel, score, stored_at,
             scored_at, date_only
      FROM current_mentions
      UNION ALL
      SELECT ticker, scorer, day, posted_at, fingerprint, post, channel, score, stored_at,
             scored_at, date_only
      FROM replaced_mentions WHERE replaced_at > :as_of) m
JOIN posts p ON p.id = m.post
WHERE m.stored_at <= :as_of) mentions"""


def moment(value: date | str | None) -> datetime | None:
    """Read an ISO 8601 time. One with no zone is in UTC, and a date means its first moment."""
    if value is None:
        return None
    try:
        read = datetime.fromisoformat(str(value))
        return read.replace(tzinfo=read.tzinfo or UTC).astimezone(UTC)
    except ValueError, OverflowError:
        raise TickertoneError(f"{value!r} is not a time such as 2024-01-31T14:30Z") from None


def sentiment_as_of(
    tx: Transaction, as_of: datetime, by_channel: bool, tickers: Sequence[str]
) -> Iterator[pl.DataFrame]:
    """The rows of `sentiment` or `sentiment_by_channel`, a few tickers at a time."""
    settings = recorded_settings(tx)
    first_day = pruned_before(settings)
    groups = [[ticker] for ticker in sorted(set(tickers))] or ticker_groups(tx)
    for group in groups if "resolutions" in settings else []:
        scope = {"first": group[0], "last": group[-1], "as_of": as_of}
        columns = columns_of("current_mentions", " ".join(COUNTED))
        mentions = tx.query(VISIBLE_MENTIONS, columns, pruned_before=first_day, **scope)
        midnight = datetime.combine(first_day, time(), UTC)
        buckets = pl.concat(
            [
                tx.query(PRUNED_BUCKETS, BUCKET, pruned_before=midnight, **scope),
                bucket_sums(mentions.with_columns(sign=1), settings["resolutions"]).select(*BUCKET),
            ]
        )
        yield as_sentiment(with_z(buckets, settings["baseline_days"]), by_channel, as_of)
