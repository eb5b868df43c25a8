"""Rule out lines of a large JSON Lines file from their raw bytes, for less than decoding costs.

Two kinds of line are skipped: those that end by stating another language, and, where only cashtags
are matched, those with no sign of a cashtag, a ticker field or a deletion. A line is skipped only
if it begins as a sampled line does for which decoding gave the same verdict.
"""

import re
from collections import Counter
from dataclasses import replace
from functools import cache

import numpy as np
import polars as pl
from ahocorasick_rs import BytesAhoCorasick, MatchKind

from tickertone.pipeline.batch import Rules
from tickertone.reading import Chunk, PostTable
from tickertone.reading.columns import ENGLISH
from tickertone.reading.formats.base import Row
from tickertone.reading.formats.layout import USUAL, mapped_fields
from tickertone.reading.recognising import Recogniser, can_list_tickers

SAMPLE_LINES = 24
SAMPLE_EVERY = 16
"""How many chunks of one file go by one sample."""
LEAST_SHARE = 0.3
FIRST_KEY = re.compile(rb'\{\s*"[^"\\]{1,40}"')
# Followed only by plain values up to the closing brace, so that it is not a quoted post's.
LANGUAGE = re.compile(rb'"lang": ?"([a-z-]{2,12})"(?:, ?"\w+": ?"?\w*"?)*\}\s*\Z')
TAIL_BYTES = 64
# Escapes that may decode to a dollar sign, and the word in every kind of delete notice.
SIGNS = [b"u0024", b"u0026", b"delet"]
DOLLAR, AMPERSAND = b"$&"
MAY_BE_A_DOLLAR = re.compile(rb"&[#d\\]")


class Prefilter:
    def __init__(self, rules: Rules) -> None:
        self._settings = rules.settings.reading
        self._cashtags_only = bool(rules.settings.cashtags_only)
        self._origin, self._unsampled = "", 0
        self._foreign: tuple[bytes, ...] = ()
        self._plain: tuple[bytes, ...] = ()
        self._signs = _searcher(())

    def sift(self, chunk: Chunk) -> tuple[Chunk, Counter[str]]:
        """Blank the lines that cannot give a mention, and count them by reason."""
        if isinstance(chunk.lines, PostTable) or mapped_fields(self._settings):
            return chunk, Counter()
        lines, skipped = list(chunk.lines), Counter[str]()
        if chunk.origin != self._origin or not self._unsampled:
            self._origin, self._unsampled = chunk.origin, SAMPLE_EVERY
            self._learn(lines[:: len(lines) // SAMPLE_LINES + 1])
        self._unsampled -= 1
        if self._plain:
            for at in self._without_signs(lines):
                if at and lines[at].startswith(self._plain):  # The first shows that posts arrive.
                    lines[at] = b""
            skipped["no_ticker"] = lines.count(b"") - chunk.lines.count(b"")
        elif self._foreign:
            for at, line in enumerate(lines):
                if _states_foreign(line) and at and line.startswith(self._foreign):
                    lines[at] = b""
            skipped["language"] = lines.count(b"") - chunk.lines.count(b"")
        return (replace(chunk, lines=lines) if +skipped else chunk), +skipped

    def _learn(self, sample: list[bytes]) -> None:
        """Decode a few lines, to see how the file's posts begin and which test would pay."""
        found = {line: Recogniser(self._settings).read(line) for line in sample}
        rows = {line: [row for row in found[line] if isinstance(row, Row)] for line in found}
        foreign = [line for line in found if _states_foreign(line)]
        agreed = all(len(rows[line]) == 1 and _is_foreign(rows[line][0].lang) for line in foreign)
        self._foreign, self._plain = _starts(foreign, len(found)) if agreed else (), ()
        if self._cashtags_only and (posts := [line for line in found if rows[line]]):
            # A platform's own records may have such fields without their being read as tickers.
            ignored = b"" if any(map(can_list_tickers, posts)) else b"".join(posts).lower()
            names = (name.encode() for name in _ticker_field_stems())
            self._signs = _searcher(tuple(name for name in names if name not in ignored))
            plain = [posts[at] for at in self._without_signs(posts)]
            if not any(row.tickers for line in plain for row in rows[line]):
                self._plain = _starts(plain, len(posts))

    def _without_signs(self, lines: list[bytes]) -> list[int]:
        ends = np.fromiter(map(len, lines), np.int64, len(lines)).cumsum()
        hits = [start for _, start, _ in self._signs.find_matches_as_indexes(b"".join(lines))]
        signed = np.array(
            [
                DOLLAR in line or (AMPERSAND in line and MAY_BE_A_DOLLAR.search(line) is not None)
                for line in lines
            ],
            bool,
        )
        signed[ends.searchsorted(hits, side="right")] = True
        return list(np.flatnonzero(~signed).tolist())


def _starts(lines: list[bytes], sampled: int) -> tuple[bytes, ...]:
    """How these lines begin, if they are enough of the sample to be worth a test."""
    starts = {start[0] for start in map(FIRST_KEY.match, lines) if start}
    return tuple(starts) if len(lines) >= LEAST_SHARE * sampled else ()


def _states_foreign(line: bytes) -> bool:
    stated = LANGUAGE.search(line, len(line) - TAIL_BYTES)
    return stated is not None and _is_foreign(stated[1])


@cache
def _is_foreign(language: str | bytes | None) -> bool:
    return not pl.Series([language or ""]).cast(pl.String).str.contains(ENGLISH).item()


def _ticker_field_stems() -> list[str]:
    """Words of which the name of any ticker field holds one."""
    names = USUAL["tickers"].split()
    return [name for name in names if not any(other != name and other in name for other in names)]


@cache
def _searcher(stems: tuple[bytes, ...]) -> BytesAhoCorasick:
    """The search is fastest for a few patterns of four bytes or more."""
    cased = [each for stem in stems for each in (stem[1:], stem.upper())]
    return BytesAhoCorasick([*SIGNS, *cased], MatchKind.LeftmostFirst)  # This kind uses SIMD.
