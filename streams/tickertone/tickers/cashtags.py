"""Symbols that a post spells out: its cashtags, and the source's own ticker field."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from tickertone.tickers.symbols import (
    COUNTRIES,
    EXCHANGE_SUFFIXES,
    PREFIXES,
    US_SUFFIXES,
    canonical,
)
from tickertone.tickers.texts import FIRST_BYTES, SPACE, Indexes, Texts, eight_bytes

LINK = r"://|www\.|\.(?:com|org|net|co|io|ly)/"
LINKS = re.compile(rf"(?:{LINK})[!-~]*")
LETTER = "[0-9A-Za-z_À-ÖØ-öø-ɏ]"
SUFFIX = "|".join(sorted(EXCHANGE_SUFFIXES))
US_SUFFIX = "|".join(sorted(US_SUFFIXES))
CLASS = r"(?:[._/-][ABC])"
NEXT_SENTENCE = re.compile(r"\.(?=[A-Z][a-z]|(?:as|at|he|is)\b)")  # `$F.To be`, `$f.is up`
SLANG = {"$hit", "$hitty", "$ign", "$ave", "$exy", "$ucks", "$tuff", "$weet", "$uper", "$pend"}

# Anything that may be a cashtag.
CANDIDATE = re.compile(rf"\${{1,3}}[0-9A-Za-z]{LETTER}*(?:[./:&-][0-9A-Za-z]+){{0,3}}")
# A letter before the sign comes along, so that it is refused: HEI$T, S&$T.
IN_TEXT = re.compile(rf"(?:{LETTER}&?)?{CANDIDATE.pattern}")
PREFIX = "|".join(each for each in PREFIXES if " " not in each)
CASHTAG = re.compile(
    rf"""\$+(
        (?:{PREFIX}):[A-Z0-9&]{{1,12}}(?:{CLASS}|[./-](?:UN?|USD[TC]?))?
      | (?:[A-Z][A-Z0-9&]{{0,11}}{CLASS}?|\d{{1,6}}[A-Z]?):(?:{"|".join(COUNTRIES)}|{PREFIX})
      | \d{{1,5}}\.HK | (?:\d{{4,6}}|\d{{3}}[A-Z])\.(?:T|S[HIRSZ]|K[LQS]|TWO?|BO)
      | (?:[A-Z]|\d{{1,3}}[A-Z]{{2}})[A-Z0-9&]{{0,11}}(?:-[A-Z]{{1,6}}|{CLASS}|\.UN)?\.(?:{SUFFIX})
      | \d?[A-Z][A-Z0-9]{{1,9}}(?:\.X|[/-](?:USD[TC]?|BTC|ETH|EUR|GBP))
      | [A-Z]{{3,8}}USD[TC]?
      | [A-Z]{{1,5}}(?:(?:[./-]PR\.?|[/-]P)[A-Z]|[./-](?:W[ST]|UN?))
      | [A-Z]{{1,6}}(?:{CLASS}|_F|\.(?:{US_SUFFIX}))?
    )(?![\w&])""",
    re.VERBOSE,
)
# What would leave a cashtag cut short: an exchange or a series that is not known.
UNREAD = re.compile(r"[.:-](?!I\b)[A-Z]{1,2}\b|-[A-Z]{3,}\b|\.[A-Z]{3}\b")
PROSE = re.compile(r"(?<=[A-Z])[:-](?=[A-Z]?[a-z]{2})(?!usd)")  # `$F:no news`, `$F-up`
CUT_OFF = re.compile(r"\$[A-Za-z.]+…\Z")
WORD_END = re.compile(rb"[\0- ]")
WORD_START = re.compile(rb"(?s).*[\0- ]")

FIELD_ITEM = re.compile(r"(?i)\b(?:BRK|BF) [AB]\b|[\w$^.=/&-]+(?:: ?[\w.-]+)?")
FIELD_SYMBOL = re.compile(r"\^?[A-Z0-9][A-Z0-9.=_&-]{0,19}")
MISSING = re.compile(r"(?i:N/A|N\.A\.?|NONE|NULL)|nan|NaN|na")  # NA and NAN are listed.


@lru_cache(maxsize=1 << 16)
def read_cashtag(candidate: str) -> tuple[str | None, str]:
    """Split a candidate into its symbol, if it is a cashtag, and the text that follows it.

    >>> read_cashtag("$brk-b"), read_cashtag("$F.To"), read_cashtag("I$T")
    (('BRK.B', ''), ('F', '.To'), (None, 'I$T'))
    """
    head = NEXT_SENTENCE.split(candidate)[0]
    if head.lstrip("$").partition(":")[0] not in PREFIXES:
        head = PROSE.split(head)[0]
    found = CASHTAG.match(head.upper())
    written = candidate[: found.end()] if found else ""
    if not found or not written.isascii() or written in SLANG or UNREAD.match(head, found.end()):
        return None, candidate
    return canonical(found[1]), candidate[found.end() :]


def read_listed(item: str) -> str | None:
    """The symbol for one item of the source's ticker field."""
    symbol = canonical(item)
    return symbol if FIELD_SYMBOL.fullmatch(symbol) and not MISSING.fullmatch(item) else None


