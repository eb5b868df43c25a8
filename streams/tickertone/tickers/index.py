"""An index of spellings that finds, without a Python loop, where each may start in some texts."""

import re
from collections.abc import Iterator, Mapping
from itertools import pairwise

import numpy as np
import polars as pl
from msgspec import Struct

from tickertone.settings.companies import Company
from tickertone.tickers import context, cues
from tickertone.tickers.spellings import AMBIGUOUS, COMMON, SYMBOL, Claim, Name, name_of
from tickertone.tickers.texts import MIX, PADDING, Hashes, Indexes, Texts, fold, words

TABLE_BITS = 18
TO_SLOT = np.uint64(64 - TABLE_BITS)
BLOCK_BYTES = 1 << 17  # The arrays for a block of text stay in the processor's cache.

# How a word may be written, as bits. A claim is looked at only where one of its ways applies.
ANY_WAY, CAPITAL_OR_OWNER, CAPITALS, BRACKETED = 1, 2, 4, 8
BY_FIRST_BYTE = np.full(256, ANY_WAY | CAPITAL_OR_OWNER | CAPITALS, np.uint8)
BY_FIRST_BYTE[ord("a") : ord("z") + 1] = ANY_WAY
BY_SECOND_BYTE = np.full(256, 0xFF, np.uint8)
BY_SECOND_BYTE[ord("a") : ord("z") + 1] = ANY_WAY | CAPITAL_OR_OWNER
BY_PREVIOUS_BYTE = np.zeros(256, np.uint8)
BY_PREVIOUS_BYTE[list(b"(<[")] = BRACKETED
# A name in lower case may count before one of these: "target shares", "target's shares".
BY_NEXT_WORD = np.zeros(1 << 12, np.uint8)
_OWNED = words(b" ".join([b"", b"s", *cues.OWNED, b" " * 8]))[1]
BY_NEXT_WORD[_OWNED >> np.uint64(52)] = CAPITAL_OR_OWNER


class Spelling(Struct, gc=False):
    text: str
    folded: bytes
    """With the space before and after it."""
    lead: int
    """How many of its bytes come before the first ASCII word."""
    size: int
    one_word: bool
    """Whether it is one ASCII word, so that `folded` alone shows that a text holds it."""
    names: list[Name]
    usual: bytes
    """How its first name is written."""
    doubts: frozenset[bytes] | None
    """The `context.doubts` of its name, if it has only one."""


