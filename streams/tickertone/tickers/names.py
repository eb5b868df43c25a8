"""Companies that posts name, found in one pass over the bytes of the whole batch.

An automaton finds whole words that may be names. Python then looks at those alone, and never
further than `NEAR` bytes from one or outside its post.
"""

import re
from bisect import bisect
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import accumulate

import polars as pl
from ahocorasick_rs import BytesAhoCorasick

from tickertone.settings.companies import Company
from tickertone.tickers.cashtags import LINK
from tickertone.tickers.cues import is_confirmed
from tickertone.tickers.renames import Renames
from tickertone.tickers.spellings import FOLD, Name, fold, names_of
from tickertone.tickers.symbols import EXCHANGES, canonical

BETWEEN_POSTS = " \0 "
NEAR = 120
SPACE = ord(" ")

LISTINGS = frozenset(each.lower() for each in EXCHANGES)
LISTING = re.compile(rb" ?:( ?)([A-Z0-9]{1,10}(?:[.-][A-Z]{1,2})?)\b( ?[),;])?")
# What makes a name part of a longer word, a number, a link or an e-mail address.
RUNS_FROM = re.compile(rf"(?:{LINK}|@\w+\.)[!-~]*\Z|[^\W_]\Z|\d[.,]\Z|\A[!-~]{{{NEAR}}}")
RUNS_ON = re.compile(r"[^\W_]|\.(?:org\b|net\b|io\b|co\b|[a-z]{2,3}/)|[\w.]*@\w+\.\w")

FOUND = pl.Schema({"row": pl.UInt32, "written": pl.String, "symbol": pl.String})
NOTHING = FOUND.to_frame()
Span = tuple[int, int, int, str, str]
"""The start, minus the end (so that the longest name sorts first), and a row of `FOUND`."""


class NameFinder:
    """Finds names, and listings such as `(NYSE: BA)`."""

    def __init__(self, companies: Mapping[str, Company], renames: Renames) -> None:
        self._renames = renames
        self._tickers = companies.keys()
        self._names: dict[str, list[Name]] = {each: [] for each in LISTINGS}
        for ticker, company in companies.items():
            for spelling, name in names_of(ticker, company):
                self._names.setdefault(spelling, []).append(name)
        self._automaton = BytesAhoCorasick(list({b" %s " % fold(each) for each in self._names}))

    def ticker_named(self, name: str) -> str | None:
        """The ticker of the first company with exactly this name."""
        names = self._names.get(name.lower().removesuffix("."))
        return names[0].ticker if names else None

    def needles(self, only: Collection[str]) -> list[str]:
        """Every spelling that can yield one of these tickers; any ticker, if there are none."""
        return sorted(
            spelling
            for spelling, names in self._names.items()
            if spelling in LISTINGS or not only or any(name.ticker in only for name in names)
        )

    def find(
        self, texts: pl.Series, times: pl.Series, financial: pl.Series
    ) -> tuple[pl.DataFrame, pl.Series]:
        """The `row` and `symbol` of each name, and the texts with names written as cashtags.

        A `financial` post has symbols of its own. The texts hold no NUL.
        """
        data = b" %s " % texts.str.join(BETWEEN_POSTS).cast(pl.Binary).item()
        lengths = (texts.str.len_bytes() + len(BETWEEN_POSTS)).to_list()
        spans = sorted(self._spans(data, [*accumulate(lengths, initial=0)], financial.to_list()))
        if not spans:
            return NOTHING, texts
        starts, minus_ends, *columns = zip(*spans, strict=True)
        found = self._renames.on_the_day(pl.DataFrame(columns, FOUND, orient="col"), times)
        return found, _tag(data, zip(starts, minus_ends, found["symbol"].to_list(), strict=True))

    def _spans(self, data: bytes, starts: list[int], financial: list[bool]) -> Iterator[Span]:
        folded = data.translate(FOLD)
        for _, start, end in self._automaton.find_matches_as_indexes(folded, overlapping=True):
            start, end = start + 1, end - 1
            written = data[start:end].decode("utf-8", "replace")
            spelling = written.lower()
            if spelling not in self._names:
                continue
            row = bisect(starts, start) - 1
            low, high = starts[row], starts[row + 1] - 1
            if high - low > NEAR:  # Most posts are shorter, and this loop is hot.
                low, high = max(low, start - NEAR), min(high, end + NEAR)
            if data[start - 1] != SPACE and _runs_from(data[low:start]):
                continue
            if data[end] != SPACE and RUNS_ON.match(data[end:high].decode("utf-8", "ignore")):
                continue
            listing = LISTING.match(data, end, high) if spelling in LISTINGS else None
            if listing and (ticker := self._listed(written, listing)):
                yield start, -listing.end(2), row, ticker, ticker
                continue
            before, after = folded[low:start], folded[end:high]
            for name in self._names[spelling]:
                if is_confirmed(name, written, before, after, financial[row]):
                    yield start, -end, row, "", name.ticker

    def _listed(self, exchange: str, listing: re.Match[bytes]) -> str | None:
        """The symbol after an exchange's name, unless it may be a word, as in `Nasdaq: UP 2%`."""
        spaced, symbol, closed = listing.groups()
        ticker = canonical(f"{exchange}:{symbol.decode()}")
        sure = closed or not spaced or (len(ticker) > 1 and ticker in self._tickers)
        quote = symbol[:1].isdigit() and not EXCHANGES[exchange.upper()].startswith(".")
        return ticker if sure and not quote else None


def _runs_from(before: bytes) -> bool:
    return bool(RUNS_FROM.search(before.rpartition(b" ")[2].decode("utf-8", "ignore")))


def _tag(data: bytes, spans: Iterable[tuple[int, int, str]]) -> pl.Series:
    """Where names overlap, the first and longest becomes the cashtag."""
    pieces: list[bytes] = []
    done = 1
    for start, minus_end, ticker in spans:
        if start >= done:
            pieces += data[done:start], b"$", ticker.encode()
            done = -minus_end
    joined = pl.Series([b"".join([*pieces, data[done:-1]]).decode()])
    return joined.str.split(BETWEEN_POSTS).explode()
