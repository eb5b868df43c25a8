"""Store mentions once each, with their posts, and keep the buckets in step.

Nothing is overwritten: a copy that loses to an earlier one moves to `replaced_mentions`.
"""

from collections.abc import Mapping, Sequence

import polars as pl

from tickertone.pipeline.mentions import EARLIEST_FIRST, KEY, SAME_TEXT, compare_copies
from tickertone.settings.companies import Company
from tickertone.store.buckets import COUNTED, change_buckets
from tickertone.store.erasures import PERSONAL, erased
from tickertone.store.schema import columns_of
from tickertone.store.transaction import Transaction

POST = columns_of("posts")
MENTION = columns_of(
    "current_mentions", "ticker day fingerprint scorer post posted_at date_only channel score label"
)
DETAIL = columns_of("details")

MOVE_ASIDE = """
INSERT INTO replaced_mentions (ticker, day, fingerprint, scorer, post, posted_at, date_only,
                               channel, score, label, stored_at, scored_at, replaced_at)
SELECT m.ticker, m.day, m.fingerprint, m.scorer, m.post, m.posted_at, m.date_only,
       m.channel, m.score, m.label, m.stored_at, m.scored_at, :now
FROM :losers k CROSS JOIN current_mentions m
WHERE m.ticker = k.ticker AND m.day = k.day AND m.fingerprint = k.fingerprint
  AND m.scorer = k.scorer"""


class Posts:
    """A batch's posts, with the `id` of each that is known to be stored.

    A mention names its post by `row`. The first shard that needs a post stores it, and later
    shards point to the same text.
    """

    def __init__(self, rows: pl.DataFrame) -> None:
        self.rows = rows
        unknown = pl.repeat(None, rows.height, dtype=pl.Int64, eager=True)
        self.ids = rows.get_column("id", default=unknown).clone()

    def store(self, tx: Transaction, needed: pl.Series) -> None:
        """Store those of the `needed` rows that are not stored yet."""
        rows = needed.filter(self.ids.gather(needed).is_null()).unique().sort()
        if rows.is_empty():
            return
        ids = pl.int_range(len(rows), eager=True) + tx.reserve_post_ids(len(rows))
        posts = self.rows.select(name for name in POST if name != "id")[rows].with_columns(id=ids)
        if (gone := erased(tx, posts)).any():
            posts = posts.with_columns(pl.when(~gone).then(name).alias(name) for name in PERSONAL)
        tx.insert("posts", posts)
        self.ids.scatter(rows, ids)


def write_mentions(
    tx: Transaction,
    mentions: pl.DataFrame,
    posts: Posts,
    resolutions: Sequence[str],
    companies: Mapping[str, Company],
) -> pl.DataFrame:
    """Add one shard's new mentions, and swap stored ones for earlier copies.

    `mentions` is sorted and unique on KEY. Returns the new ones, so none if they are written again.
    """
    stored = tx.lookup(
        "current_mentions", mentions.select(SAME_TEXT).unique(maintain_order=True), MENTION
    )
    new = winners = mentions
    losers = stored
    if stored.height:
        new = mentions.join(stored, on=KEY, how="anti", maintain_order="left")
        earlier = _earlier_copies(tx, mentions, posts, stored)
        losers = stored.join(earlier, on=KEY, how="semi")
        winners = pl.concat([new, earlier])
    if winners.height:
        if losers.height:
            tx.execute(MOVE_ASIDE, losers=losers.select(KEY), now=tx.now())
            _delete(tx, losers)
        posts.store(tx, winners["row"])
        winners = winners.with_columns(post=posts.ids.gather(winners["row"]))
        tx.insert("current_mentions", winners.select(*MENTION, stored_at=tx.now()))
        write_details(tx, winners)
        changes = [winners.select(*COUNTED, sign=1), losers.select(*COUNTED, sign=-1)]
        change_buckets(tx, pl.concat(changes), resolutions, companies)
    return new


def remove_mentions(tx: Transaction, mentions: pl.DataFrame, resolutions: Sequence[str]) -> None:
    """Delete stored mentions, which were read under their lock, and take them out of buckets."""
    _delete(tx, mentions)
    change_buckets(tx, mentions.select(*COUNTED, sign=-1), resolutions)


def mentions_of(
    tx: Transaction, tickers: Sequence[str], table: str = "current_mentions"
) -> pl.DataFrame:
    """The mentions of one of `ticker_groups`, without their posts."""
    sql = f"SELECT {', '.join(MENTION)} FROM {table} WHERE ticker >= :first AND ticker <= :last"
    return tx.query(sql, MENTION, first=tickers[0], last=tickers[-1])


def _delete(tx: Transaction, mentions: pl.DataFrame) -> None:
    tx.delete("current_mentions", mentions.select(KEY))
    tx.delete("details", mentions.select("post", "ticker", "scorer"))


def write_details(tx: Transaction, mentions: pl.DataFrame) -> None:
    """A scorer's detail may quote its post, so an erased post gets none."""
    if mentions["detail"].count():
        details = mentions.select(*DETAIL).drop_nulls("detail")
        names = columns_of("posts", "id source post_id original_id author text")
        posts = tx.lookup("posts", details.select(id="post").unique(), names)
        kept = posts.filter(~erased(tx, posts), pl.col("text").is_not_null()).select(post="id")
        tx.insert("details", details.join(kept, on="post"))


def _earlier_copies(
    tx: Transaction, mentions: pl.DataFrame, posts: Posts, stored: pl.DataFrame
) -> pl.DataFrame:
    """The mentions that come before their stored copies. Also notes the posts already stored."""
    rivals = mentions.join(stored, on=SAME_TEXT, suffix="_stored").filter(
        pl.col("posted_at") <= pl.col("posted_at_stored")
    )
    if rivals.is_empty():
        return mentions.clear()
    compared = {name: dtype for name, dtype in POST.items() if name in EARLIEST_FIRST}
    theirs = tx.lookup("posts", rivals.select(id="post").unique(), {"id": pl.Int64, **compared})
    rivals = (
        rivals.hstack(posts.rows.select(*compared)[rivals["row"]])
        .join(theirs, left_on="post", right_on="id", suffix="_stored")
        .with_columns(order=compare_copies("_stored"))
    )
    same = rivals.filter(order=0).unique("row").sort("row")
    posts.ids.scatter(same["row"], same["post"])

    # A costly scorer's result outlives the copy that it was made from.
    earlier = rivals.filter(pl.col("order") < 0, pl.col("scorer") == pl.col("scorer_stored"))
    unscored = pl.col("score").is_null()
    details = tx.lookup(
        "details", earlier.filter(unscored).select("post", "ticker", "scorer"), DETAIL
    )
    return (
        earlier.join(details, on=["post", "ticker", "scorer"], how="left", suffix="_stored")
        .with_columns(
            pl.when(unscored).then(f"{name}_stored").otherwise(name).alias(name)
            for name in ["score", "label", "detail"]
        )
        .select(mentions.columns)
    )
