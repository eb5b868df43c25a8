"""The one batch function that replay, the worker and feeds share. No broker, database or clock."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime, timedelta
from functools import partial
from typing import NamedTuple

import polars as pl

from tickertone.errors import TickertoneError
from tickertone.pipeline.fingerprint import fingerprints
from tickertone.pipeline.mentions import KEY, earliest_copies, is_blocked
from tickertone.pipeline.scoring import FAILURES, with_scores
from tickertone.reading import DELETE_NOTICE, Reject, decode
from tickertone.scorers.base import Scorer
from tickertone.settings import DEFAULTS, Settings
from tickertone.tickers import Watchlist

CLOCK_SKEW = timedelta(hours=1)
MOST_TICKERS = 250
"""A post with more cashtags or tickers than this is stuffed, even if it is news."""
MOST_FAILURES = 200
"""Looking for the records to blame ends once this many more have failed than have not."""
SAMPLE = 200

type Records = Sequence[bytes | None]


class DeadLetter(NamedTuple):
    origin: str
    reason: str
    detail: str
    raw: bytes | None


def too_many_failures(detail: str) -> TickertoneError:
    """The fault is more likely in the program than in the records. A detail may quote a post."""
    return TickertoneError(
        f"most records fail with {detail.partition('(')[0]}, so they were not set aside"
    )


@dataclass(frozen=True)
class Rules:
    """Everything besides the records that decides a batch's result."""

    settings: Settings
    watchlist: Watchlist
    scorers: Sequence[Scorer]
    blocked: Mapping[str, Collection[str]] = field(default_factory=dict)
    pruned_before: date = date.min
    locations: Mapping[str, str] = field(default_factory=dict)
    """What loads each scorer, by name."""

    @property
    def tickers(self) -> list[str]:
        return [self.watchlist.latest(ticker) for ticker in self.settings.tickers]


@dataclass
class Batch:
    """What a run of records adds, before the database has said which mentions it already holds."""

    posts: pl.DataFrame
    """Those that passed the filters, with their `day`, `fingerprint` and `tagged` text."""
    pairs: pl.DataFrame
    """The `row` of a post and a `ticker` that it counts for."""
    dropped: Counter[str]
    deletes: pl.DataFrame
    dead_letters: list[DeadLetter]
    activity: pl.DataFrame
    """The `newest_post` of each `source`, `channel` and `hour`, with a ticker or without."""
    understood: pl.Series
    """The positions of the records that held a post or a delete notice."""
    rejects: list[Reject]
    mentions: pl.DataFrame = field(default_factory=pl.DataFrame)
    """A row for each distinct text, ticker and scorer, in the order of KEY."""
    scored_under: Rules | None = None

    @property
    def newest(self) -> datetime | None:
        newest = self.activity["newest_post"].max()
        return newest if isinstance(newest, datetime) else None


def process(records: Records, origin: Callable[[int], str], rules: Rules, now: datetime) -> Batch:
    """Decode, filter, de-duplicate and score. `origin` names a record by its position."""
    return score_batch(filter_records(records, origin, rules, now), rules)


def filter_records(
    records: Records, origin: Callable[[int], str], rules: Rules, now: datetime
) -> Batch:
    """The first half of `process`: find the posts that count for a ticker.

    A record that makes any step raise becomes a dead letter, and its neighbours go through.
    """
    parts: list[Batch] = []
    pending, balance = [(0, len(records))], 0
    while pending:
        start, stop = pending.pop()
        some = records if stop - start == len(records) else records[start:stop]
        try:
            parts.append(_filter(some, start, origin, rules, now))
            balance -= parts[-1].posts.height
        except TickertoneError:
            raise
        except FAILURES as error:
            if half := (stop - start) // 2:
                pending += [(start + half, stop), (start, start + half)]
                continue
            parts.append(
                _filter([], 0, origin, rules, now)
            )  # If this fails, no record is to blame.
            letter = DeadLetter(origin(start), "failed", repr(error)[:200], records[start])
            parts[-1].dead_letters.append(letter)
            parts[-1].dropped["failed"] += 1
            if (balance := balance + 1) > MOST_FAILURES:
                raise too_many_failures(letter.detail) from error
    return combine(parts)


def score_batch(batch: Batch, rules: Rules) -> Batch:
    """The second half of `process`: choose among copies, and score. It can be done again."""
    posts = batch.posts.with_row_index("row").filter(pl.col("day") >= rules.pruned_before)
    if rules.blocked:
        posts = posts.filter(~is_blocked(rules.blocked))
    mentions = with_scores(earliest_copies(batch.pairs.join(posts, on="row")), rules.scorers)
    return replace(batch, mentions=mentions.sort(KEY), scored_under=rules)


