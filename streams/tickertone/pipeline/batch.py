"""The one batch function that replay, the worker and feeds share. No broker, database or clock."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial
from typing import NamedTuple

import polars as pl

from tickertone.errors import TickertoneError
from tickertone.pipeline.fingerprint import fingerprints
from tickertone.pipeline.mentions import earliest_copies
from tickertone.pipeline.scoring import FAILURES, with_scores
from tickertone.reading import DELETE_NOTICE, Reject, decode
from tickertone.scorers.base import Scorer
from tickertone.settings import Settings
from tickertone.tickers import Watchlist

CLOCK_SKEW = timedelta(hours=1)


class DeadLetter(NamedTuple):
    origin: str
    reason: str
    detail: str
    raw: bytes | None


@dataclass(frozen=True)
class Rules:
    """Everything besides the records that decides a batch's result."""

    settings: Settings
    watchlist: Watchlist
    scorers: Sequence[Scorer]

    @property
    def tickers(self) -> list[str]:
        return [self.watchlist.latest(ticker) for ticker in self.settings.tickers]


@dataclass
class Batch:
    """What a run of records adds, before the database has said which mentions it already holds."""

    mentions: pl.DataFrame
    """A row per mention and scorer, with the `post` that it came from."""
    passed: pl.Series
    """The UTC day of each post that passed the filters."""
    dropped: Counter[str]
    deletes: pl.DataFrame
    dead_letters: list[DeadLetter]
    newest_by_source: dict[str, datetime]
    understood: pl.Series
    """The positions of the records that held a post or a delete notice."""
    rejects: list[Reject]

    @property
    def newest(self) -> datetime | None:
        return max(self.newest_by_source.values(), default=None)


def process(
    records: Sequence[bytes | None], origin: Callable[[int], str], rules: Rules, now: datetime
) -> Batch:
    """Decode, filter, de-duplicate and score. `origin` names a record by its position.

    A record that makes any step raise becomes a dead letter, and its neighbours go through.
    """
    attempt = partial(_process, origin=origin, rules=rules, now=now)
    try:
        return attempt(records)
    except TickertoneError:
        raise
    except FAILURES:
        attempt([])  # If this fails too, no record is to blame.
    poison = dict(_poison(records, 0, attempt))
    batch = attempt([b"" if at in poison else record for at, record in enumerate(records)])
    batch.dropped += Counter(failed=len(poison))
    batch.dead_letters += [
        DeadLetter(origin(at), "failed", detail, records[at]) for at, detail in poison.items()
    ]
    return batch


def _poison(
    records: Sequence[bytes | None], start: int, attempt: Callable[[Sequence[bytes | None]], object]
) -> Iterator[tuple[int, str]]:
    try:
        attempt(records)
    except FAILURES as error:
        if half := len(records) // 2:
            yield from _poison(records[:half], start, attempt)
            yield from _poison(records[half:], start + half, attempt)
        else:
            yield start, repr(error)[:200]


def _process(
    records: Sequence[bytes | None], origin: Callable[[int], str], rules: Rules, now: datetime
) -> Batch:
    decoded = decode(records, rules.settings.reading)
    dropped = Counter[str](reject.reason for reject in decoded.rejects)
    dead = [
        DeadLetter(origin(reject.record), reject.reason, reject.detail, records[reject.record])
        for reject in decoded.rejects
        if reject.reason == "malformed"
    ]

    # A post with only a date sits at the end of its day, but can be written from its start.
    written = pl.col("posted_at") - pl.duration(days=pl.col("date_only").cast(pl.Int8))
    early = decoded.posts.select(written > now + CLOCK_SKEW).to_series()
    for record, time in decoded.posts.filter(early).select("record", "posted_at").iter_rows():
        dropped["future"] += 1
        dead.append(DeadLetter(origin(record), "future", f"dated {time}", records[record]))
    posts = decoded.posts.filter(~early)

    english = posts.filter("english")
    dropped["language"] = posts.height - english.height
    passed, pairs = _match(english, rules, dropped)
    passed = passed.with_columns(fingerprints(passed["text"]), day=pl.col("posted_at").dt.date())
    mentions = earliest_copies(pairs.join(passed, on="post"))
    newest = posts.group_by("source").agg(written.max())
    notices = [reject.record for reject in decoded.rejects if reject.detail == DELETE_NOTICE]
    return Batch(
        mentions=with_scores(mentions, rules.scorers),
        passed=passed["day"],
        dropped=+dropped,
        deletes=decoded.deletes,
        dead_letters=dead,
        newest_by_source=dict(newest.iter_rows()),
        understood=pl.concat([decoded.posts["record"], pl.Series(notices, dtype=pl.UInt32)]),
        rejects=decoded.rejects,
    )


def _match(
    posts: pl.DataFrame, rules: Rules, dropped: Counter[str]
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The posts that count for some ticker, and their (post, ticker) pairs."""
    # Where every cashtag is tracked, a stuffed post's names cannot change why it is dropped.
    most = None if rules.tickers else rules.settings.max_cashtags
    matches = rules.watchlist.match(posts, skip_stuffed_over=most)
    pairs = matches.mentions.rename({"row": "post"})
    if rules.tickers:
        pairs = pairs.filter(pl.col("ticker").is_in(rules.tickers))
    matched = pairs["post"].n_unique()
    pairs = pairs.filter(~pl.col("own")).drop("own")

    stuffed = (posts["channel"] == "social") & (matches.cashtags > rules.settings.max_cashtags)
    by_others = pairs["post"].unique()
    kept = by_others.filter(~stuffed.gather(by_others))
    dropped["no_ticker"] = posts.height - matched
    dropped["own_account"] = matched - len(by_others)
    dropped["stuffed"] = len(by_others) - len(kept)
    return posts.with_columns(tagged=matches.tagged)[kept].with_columns(post=kept), pairs
