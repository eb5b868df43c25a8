"""Companies that a post names, found in one pass over the whole batch."""

import re
import string
from bisect import bisect
from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

import polars as pl
from ahocorasick_rs import BytesAhoCorasick

from tickertone.settings.companies import Company
from tickertone.tickers.cashtags import LINK
from tickertone.tickers.cues import FOLLOWING, NEARBY, OWNED, PRECEDING
from tickertone.tickers.symbols import EXCHANGES, canonical

# Folding keeps every offset: lower case, and a space for whatever ends a word. Handles and
# cashtags keep their sign, so that they never look like a name.
WORD_BYTES = (string.ascii_letters + string.digits + "$@_&\0").encode()
FOLD = bytes(byte if byte in WORD_BYTES else 32 for byte in range(256)).lower()
BETWEEN_POSTS = " \0 "
NEAR = 120  # Bytes either side of a name in which a word can confirm it.

IN_LINK = re.compile(rf"(?:{LINK}|@\w+\.|\$\w+\.)[!-~]*$|[^\W_]$|\d[.,]$")
RUNS_ON = re.compile(r"[^\W_]|\.(?:com/|org\b|net\b|io\b|co\b|[a-z]{2,3}/)|[\w.]*@\w+\.\w")
LISTING = re.compile(rb" ?:( ?)([A-Z0-9]{1,10}(?:[.-][A-Z]{1,2})?)\b( ?[),;])?")


class Name(NamedTuple):
    ticker: str
    kind: str
    """The field of `Company` that it came from."""
    context: frozenset[bytes]
    not_after: tuple[bytes, ...]
    not_before: tuple[bytes, ...]


def fold(text: str) -> bytes:
    return text.encode().translate(FOLD)


def spellings(name: str) -> set[str]:
    """The lower-case ways in which people write a name.

    >>> sorted(spellings("Coca-Cola"))
    ['coca cola', 'coca-cola', 'cocacola']
    """
    name = " ".join(name.lower().replace("’", "'").split())
    forms = {name}
    for old, *new in ((" & ", " and ", "&"), ("-", " "), (",", ""), (".", ""), ("'", "’", "")):
        if old in name:
            forms |= {form.replace(old, each) for form in forms for each in new}
    return forms | {re.sub(r"[ ,.'-]", "", name)}


class NameFinder:
    """Finds names, and listings such as `(NYSE: BA)`."""

    def __init__(self, companies: Mapping[str, Company]) -> None:
        self._tickers = companies.keys()
        self._names: dict[str, list[Name]] = {each.lower(): [] for each in EXCHANGES}
        for ticker, company in companies.items():
            for spelling, name in _names_of(ticker, company):
                self._names.setdefault(spelling, []).append(name)
        self._automaton = BytesAhoCorasick(list({b" %s " % fold(each) for each in self._names}))

    def ticker_named(self, name: str) -> str | None:
        return next((each.ticker for each in self._names.get(name.lower(), ())), None)

    def needles(self, only: Collection[str]) -> list[str]:
        return sorted(
            spelling
            for spelling, names in self._names.items()
            if spelling.upper() in EXCHANGES
            or any(not only or name.ticker in only for name in names)
        )

    def find(self, texts: pl.Series, financial: list[int]) -> Iterator[tuple[int, list[str], str]]:
        """Yield the row, tickers and tagged text of each post that names a company."""
        data: bytes = texts.str.join(BETWEEN_POSTS).cast(pl.Binary).item()
        data = b" %s " % data
        folded = data.translate(FOLD)
        starts = [1, *((texts.str.len_bytes() + len(BETWEEN_POSTS)).cum_sum() + 1).to_list()]
        spans: dict[int, list[tuple[int, int, str]]] = {}
        for _, start, end in self._automaton.find_matches_as_indexes(folded, overlapping=True):
            start, end = start + 1, end - 1
            written = data[start:end].decode(errors="replace")
            names = self._names.get(written.lower())
            if names is None:
                continue
            row = bisect(starts, start) - 1
            low = max(starts[row] - 1, start - NEAR)
            high = min(starts[row + 1] - 2, end + NEAR)
            if data[start - 1] != 32 and IN_LINK.search(data[low:start].decode(errors="ignore")):
                continue
            if data[end] != 32 and RUNS_ON.match(data[end:high].decode(errors="ignore")):
                continue
            if written.upper() in EXCHANGES and (listing := LISTING.match(data, end, high)):
                ticker = canonical(f"{written}:{listing[2].decode()}")
                sure = not listing[1] or listing[3] or ticker in self._tickers
                if sure and not ticker.isdigit():
                    spans.setdefault(row, []).append((start, -listing.end(2), ticker))
                continue
            for name in names:
                if folded.endswith(name.not_after, low, start):
                    continue
                if folded.startswith(name.not_before, end, high):
                    continue
                if name.kind == "names" or _confirmed(
                    name, written, folded[low:start], folded[end:high], financial[row]
                ):
                    spans.setdefault(row, []).append((start, -end, name.ticker))
        for row, found in spans.items():
            pieces, done = [], starts[row]
            for start, end, ticker in sorted(found):
                if start >= done:
                    pieces += data[done:start], b"$", ticker.encode()
                    done = -end
            pieces.append(data[done : starts[row + 1] - len(BETWEEN_POSTS)])
            yield row, [each[2] for each in found], b"".join(pieces).decode()


def _confirmed(name: Name, written: str, before: bytes, after: bytes, financial: int) -> bool:
    capitalised = not written.islower()
    if capitalised and financial and name.kind == "ambiguous_names":
        return True
    following = after.removeprefix(b" s ").split()
    words = before.split() + following
    if not name.context.isdisjoint(words) and capitalised:
        return True
    if following and following[0] in (FOLLOWING if capitalised else OWNED):
        return True
    if not capitalised:
        return False
    return before.endswith(PRECEDING) or (
        name.kind == "ambiguous_names" and not NEARBY.isdisjoint(words)
    )


def _names_of(ticker: str, company: Company) -> Iterator[tuple[str, Name]]:
    context = frozenset(map(fold, (f"${ticker}", *company.context)))
    exceptions = [b" %s " % fold(each) for each in company.not_names]
    for kind in ("names", "ambiguous_names", "common_names"):
        for written in getattr(company, kind):
            for spelling in spellings(written):
                word = b" %s " % fold(spelling)
                sides = [each.partition(word) for each in exceptions if word in each]
                not_after = tuple(left + b" " for left, _, _ in sides if left)
                not_before = tuple(b" " + right for left, _, right in sides if right and not left)
                yield spelling, Name(ticker, kind, context, not_after, not_before)
