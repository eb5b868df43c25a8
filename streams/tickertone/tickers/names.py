"""Companies that posts name, or give by a bare symbol or a listing such as `(NYSE: BA)`.

An index finds the words that may be one. Python then looks at those alone, and never further than
`NEAR` bytes from one or outside its post.
"""

import re
from collections.abc import Collection, Mapping

import numpy as np

from tickertone.settings.companies import Company
from tickertone.tickers import context, legacy
from tickertone.tickers.bare_symbols import bare_symbol
from tickertone.tickers.brokers import only_rates
from tickertone.tickers.cashtags import LINK
from tickertone.tickers.context import Hit
from tickertone.tickers.index import SpellingIndex
from tickertone.tickers.spellings import EXCHANGE, NAME, SYMBOL, Claim, Name, name_claims
from tickertone.tickers.symbols import EXCHANGES, PREFIXES, Renames, canonical
from tickertone.tickers.texts import SPACE, Indexes, Texts

NEAR = 120

LISTING = re.compile(rb" ?:( ?)([A-Z0-9]{1,10}(?:[.-][A-Z]{1,2})?)\b( ?[),;])?")
# What makes a name part of a longer word, a number, a link or an e-mail address.
RUNS_FROM = re.compile(rf"(?:{LINK}|@\w+\.)[!-~]*\Z|[^\W_]\Z|\d[.,]\Z|\A[!-~]{{{NEAR}}}")
RUNS_ON = re.compile(r"[^\W_]|\.(?:org\b|net\b|io\b|co\b|[a-z]{2,3}/)|[\w.]*@\w+\.\w")
MAY_RUN_ON = frozenset([ord("."), *range(128, 256)])

Span = tuple[int, int, int, str, bool]
"""A mention's start, end, row and symbol, and whether the post gave that symbol itself."""


