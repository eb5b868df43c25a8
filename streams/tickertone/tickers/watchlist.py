"""The companies being followed, and the mentions of them in a batch of posts."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import date
from functools import cached_property

import polars as pl

from tickertone.settings.companies import Company
from tickertone.tickers.cashtags import find_cashtags, find_listed, respell_cashtags
from tickertone.tickers.names import NameFinder
from tickertone.tickers.symbols import canonical

ROW_TICKER = pl.Schema({"row": pl.UInt32, "symbol": pl.String})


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
        self._renames: dict[str, list[tuple[date, str]]] = {}
        self._owners: dict[str, set[str]] = {}
        for ticker, company in self.companies.items():
            others = [(each.symbol, each.until) for each in company.former]
            for symbol, until in others + [(each, date.max) for each in company.cashtags]:
                self._renames.setdefault(canonical(symbol), []).append((until, ticker))
            for account in company.accounts:
                self._owners.setdefault(account.lstrip("@").lower(), set()).add(ticker)

    @cached_property
    def _finder(self) -> NameFinder:
        return NameFinder(self.companies)

    def latest(self, symbol: str) -> str:
        """The ticker under which a symbol's rows are stored: META for `$fb`."""
        symbol = canonical(symbol)
        until, ticker = max(self._renames.get(symbol, [(date.max, symbol)]))
        return symbol if symbol in self.companies and until < date.max else ticker

    def needles(self, only: Collection[str] = ()) -> list[str]:
        """Lower-case literals, one of which is in any text that names one of these tickers."""
        if not self._match_names:
            return []
        return self._finder.needles({self.latest(each) for each in only})

    def match(self, posts: pl.DataFrame) -> Matches:
        """Read `text`, `posted_at`, `tickers`, `author` and `handle`. Pure and thread-safe."""
        tagged, times = posts["text"].fill_null("").alias("tagged"), posts["posted_at"]
        cashtags = self._on_the_day(find_cashtags(tagged), times)
        found = [cashtags.select(ROW_TICKER.names()).unique()]
        counted = found[0]["row"].value_counts()
        counts = pl.zeros(posts.height, pl.UInt32, eager=True).alias("cashtags")
        counts.scatter(counted["row"], counted["count"])

        odd = cashtags.filter(pl.col("written") != "$" + pl.col("symbol"))
        respelt: dict[int, dict[str, str]] = {}
        for row, written, symbol in odd.iter_rows():
            respelt.setdefault(row, {})[written] = symbol
        if respelt:
            texts = tagged.gather(list(respelt)).to_list()
            tagged.scatter(list(respelt), list(map(respell_cashtags, texts, respelt.values())))

        if self._match_names and (named := list(self._finder.find(tagged, counts.to_list()))):
            rows, tickers, texts = map(list, zip(*named, strict=True))
            tagged.scatter(rows, texts)
            pairs = [(row, each) for row, some, _ in named for each in some]
            found.append(self._on_the_day(pl.DataFrame(pairs, ROW_TICKER, orient="row"), times))
        if posts["tickers"].count():
            listed = find_listed(posts["tickers"]).select(ROW_TICKER.names())
            found.append(self._on_the_day(listed, times))
        mentions = pl.concat(found).unique().sort("row", "symbol").rename({"symbol": "ticker"})
        return Matches(self._mark_own(mentions, posts), counts, tagged)

    def tag_targets(self, rows: pl.DataFrame) -> pl.DataFrame:
        """Add `tagged` and `tag` to rows of `text`, and optionally `target` and `posted_at`."""
        blank = dict.fromkeys(("target", "tickers", "author", "handle"), pl.String)
        absent = {**blank, "posted_at": pl.Datetime("us", "UTC")}
        posts = rows.with_columns(
            pl.lit(None, kind).alias(name) for name, kind in absent.items() if name not in rows
        )
        matches = self.match(posts)
        mentioned = set(matches.mentions.select("row", "ticker").iter_rows())
        texts, tags = posts["text"].fill_null("").to_list(), []
        for row, target in enumerate(posts["target"]):
            target = (target or "").strip()
            tag = self.latest(target) if target else None
            if tag and (row, tag) not in mentioned:
                tag = self._finder.ticker_named(target) or "TARGET"
                pattern = rf"(?i)(?<![\w$@]){re.escape(target)}(?!\w)"
                texts[row] = re.sub(pattern, f"${tag}", texts[row])
            tags.append(tag)
        tagged = self.match(posts.with_columns(text=pl.Series(texts, dtype=pl.String))).tagged
        return rows.with_columns(tagged, tag=pl.Series(tags, dtype=pl.String))

    def _on_the_day(self, found: pl.DataFrame, times: pl.Series) -> pl.DataFrame:
        """Replace each symbol by the ticker of whoever held it on the post's day."""
        old = found["symbol"].is_in(list(self._renames)).arg_true()
        if old.is_empty():
            return found
        days = times.gather(found["row"].gather(old)).dt.date().fill_null(date.min)
        tickers = [
            min((each for each in self._renames[symbol] if day < each[0]), default=(day, symbol))[1]
            for symbol, day in zip(found["symbol"].gather(old), days, strict=True)
        ]
        return found.with_columns(found["symbol"].scatter(old, tickers))

    def _mark_own(self, mentions: pl.DataFrame, posts: pl.DataFrame) -> pl.DataFrame:
        pairs = [f"{each} {account}" for account, owners in self._owners.items() for each in owners]
        own = [
            (mentions["ticker"] + " " + posts[by].str.to_lowercase().gather(mentions["row"]))
            .is_in(pairs)
            .fill_null(False)
            for by in ("author", "handle")
        ]
        return mentions.with_columns(own=own[0] | own[1])
