"""The search of one batch: its texts as they are tagged, and the (post, ticker) pairs so far."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from itertools import count, repeat

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tickertone.tickers import context, cues
from tickertone.tickers.cashtags import Syntax, read_field
from tickertone.tickers.names import NameFinder
from tickertone.tickers.scanning import find_cashtags
from tickertone.tickers.symbols import Renames
from tickertone.tickers.texts import Edit, Indexes, Texts

Mask = NDArray[np.bool_]
ID_BITS = 32
ID_MASK = (1 << ID_BITS) - 1


class Search:
    """Each pair is one number, with the post's row in its high bits and a ticker's id below."""

    def __init__(self, posts: pl.DataFrame, syntax: Syntax, renames: Renames) -> None:
        self._posts, self._syntax, self._renames = posts, syntax, renames
        self._texts = self._as_written = Texts.of(posts["text"])
        self._ids: dict[str, int] = defaultdict(count().__next__)
        self._pairs: list[Indexes] = []

    def add_cashtags(self, skip_stuffed_over: int | None) -> Indexes:
        """Add the cashtags, spell each as it is stored, and return how many each post has."""
        texts = self._texts
        starts, kinds, spellings = find_cashtags(texts, self._syntax)
        counts = np.zeros(self._posts.height, np.intp)
        if not len(starts):
            return counts
        symbols, sizes, as_stored = zip(*spellings, strict=True)
        rows, written = texts.rows(starts), self._ids_of(symbols)[kinds]
        ids = self._add(rows, written, np.ones(len(rows), bool))
        counts = np.bincount(_distinct(self._pairs[0]) >> ID_BITS, minlength=len(counts))
        respelt = (ids != written) | ~np.array(as_stored)[kinds]
        edits: list[Edit] = []
        if skip_stuffed_over and counts.max() > skip_stuffed_over:
            stuffed = (counts > skip_stuffed_over) & self._equals("channel", "social")
            respelt &= ~stuffed[rows]
            firsts, lasts = texts.bounds[:-1][stuffed] + 2, texts.bounds[1:][stuffed] - 1
            edits += zip(firsts.tolist(), lasts.tolist(), repeat(b""))
        starts, ends = starts[respelt], starts[respelt] + np.array(sizes)[kinds[respelt]]
        edits += zip(starts.tolist(), ends.tolist(), self._tags(ids[respelt]), strict=True)
        self._texts = texts.edited(sorted(edits))
        return counts

    def add_names(self, finder: NameFinder, cashtags: Indexes) -> None:
        """Add the names, bare symbols and listings, and write each as a cashtag."""
        forum = self._passes("forum", cues.FINANCE_FORUM.search)
        flags = (
            context.HAS_SYMBOLS * ((cashtags > 0) | self._passes("tickers", lambda _: True))
            + context.NEWS * self._equals("channel", "news")
            + context.FINANCE_FORUM * (forum | self._equals("source", "stocktwits"))
        )
        if spans := finder.find(self._texts, flags):
            starts, ends, rows, symbols, as_written = zip(*spans, strict=True)
            ids = self._add(np.array(rows), self._ids_of(symbols), np.array(as_written))
            self._texts = self._texts.edited(zip(starts, ends, self._tags(ids), strict=True))

    def add_fields(self) -> None:
        """Add the symbols in the source's own ticker field."""
        fields = self._column("tickers")
        pairs = [
            (row, symbol)
            for row, field in enumerate(() if fields is None else fields.to_list())
            for symbol in (read_field(field, self._syntax) if field else ())
        ]
        if pairs:
            rows, symbols = zip(*pairs, strict=True)
            self._add(np.array(rows), self._ids_of(symbols), np.ones(len(rows), bool))

    def tagged(self) -> pl.Series:
        unchanged = self._texts is self._as_written
        return self._posts["text"].alias("tagged") if unchanged else self._texts.series("tagged")

    def mentions(self, owners: Mapping[str, Sequence[str]]) -> pl.DataFrame:
        """Return `row`, `ticker` and `own`. `owners` gives each own account's tickers."""
        # A post's tickers are in alphabetical order, whatever else the batch holds.
        tickers = sorted(self._ids)
        ranks = self._ids_of(tickers).argsort()
        pairs = np.concatenate([np.empty(0, np.intp), *self._pairs])
        pairs = _distinct(pairs & ~ID_MASK | ranks[pairs & ID_MASK])
        rows = pl.Series("row", (pairs >> ID_BITS).astype(np.uint32))
        official = [
            row << ID_BITS | ranks[self._ids[ticker]]
            for row, account in (self._accounts_among(owners) if len(pairs) else ())
            for ticker in owners[account]
            if ticker in self._ids
        ]
        own = np.isin(pairs, official) if official else np.zeros(len(pairs), bool)
        names = pl.Series("ticker", tickers, pl.String)[pairs & ID_MASK]
        return pl.DataFrame([rows, names, pl.Series("own", own)])

    def _accounts_among(self, known: Mapping[str, object]) -> list[tuple[int, str]]:
        """Return the row and lower-case name of each author or handle that is known."""
        rows = _distinct(np.concatenate(self._pairs) >> ID_BITS)
        found = []
        for column in map(self._column, ("author", "handle")):
            cells = [] if column is None else column[rows].to_list()
            if official := known.keys() & map(str.lower, filter(None, cells)):
                lowered = ((at, cell.lower()) for at, cell in enumerate(cells) if cell)
                found += [(rows[at], account) for at, account in lowered if account in official]
        return found

    def _ids_of(self, symbols: Sequence[str]) -> Indexes:
        return np.fromiter(map(self._ids.__getitem__, symbols), np.intp, len(symbols))

    def _tags(self, ids: Indexes) -> list[bytes]:
        tickers, used = list(self._ids), ids.tolist()
        tags = {each: f"${tickers[each]}".encode() for each in set(used)}
        return [tags[each] for each in used]

    def _add(self, rows: Indexes, ids: Indexes, as_written: Mask) -> Indexes:
        """Add pairs, and return their ids. A symbol `as_written` goes to its holder of the day."""
        former = {self._ids[each]: each for each in self._renames.holders if each in self._ids}
        if former:
            uses = np.flatnonzero(np.isin(ids, list(former), kind="table") & as_written)
            dated = zip(ids[uses].tolist(), self._days[rows[uses]].tolist(), strict=True)
            ids = ids.copy()
            ids[uses] = self._ids_of([self._renames.on_the_day(former[i], day) for i, day in dated])
        self._pairs.append(rows << ID_BITS | ids)
        return ids

    @cached_property
    def _days(self) -> NDArray[np.datetime64]:
        times = self._column("posted_at")
        days = np.full(self._posts.height, None) if times is None else times.to_numpy()
        return days.astype("M8[D]")

    def _column(self, name: str) -> pl.Series | None:
        """Return a column, unless it is absent or all null."""
        column = self._posts.get_column(name, default=None)
        return None if column is None or column.null_count() == len(column) else column

    def _equals(self, name: str, value: str) -> Mask:
        if (column := self._column(name)) is None:
            return np.zeros(self._posts.height, bool)
        return column.eq_missing(value).to_numpy()

    def _passes(self, name: str, test: Callable[[str], object]) -> Mask:
        """Test each distinct value of a column once. A null does not pass."""
        if (column := self._column(name)) is None:
            return np.zeros(self._posts.height, bool)
        cells = column.to_list()
        passed = {value for value in set(cells) if value is not None and test(value)}
        return np.fromiter(map(passed.__contains__, cells), bool, len(cells))


def _distinct(numbers: Indexes) -> Indexes:
    """Sort numbers and drop repeats, which is faster here than the hashing of `np.unique`."""
    numbers = np.sort(numbers)
    return numbers[np.diff(numbers, prepend=-1) != 0]