class NameFinder:
    def __init__(self, companies: Mapping[str, Company], renames: Renames, version: int) -> None:
        self._companies, self._renames, self._legacy = companies, renames, version == 1
        self._means_company = legacy.means_company if self._legacy else context.means_company
        exchanges = EXCHANGES if self._legacy else PREFIXES
        claims = [(each.lower(), EXCHANGE, "", each) for each in exchanges]
        claims += name_claims(companies)
        if not self._legacy:
            claims += [(each.lower(), SYMBOL, each, each) for each in companies]
            claims += [
                (each.lower(), SYMBOL, renames.latest(each), each) for each in renames.holders
            ]
        self._index = SpellingIndex(claims, companies)
        self._narrowed: dict[frozenset[str], SpellingIndex] = {frozenset(): self._index}

    def claims(self, only: Collection[str] = ()) -> list[Claim]:
        """Return every spelling that can yield one of these tickers, or any if none is given."""
        symbols = {*only, *self._renames.symbols_of(only)}
        return [
            (spelling, kind, ticker, written)
            for spelling, kind, ticker, written in self._index.claims
            if not only or kind == EXCHANGE or (written if kind == SYMBOL else ticker) in symbols
        ]

    def possible_rows(self, texts: Texts, only: frozenset[str]) -> Indexes:
        """Return the texts in which `find` may find one of these tickers, in any context."""
        if only not in self._narrowed:
            self._narrowed[only] = SpellingIndex(self.claims(only), self._companies)
        return texts.rows(self._narrowed[only].find(texts)[0])

    def find(self, texts: Texts, posts: Indexes) -> list[Span]:
        """Return the mentions, in order. `posts` holds flags for the kind of each post."""
        starts, keys = self._index.find(texts)
        rows = texts.rows(starts)
        lows = np.maximum(texts.bounds[rows] + 1, starts - NEAR)
        columns = starts, keys, rows, lows, texts.bounds[rows + 1], posts[rows]
        data, folded, index, old = texts.data, texts.folded, self._index, self._legacy
        spans: list[Span] = []
        done = 0  # The longest name wins. In version 1 each name counts, and this stays at zero.
        for word, key, row, low, last, post in zip(*(a.tolist() for a in columns), strict=True):
            for spelling in index[key] if word >= done else ():
                start = word - spelling.lead
                if not folded.startswith(spelling.folded, start - 1):
                    continue
                end = start + spelling.size
                usual = data[start:end] == spelling.usual
                if not (usual or spelling.one_word):
                    written = data[start:end].decode("utf-8", "replace").lower()
                    if spelling.text not in (
                        written,
                        written if old else written.replace("-", " "),
                    ):
                        continue
                high = last if last < end + NEAR else end + NEAR
                if data[start - 1] > SPACE and _runs_from(data[low:start]):
                    continue
                if data[end] in MAY_RUN_ON and _runs_on(data[end:high]):
                    continue
                name, doubts = spelling.names[0], spelling.doubts
                if (
                    doubts is not None
                    and not old
                    and (name.kind == NAME or (post and usual))
                    and (not doubts or doubts.isdisjoint(_neighbours(folded, start, end)))
                ):
                    spans.append((start, end, row, name.ticker, False))
                else:
                    around = folded[low:start], folded[end:high]
                    hit = Hit(data[start:end].decode(), *around, data, start, end, low, high, post)
                    if not (end := self._judge(spelling.names, hit, row, spans)):
                        continue
                if not old:
                    done = end
                    break
        if old:
            spans.sort(key=lambda span: (span[0], -span[1], span[3]))  # The longest is tagged.
        return spans

    def _judge(self, names: list[Name], hit: Hit, row: int, spans: list[Span]) -> int:
        """Add the mentions that a hit makes, and return the end of the words that they take up."""
        if names[-1].kind == EXCHANGE and (listed := self._listing(hit)):
            spans.append((hit.start, listed[0], row, listed[1], True))
            return listed[0]
        end = 0
        for name in names:
            if name.company.broker and not self._legacy and only_rates(hit):
                end = hit.end
            elif name.kind < SYMBOL and self._means_company(name, hit):
                end = hit.end
                spans.append((hit.start, end, row, name.ticker, False))
            elif name.kind == SYMBOL and not end and (bare := bare_symbol(name, hit)):
                end = bare[0]
                spans.append((hit.start, end, row, bare[1], True))
        return end

    def _listing(self, hit: Hit) -> tuple[int, str] | None:
        """Return the end and symbol of a listing, unless it may be a word: `Nasdaq: UP 2%`."""
        listing, exchange = LISTING.match(hit.data, hit.end, hit.high), hit.written.upper()
        if not listing:
            return None
        spaced, symbol, closed = listing.groups()
        read = legacy.read_listed if self._legacy else canonical
        ticker = read(f"{exchange}:{symbol.decode()}") or ""
        known = len(ticker) > 1 and ticker in self._companies
        if not self._legacy:
            known = known and self._companies[ticker].distinct_symbol
            if exchange not in EXCHANGES and (not closed or hit.data[hit.start - 1] != ord("(")):
                return None  # These are also words and symbols, and so need their brackets.
        quote = symbol[:1].isdigit() and not PREFIXES[exchange].startswith(".")
        sure = closed or not spaced or known
        return (listing.end(2), ticker) if ticker and sure and not quote else None


def _runs_from(before: bytes) -> bool:
    return bool(RUNS_FROM.search(before.rpartition(b" ")[2].decode("utf-8", "ignore")))


def _runs_on(after: bytes) -> bool:
    return bool(RUNS_ON.match(after.decode("utf-8", "ignore")))


def _neighbours(folded: bytes, start: int, end: int) -> tuple[bytes, bytes]:
    before, after = folded.rfind(SPACE, 0, start - 1), folded.find(SPACE, end + 1)
    return folded[before + 1 : start - 1], folded[end + 1 : after]
