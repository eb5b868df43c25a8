"""Find the cashtags of a whole batch, in time that is linear in the length of its texts."""

import re
from collections.abc import Callable, Iterator
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from tickertone.tickers.cashtags import LINK, Syntax
from tickertone.tickers.texts import FIRST_BYTES, SPACE, Indexes, Texts, eight_bytes

LINKS = re.compile(rf"(?:{LINK})[!-~]*")
CUT_OFF = re.compile(r"\$[A-Za-z.]+…\Z")
WORD_END = re.compile(rb"[\0- ]")
WORD_START = re.compile(rb"(?s).*[\0- ]")
NOT_ASCII = np.uint64(0x8080808080808080)

Spelling = tuple[str, int, bool]
"""A symbol, the length in bytes of its cashtag, and whether that is written as it is stored."""
NOTHING = ("", 0, True)


class Cashtags(NamedTuple):
    """Each cashtag's offset, and the position of its spelling in `spellings`."""

    starts: Indexes
    kinds: Indexes
    spellings: list[Spelling]


def find_cashtags(texts: Texts, syntax: Syntax) -> Cashtags:
    """Find every cashtag, in order.

    Most are a short word of their own. Those are packed into numbers, so that Python reads each
    distinct one once.
    """
    signs = np.flatnonzero(texts.bytes == ord("$"))
    packed = eight_bytes(texts.data, signs + 1)
    lengths = (packed.view(np.uint8).reshape(-1, 8) <= SPACE).argmax(axis=1)
    packed &= FIRST_BYTES[lengths]
    short = (lengths > 0) & (texts.bytes[signs - 1] <= SPACE) & (packed & NOT_ASCII == 0)
    short[:-1] &= np.diff(signs) > lengths[:-1]  # The word holds no second sign.
    distinct, kinds = np.unique(packed[short], return_inverse=True)
    spellings = list(map(_packed_reader(syntax), distinct.tolist()))
    valid = np.fromiter(map(NOTHING.__ne__, spellings), bool, len(spellings))[kinds]
    starts, kinds = signs[short][valid], kinds[valid]
    if others := list(_in_other_words(texts, signs[~short].tolist(), syntax)):
        starts = np.concatenate([starts, [start for start, _ in others]])
        kinds = np.concatenate([kinds, np.arange(len(others)) + len(spellings)])
        spellings += [spelling for _, spelling in others]
        order = starts.argsort(kind="stable")
        starts, kinds = starts[order], kinds[order]
    return Cashtags(starts, kinds, spellings)


@cache
def _packed_reader(syntax: Syntax) -> Callable[[int], Spelling]:
    @lru_cache(maxsize=1 << 16)
    def read(packed: int) -> Spelling:
        found = _read_word(b"$" + packed.to_bytes(8, "little").rstrip(b"\0"), syntax)
        return found[0][1] if found else NOTHING

    return read


def _in_other_words(
    texts: Texts, signs: list[int], syntax: Syntax
) -> Iterator[tuple[int, Spelling]]:
    data, end = texts.data, 0
    for sign in signs:
        if sign < end:
            continue
        start = sign
        if data[sign - 1] > SPACE:
            start = WORD_START.match(data, end, sign).end()  # type: ignore[union-attr]
        end = WORD_END.search(data, sign).start()  # type: ignore[union-attr]
        word = data[start:end]
        if word.endswith("…".encode()) and _ends_a_retweet(data, end):
            word = CUT_OFF.sub("", word.decode()).encode()
        read = _read_word if len(word) < 100 else _read_word.__wrapped__
        for offset, spelling in read(word, syntax):
            yield start + offset, spelling


def _ends_a_retweet(data: bytes, end: int) -> bool:
    return data[end + 1] == 0 and data.startswith(b"\0 RT @", data.rfind(b"\0", 0, end))


@lru_cache(maxsize=1 << 16)
def _read_word(word: bytes, syntax: Syntax) -> list[tuple[int, Spelling]]:
    """Return the cashtags in a run of bytes without spaces, each with its offset."""
    text = LINKS.sub(lambda link: " " * len(link[0]) if "$" in link[0] else link[0], word.decode())
    found, offset, done = [], 0, 0
    for candidate in syntax.in_text.finditer(text):
        symbol, rest = syntax.read_cashtag(candidate[0])
        if symbol:
            offset, done = offset + len(text[done : candidate.start()].encode()), candidate.start()
            written = candidate[0].removesuffix(rest)
            found.append((offset, (symbol, len(written), written[1:] == symbol)))
    return found