class SpellingIndex(dict[int, list[Spelling]]):
    """Finds spellings by a hash of their first word, or of their first two.

    It maps each key that `find` gives to its spellings, longest first, which it works out when
    they are first needed.
    """

    def __init__(self, claims: list[Claim], companies: Mapping[str, Company]) -> None:
        self.claims, self._companies = claims, companies
        texts = Texts.of(pl.Series([claim[0] for claim in claims], dtype=pl.String))
        starts, hashes = words(texts.folded)
        separators = np.flatnonzero(texts.bytes[starts] == 0)
        first, counts = separators[:-1] + 1, np.diff(separators) - 1
        second = hashes.take(first + 1, mode="clip")
        keys = np.where(counts > 1, _pair(hashes[first], second), hashes[first])
        # A name with no ASCII word, such as one in Japanese, is searched for on its own.
        self._wordless = np.flatnonzero(counts == 0)
        keys[self._wordless] = self._wordless
        self._order = keys.argsort()
        self._keys, firsts = np.unique(keys[self._order], return_index=True)
        self._bounds = np.append(firsts, len(keys))
        ways = np.array(list(map(self._ways, claims)), np.uint8)
        ways[(counts > 1) & (ways == CAPITAL_OR_OWNER)] = ANY_WAY
        self._key_ways = np.bitwise_or.reduceat(ways[self._order], firsts)
        self._first_words, self._slots = np.zeros((2, 1 << TABLE_BITS), bool)
        self._first_words[hashes[first[counts > 0]] >> TO_SLOT] = True
        self._slots[self._keys >> TO_SLOT] = True

    def _ways(self, claim: Claim) -> int:
        spelling, kind, ticker, _ = claim
        if kind == SYMBOL:
            return BRACKETED if spelling in cues.NOT_SYMBOLS or len(spelling) < 2 else CAPITALS
        small = kind == AMBIGUOUS and self._companies[ticker].small
        return CAPITAL_OR_OWNER if (kind == COMMON or small) and spelling.isascii() else ANY_WAY

    def find(self, texts: Texts) -> tuple[Indexes, Indexes]:
        """Return the offset and key of each possible spelling, in order, two-word keys first."""
        # Each block runs from one NUL to another, with the spaces around them.
        cuts = texts.bounds[texts.bounds.searchsorted(range(0, texts.bounds[-1], BLOCK_BYTES))]
        edges = sorted({*cuts.tolist(), int(texts.bounds[-1])})
        found = [(np.empty(0, np.intp),) * 2]
        for low, high in pairwise(edges):
            found += self._in_block(texts, low - 1, high + 2)
        found += [self._search(texts, claim) for claim in self._wordless.tolist()]
        starts, keys = (np.concatenate(each) for each in zip(*found, strict=True))
        order = starts.argsort(kind="stable")
        return starts[order], keys[order]

    def _in_block(self, texts: Texts, low: int, high: int) -> Iterator[tuple[Indexes, Indexes]]:
        starts, hashes = words(texts.folded[low:high] + PADDING)
        likely = np.flatnonzero(self._first_words.take((hashes[:-1] >> TO_SLOT).view(np.intp)))
        starts, first, second = starts[likely] + low, hashes[likely], hashes[likely + 1]
        ways = BY_FIRST_BYTE[texts.bytes[starts]] & BY_SECOND_BYTE[texts.bytes[starts + 1]]
        ways |= BY_PREVIOUS_BYTE[texts.bytes[starts - 1]]
        ways |= BY_NEXT_WORD.take((second >> np.uint64(52)).view(np.intp))
        for wanted in _pair(first, second), first:
            likely = np.flatnonzero(self._slots.take((wanted >> TO_SLOT).view(np.intp)))
            keys = self._keys[:-1].searchsorted(wanted[likely])
            known = (self._keys[keys] == wanted[likely]) & (self._key_ways[keys] & ways[likely] > 0)
            yield starts[likely[known]], keys[known]

    def _search(self, texts: Texts, claim: int) -> tuple[Indexes, Indexes]:
        found = re.finditer(f"(?i){re.escape(self.claims[claim][0])}", texts.data.decode())
        characters = np.flatnonzero(texts.bytes & 0xC0 != 0x80)  # The first byte of each.
        starts = characters[[each.start() for each in found]]
        return starts, np.full(len(starts), self._keys.searchsorted(np.uint64(claim)))

    def __missing__(self, key: int) -> list[Spelling]:
        names: dict[str, list[Name]] = {}
        chosen = self._order[self._bounds[key] : self._bounds[key + 1]].tolist()
        for claim in sorted({self.claims[each] for each in chosen}):
            company = self._companies.get(claim[2]) or Company()
            names.setdefault(claim[0], []).append(name_of(claim, company))
        self[key] = [_spelling(text, names[text]) for text in sorted(names, key=len, reverse=True)]
        return self[key]


def _spelling(text: str, names: list[Name]) -> Spelling:
    # A name that the user gave comes before the same name from the SEC's list.
    if any(name.kind <= COMMON and not name.company.cik for name in names):
        names = [name for name in names if name.kind > COMMON or not name.company.cik]
    folded = fold(text)
    return Spelling(
        text,
        b" %s " % folded,
        lead=len(folded) - len(folded.lstrip()) if folded.strip() else 0,
        size=len(folded),
        one_word=b" " not in folded,
        names=names,
        usual=names[0].written.encode(),
        doubts=context.doubts(names[0]) if len(names) == 1 else None,
    )


def _pair(first: Hashes, second: Hashes) -> Hashes:
    return (first >> np.uint64(7)) * MIX + second