@dataclass(frozen=True, eq=False)
class Syntax:
    """How one version of the rules reads symbols."""

    in_text: re.Pattern[str]
    read_cashtag: Callable[[str], tuple[str | None, str]]
    read_listed: Callable[[str], str | None]


SYNTAX = Syntax(IN_TEXT, read_cashtag, read_listed)


class Cashtags(NamedTuple):
    """The cashtags of a batch. Each has a row in `starts` and `kinds`."""

    starts: Indexes
    kinds: Indexes
    """Its position in `spellings`."""
    spellings: list[tuple[str, int, bool]]
    """A symbol, the length in bytes of its cashtag, and whether that is written as it is stored."""


def find_cashtags(texts: Texts, syntax: Syntax) -> Cashtags:
    """Find every cashtag, in time that is linear in the length of the texts.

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
    read = [_read_word(b"$" + word, syntax) for word in distinct.view("S8").tolist()]
    spellings = [found[0][1] if found else NOTHING for found in read]
    valid = np.array(list(map(bool, read)), bool)[kinds]
    starts, kinds = signs[short][valid], kinds[valid]
    if others := list(_in_other_words(texts, signs[~short].tolist(), syntax)):
        starts = np.concatenate([starts, [start for start, _ in others]])
        kinds = np.concatenate([kinds, np.arange(len(others)) + len(spellings)])
        spellings += [spelling for _, spelling in others]
        order = starts.argsort(kind="stable")
        starts, kinds = starts[order], kinds[order]
    return Cashtags(starts, kinds, spellings)


NOT_ASCII = np.uint64(0x8080808080808080)
NOTHING = ("", 0, True)
Found = tuple[int, tuple[str, int, bool]]


def _in_other_words(texts: Texts, signs: list[int], syntax: Syntax) -> Iterator[Found]:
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
def _read_word(word: bytes, syntax: Syntax) -> list[Found]:
    """The cashtags in a run of bytes without spaces, each with its offset."""
    text = LINKS.sub(lambda link: " " * len(link[0]) if "$" in link[0] else link[0], word.decode())
    found, offset, done = [], 0, 0
    for candidate in syntax.in_text.finditer(text):
        symbol, rest = syntax.read_cashtag(candidate[0])
        if symbol:
            offset, done = offset + len(text[done : candidate.start()].encode()), candidate.start()
            written = candidate[0].removesuffix(rest)
            found.append((offset, (symbol, len(written), written[1:] == symbol)))
    return found


@lru_cache(maxsize=1 << 12)
def read_field(field: str, syntax: Syntax) -> list[str]:
    """The symbols in the source's own ticker field."""
    return [symbol for item in FIELD_ITEM.findall(field) if (symbol := syntax.read_listed(item))]