def combine(batches: Sequence[Batch]) -> Batch:
    """One batch that is yet to be scored, from several."""
    if len(batches) == 1:
        return batches[0]
    pairs, rows = [], 0
    for batch in batches:
        pairs.append(batch.pairs.with_columns(batch.pairs["row"] + rows))
        rows += batch.posts.height
    return Batch(
        posts=pl.concat([each.posts for each in batches], rechunk=True),
        pairs=pl.concat(pairs, rechunk=True),
        dropped=sum((each.dropped for each in batches), Counter()),
        deletes=pl.concat(each.deletes for each in batches),
        dead_letters=[letter for each in batches for letter in each.dead_letters],
        activity=pl.concat(each.activity for each in batches),
        understood=pl.concat(each.understood for each in batches),
        rejects=[reject for each in batches for reject in each.rejects],
    )


def _filter(
    records: Records, start: int, origin: Callable[[int], str], rules: Rules, now: datetime
) -> Batch:
    """`start` is the position of the first record."""
    decoded = decode(records, rules.settings.reading)
    dropped = Counter[str](reject.reason for reject in decoded.rejects)
    dead = [
        DeadLetter(origin(start + at), reason, detail, entry or records[at])
        for at, reason, detail, entry in decoded.rejects
        if reason == "malformed"
    ]

    # A post with only a date sits at the end of its day, but can be written from its start.
    written = pl.col("posted_at") - pl.duration(days=pl.col("date_only").cast(pl.Int8))
    posts = decoded.posts
    if (early := posts.select(written > now + CLOCK_SKEW).to_series()).any():
        dropped["future"] = int(early.sum())
        future = posts.filter(early).select("record", "posted_at", decoded.entries.filter(early))
        for at, time, entry in future.iter_rows():
            raw = entry or records[at]
            dead.append(DeadLetter(origin(start + at), "future", f"dated {time}", raw))
        posts = posts.filter(~early)

    english = posts.filter("english")
    dropped["language"] = posts.height - english.height
    passed, pairs = _match(_candidates(english, rules, dropped), rules, dropped)
    hour = pl.col("posted_at").dt.truncate("1h")
    notices = [reject.record for reject in decoded.rejects if reject.detail == DELETE_NOTICE]
    return Batch(
        posts=passed.with_columns(fingerprints(passed["text"]), day=pl.col("posted_at").dt.date()),
        pairs=pairs,
        dropped=+dropped,
        deletes=decoded.deletes,
        dead_letters=dead,
        activity=posts.group_by("source", "channel", hour=hour).agg(newest_post=written.max()),
        understood=pl.concat([decoded.posts["record"], pl.Series(notices, dtype=pl.UInt32)])
        + start,
        rejects=[each._replace(record=start + each.record) for each in decoded.rejects]
        if start
        else decoded.rejects,
    )


def _candidates(posts: pl.DataFrame, rules: Rules, dropped: Counter[str]) -> pl.DataFrame:
    """Where few posts mention a ticker, first drop those that cannot, which is cheaper."""
    may_mention = partial(rules.watchlist.may_mention, only=rules.tickers)
    if posts.height < 10 * SAMPLE or may_mention(posts["text"][:SAMPLE]).sum() > SAMPLE / 3:
        return posts
    candidates = posts.filter(may_mention(posts["text"]) | posts["tickers"].is_not_null())
    dropped["no_ticker"] += posts.height - candidates.height
    return candidates


def _match(
    posts: pl.DataFrame, rules: Rules, dropped: Counter[str]
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The posts that count for some ticker, and their (row, ticker) pairs."""
    most = rules.settings.max_cashtags or DEFAULTS["max_cashtags"]
    # Where every cashtag is tracked, a stuffed post's names cannot change why it is dropped.
    matches = rules.watchlist.match(posts, skip_stuffed_over=None if rules.tickers else most)
    pairs = matches.mentions
    stuffed = (posts["channel"] == "social") & (matches.cashtags > most)
    if pairs.height > MOST_TICKERS:
        crowded = pairs["row"].value_counts().filter(pl.col("count") > MOST_TICKERS)
        stuffed.scatter(crowded["row"].sort(), True)
    if rules.tickers:
        pairs = pairs.filter(pl.col("ticker").is_in(rules.tickers))
    matched = pairs["row"].n_unique()
    pairs = pairs.filter(~pairs["own"])
    by_others = pairs["row"].n_unique()
    pairs = pairs.filter(~stuffed.gather(pairs["row"]))
    kept = pairs["row"].unique().sort()
    dropped["no_ticker"] += posts.height - matched
    dropped["own_account"] = matched - by_others
    dropped["stuffed"] = by_others - len(kept)
    return (
        posts.with_columns(tagged=matches.tagged).drop("record", "english")[kept],
        pl.DataFrame({"row": kept.search_sorted(pairs["row"]), "ticker": pairs["ticker"]}),
    )
