"""The companies being followed, and the mentions of them in a batch of posts."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import msgspec
import numpy as np
import polars as pl

from tickertone.settings.companies import Company
from tickertone.tickers import cashtags, legacy
from tickertone.tickers.names import NameFinder
from tickertone.tickers.scanning import find_cashtags
from tickertone.tickers.search import Search
from tickertone.tickers.spellings import SYMBOL
from tickertone.tickers.symbols import Renames, canonical
from tickertone.tickers.texts import Texts

RULES_VERSION = 2
"""Any change to what is matched raises it, and keeps the old rules for databases that use them."""


@dataclass
class Matches:
    mentions: pl.DataFrame
    """`row` (the post's position), `ticker` and `own`; unique on, and sorted by, the first two."""
    cashtags: pl.Series
    """For each post, how many distinct cashtags its text has."""
    tagged: pl.Series
    """Each text, with its matched companies written as their canonical cashtags."""


class Watchlist:
    """Every cashtag counts; the companies add names, bare symbols, accounts and former symbols."""

    def __init__(
        self, companies: Mapping[str, Company], *, names: bool = True, version: int = RULES_VERSION
    ) -> None:
        self.companies: Mapping[str, Company] = {
            canonical(symbol): company for symbol, company in companies.items()
        }
        self.version = version
        self._match_names = names
        self._syntax = legacy.SYNTAX if version == 1 else cashtags.SYNTAX
        self._renames = Renames(self.companies)
        self._owners: dict[str, list[str]] = {}
        for ticker, company in self.companies.items():
            for account in company.accounts:
                for sign in "", "@":
                    name = sign + account.strip().lstrip("@").lower()
                    self._owners.setdefault(name, []).append(ticker)

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle only the companies, as JSON, which is several times as fast."""
        return _unpickle, (msgspec.json.encode(self.companies), self._match_names, self.version)

    @cached_property
    def _finder(self) -> NameFinder:
        return NameFinder(self.companies, self._renames, self.version)

    def latest(self, symbol: str) -> str:
        """Return the ticker under which a symbol's rows are stored: META for `$fb`."""
        return self._renames.latest(canonical(symbol))

    def ticker_named(self, name: str) -> str | None:
        """Return the ticker of the company that has this name, of whatever kind."""
        return self._named.get(name.lower().removesuffix("."))

    @cached_property
    def _named(self) -> dict[str, str]:
        claims = reversed(self._finder.claims())
        return {spelling: ticker for spelling, kind, ticker, _ in claims if kind < SYMBOL}

    def may_mention(self, texts: pl.Series, only: Collection[str] = ()) -> pl.Series:
        """Say whether `match` could find one of these tickers, or any, in each text.

        It is False only where that holds whatever the post's date, channel and forum. The source's
        ticker field is not looked at.
        """
        joined, tickers = Texts.of(texts), frozenset(map(self.latest, only))
        possible = np.zeros(len(texts), bool)
        starts, kinds, spellings = find_cashtags(joined, self._syntax)
        if tickers:
            symbols = {*tickers, *self._renames.symbols_of(tickers)}
            starts = starts[np.array([each[0] in symbols for each in spellings], bool)[kinds]]
        possible[joined.rows(starts)] = True
        if self._match_names:
            possible[self._finder.possible_rows(joined, tickers)] = True
        return pl.Series("may_mention", possible)

    def match(self, posts: pl.DataFrame, skip_stuffed_over: int | None = None) -> Matches:
        """Find each post's tickers. It is pure and thread-safe, and no post affects another.

        It reads `text` and, where they are present, `posted_at`, `tickers`, `source`, `channel` and
        `forum`. `author` and `handle` decide only `own`. A `social` post with more cashtags than
        `skip_stuffed_over` is not searched for names, and its tagged text is empty.
        """
        search = Search(posts, self._syntax, self._renames)
        counts = search.add_cashtags(skip_stuffed_over)
        if self._match_names:
            search.add_names(self._finder, counts)
        search.add_fields()
        counted = pl.Series("cashtags", counts.astype(np.uint32))
        return Matches(search.mentions(self._owners), counted, search.tagged())

    def tag_targets(self, rows: pl.DataFrame) -> pl.DataFrame:
        """Add `tagged` and `tag` to rows of `text`, and optionally `target` and `posted_at`."""
        posts = rows.with_columns(
            pl.col("text").cast(pl.String).fill_null("").str.replace_all("\0", "")
        )
        matches = self.match(posts)
        if "target" not in rows or not rows["target"].count():
            return rows.with_columns(matches.tagged, tag=pl.lit(None, pl.String))
        mentioned = set(matches.mentions.select("row", "ticker").iter_rows())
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
        """Return the tag for a target that was not matched, and a pattern for its occurrences."""
        ticker = self.latest(target)
        if target.isupper() and (company := self.companies.get(ticker)):
            names = (target, *company.all_names)
            return ticker, "|".join(map(re.escape, names))
        return self.ticker_named(target) or "TARGET", f"(?i:{re.escape(target)})"


def _unpickle(companies: bytes, names: bool, version: int) -> Watchlist:
    decoded = msgspec.json.decode(companies, type=dict[str, Company])
    return Watchlist(decoded, names=names, version=version)
