"""The companies being followed, and the mentions of them in a batch of posts."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cache, cached_property

import polars as pl

from tickertone.settings.companies import Company
from tickertone.tickers.cashtags import find_cashtags, find_listed, respell_cashtags
from tickertone.tickers.names import NameFinder
from tickertone.tickers.renames import Renames
from tickertone.tickers.symbols import canonical

PAIR = ["row", "symbol"]
OPTIONAL = pl.Schema(
    dict.fromkeys(
        ("target", "tickers", "author", "handle", "source", "channel", "forum"), pl.String()
    )
    | {"posted_at": pl.Datetime("us", "UTC")}
)


@dataclass
class Matches:
    mentions: pl.DataFrame
    """`row` (the post's position), `ticker` and `own`; unique on the first two."""
    cashtags: pl.Series
    """For each post, how many distinct cashtags its text has."""
    tagged: pl.Series
    """Each text, with its matched companies written as their canonical cashtags."""


class Watchlist:
    """Every cashtag counts; the companies add names, own accounts and former symbols."""

    def __init__(self, companies: Mapping[str, Company], *, names: bool = True) -> None:
        self.companies: Mapping[str, Company] = {
            canonical(symbol): company for symbol, company in companies.items()
        }
        self._match_names = names
        self._renames = Renames(self.companies)
        owners = [
            f"{ticker} {account.strip().lstrip('@').lower()}"
            for ticker, company in self.companies.items()
            for account in company.accounts
        ]
        self._owners = pl.Series(owners, dtype=pl.String).implode()
        self._accounts = self._owners.list.eval(pl.element().str.replace("^[^ ]* ", ""))

    @cached_property
    def _finder(self) -> NameFinder:
        return NameFinder(self.companies, self._renames)

    def latest(self, symbol: str) -> str:
        """The ticker under which a symbol's rows are stored: META for `$fb`."""
        return self._renames.latest(canonical(symbol))

    def ticker_named(self, name: str) -> str | None:
        """The ticker of the company that has this name, of whatever kind."""
        return self._finder.ticker_named(name)

    def needles(self, only: Collection[str] = ()) -> list[str]:
        """Literals for a prefilter: a text that names one of these tickers, lower-cased, holds one.

        It holds it as a whole word, with no ASCII letter or digit on either side.
        """
        return self._finder.needles(set(map(self.latest, only))) if self._match_names else []

    def cashtag_roots(self, tickers: Collection[str]) -> list[str]:
        """A cashtag for one of these tickers, lower-cased, starts with `$` and one of these."""
        symbols = {*tickers, *self._renames.symbols_of(tickers)}
        return sorted({re.split(r"[^a-z0-9]", symbol.lower())[0] for symbol in symbols})

    def match(self, posts: pl.DataFrame, skip_stuffed_over: int | None = None) -> Matches:
        """Read `text`, `posted_at`, `tickers`, `author` and `handle`. Pure and thread-safe.

        A `social` post with more cashtags than `skip_stuffed_over` is not searched for names, and
        its tagged text is empty.
        """
        times, texts = posts["posted_at"], posts["text"]
        cashtags = self._renames.on_the_day(find_cashtags(posts), times)
        found = [cashtags.unique(PAIR, maintain_order=True)]
        counted = found[0]["row"].rle().struct.unnest()
        counts = pl.zeros(posts.height, pl.UInt32, eager=True)
        counts.scatter(counted["value"], counted["len"])
        if skip_stuffed_over:
            stuffed = (posts["channel"] == "social") & (counts > skip_stuffed_over)
            texts, cashtags = texts.set(stuffed, ""), cashtags.filter(~stuffed[cashtags["row"]])
        tagged = respell_cashtags(texts, cashtags)

        if self._match_names:
            financial = (counts > 0) | posts["tickers"].is_not_null()
            named, tagged = self._finder.find(tagged, times, financial)
            found.append(named)
        if posts["tickers"].count():
            found.append(self._renames.on_the_day(find_listed(posts), times))
        pairs = pl.concat(found).select(PAIR).unique(maintain_order=True)
        own = self._is_own(posts["author"]) | self._is_own(posts["handle"])
        mentions = pairs.select("row", ticker="symbol", own=own.fill_null(False))
        return Matches(mentions, counts.alias("cashtags"), tagged.alias("tagged"))

    def tag_targets(self, rows: pl.DataFrame) -> pl.DataFrame:
        """Add `tagged` and `tag` to rows of `text`, and optionally `target` and `posted_at`."""
        posts = rows.with_columns(
            pl.col("text").cast(pl.String).fill_null("").str.replace_all("\0", ""),
            *(
                pl.lit(None, kind).alias(name)
                for name, kind in OPTIONAL.items()
                if name not in rows
            ),
        )
        mentioned = set(self.match(posts).mentions.select("row", "ticker").iter_rows())
        texts, tags = posts["text"].to_list(), []
        latest = cache(self.latest)
        for row, target in enumerate(posts["target"]):
            target = (target or "").strip()
            tag = latest(target) if target else None
            if tag and (row, tag) not in mentioned:
                tag, pattern = self._entity(target)
                texts[row] = re.sub(rf"(?<![\w$@])(?:{pattern})(?!\w)", f"${tag}", texts[row])
            tags.append(tag)
        tagged = self.match(posts.with_columns(text=pl.Series(texts, dtype=pl.String))).tagged
        return rows.with_columns(tagged, tag=pl.Series(tags, dtype=pl.String))

    def _entity(self, target: str) -> tuple[str, str]:
        """The tag for a target that was not matched, and a pattern for its occurrences."""
        ticker = self.latest(target)
        if target.isupper() and (company := self.companies.get(ticker)):
            names = (target, *company.names, *company.ambiguous_names, *company.common_names)
            return ticker, "|".join(map(re.escape, names))
        return self.ticker_named(target) or "TARGET", f"(?i:{re.escape(target)})"

    def _is_own(self, accounts: pl.Series) -> pl.Expr:
        account = pl.lit(accounts).str.to_lowercase().str.strip_prefix("@")
        official = pl.when(account.is_in(self._accounts)).then(account).gather("row")
        return pl.concat_str("symbol", official, separator=" ").is_in(self._owners)
