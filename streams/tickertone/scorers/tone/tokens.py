"""Cut texts into tokens: words, emoji, punctuation, and kinds such as `<link>` and `<percent>`."""

from collections.abc import Mapping
from dataclasses import dataclass
from string import ascii_uppercase, digits

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tickertone.scorers.tone.characters import CURRENCY, ELLIPSIS, SYMBOL, Characters, Ints, runs

UNKNOWN, COMPANY = "<unknown>", "<company>"
SENTENCE_ENDS = ("<stop>", "<shout>", "<question>", "<dots>", "<line>")
NUMBERS = ("<minus>", "<plus>", "<percent>", "<money>", "<number>")
KINDS = (
    *(UNKNOWN, COMPANY, "<link>", "<user>", "<dash>", "<call>", "<put>", "<year>"),
    *SENTENCE_ENDS,
    *NUMBERS,
)
"""Every vocabulary starts with these."""
LOWER, CAPITAL, UPPER, GREATER, LESSER = range(SHAPES := 5)

# Patterns are in the notation of `Characters.at`.
LINKS = ("http:", "https:", "pic.tw", "www.")
CASHTAGS = ("$L", "$DDDD.U", "$DDDDD.U", "$DDDDDD.U")
SUFFIXES = ("W‸.U~", "W‸.UU~", "W‸=U~", "W‸-U~", "W‸-UUU~")
"""A cashtag goes on past these, as in $BRK.B, $ES=F and $BTC-USD."""
CODES = ("<U", "<.U", "<DDDD.U", "<DDDDDD.U", "[nU")
"""Reuters writes <AAPL.O> after a company, and [nL4N2Z32E4] after a story."""
ENTITIES = ("&ll;", "&lll;", "&llll;", "&#DD;")
MINUS = ("~‸-D", "~‸-.D", "~‸-¤D", "¤-D")
PLUS = ("~‸+D", "~‸+.D", "~‸+¤D")
ABBREVIATIONS = (
    "~Inc‸.",
    "~Corp‸.",
    "~Co‸.",
    "~Rs‸.",
    "~vs‸.",
    "~Vs‸.",
    "~est‸.",
    "~Est‸.",
    "~Mr‸.",
)
JOINS = (
    *("L‸L", "n‸'t~", "n'‸t~", "N‸'T~", "N'‸T~", "U‸.U.", "U.‸U.", "U.U‸."),
    *("D‸D", "D‸.D", "D.‸D", "~.‸D", "D‸,D", "D,‸D", "D‸%", "¤‸D", "¤‸.D", "¤‸-D"),
    *("D‸c~", "D‸C~", "D‸p~", "D‸P~", ".‸.", "!‸!", "?‸?", "?‸!", "-‸-", ":‸)", ":‸("),
)
"""Where a character belongs to the same token as the one before it."""
FIRSTS = ("L", "D", "¤D", "¤.D", *".,;:&%!?|\n", SYMBOL, ELLIPSIS, "--", " ‸- ")
"""How the other tokens start. What is in no token is dropped."""


def _table(kinds: Mapping[str, str]) -> NDArray[np.uint8]:
    """Map each of the characters listed to the index of its kind, and any other to 0."""
    table = np.zeros(128, np.uint8)
    for kind, characters in kinds.items():
        table[list(characters.encode())] = KINDS.index(kind)
    return table


_BY_FIRST = _table(
    {"<stop>": ".", "<shout>": "!", "<question>": "?", "<dots>": ELLIPSIS, "<line>": "\n"}
    | {"<dash>": "-|", "<user>": "@", "<plus>": "+", "<money>": f"${CURRENCY}", "<number>": digits}
)
_BY_UNIT = _table({"<percent>": "%", "<call>": "cC", "<put>": "pP"})
_IS_CAPITAL = np.array([chr(code) in ascii_uppercase for code in range(128)], np.uint8)


@dataclass(frozen=True)
class Tokens:
    """The tokens of several texts, end to end. `counts` says how many each text has."""

    text: str
    counts: Ints
    starts: Ints
    ends: Ints
    kinds: NDArray[np.uint8]
    """An index into `KINDS`, which is 0 for a word."""
    shapes: NDArray[np.uint8]
    checksums: NDArray[np.uint64]
    stretched: Ints
    """Which tokens have a letter three times running, as "mooon" has."""

    def written(self, which: Ints | slice = slice(None)) -> list[str]:
        spans = zip(self.starts[which].tolist(), self.ends[which].tolist(), strict=True)
        return [self.text[start:end] for start, end in spans]


def tokenize(texts: pl.Series) -> Tokens:
    """Find every token of every text.

    >>> found = tokenize(pl.Series(["Don’t buy $ACME (-4.5%)!!"]))
    >>> found.written(), [KINDS[kind] for kind in found.kinds[2:]]
    (['Don’t', 'buy', '$ACME', '-4.5%', '!!'], ['<company>', '<minus>', '<shout>'])
    """
    chars = Characters(texts)
    at, outside = chars.at, chars.outside
    links, cashtags, users = at(*LINKS), at(*CASHTAGS), at("@W")
    minus = at(*MINUS) & outside(at("%‸-", "-‸-"))
    prefixes = minus | at(*PLUS, "L‸'L~", "L‸'LL~")
    joined = at(*JOINS) & outside(at("..‸D")) | prefixes << 1
    joined |= runs(links << 1, outside(at(" ", "\n", SYMBOL)))
    joined |= runs(cashtags << 1, at("W", *SUFFIXES))
    joined |= runs(users << 1, at("W", "W‸:"))
    firsts = (at(*FIRSTS) | cashtags | users | prefixes) & outside(joined | _noise(chars))
    lasts = (runs(firsts << 1, joined) | firsts) & outside(joined >> 1)
    starts, ends = chars.positions(firsts), chars.positions(lasts) + 1

    kinds = _BY_FIRST.take(chars.plain[starts])
    for kind, mask in {
        "<number>": at("~‸.D"),
        "<year>": at("20DD~") & outside(at("DDDD.D", "DDDD,D", "DDDD%")),
        "<dots>": at(".."),
        "<minus>": minus,
        COMPANY: cashtags,
        "<link>": links,
    }.items():
        kinds[starts.searchsorted(chars.positions(mask & firsts))] = KINDS.index(kind)
    amounts = np.flatnonzero(kinds >= KINDS.index("<money>"))  # The plain numbers follow it.
    units = _BY_UNIT[chars.plain[ends[amounts] - 1]]
    kinds[amounts] = np.where(units, units, kinds[amounts])

    capitals = _IS_CAPITAL.take(chars.plain[starts])
    stretched = runs(runs(firsts, at("L")) & chars.repeats(), at("L")) & lasts
    return Tokens(
        text=chars.text,
        counts=np.diff(starts.searchsorted(chars.offsets)),
        starts=starts,
        ends=ends,
        kinds=kinds,
        shapes=capitals + (capitals & _IS_CAPITAL.take(chars.plain[1:][starts])),
        checksums=chars.checksums(starts, ends),
        stretched=ends.searchsorted(chars.positions(stretched) + 1),
    )


def _noise(chars: Characters) -> int:
    """Mark Reuters' codes, HTML entities and the full stops of abbreviations."""
    at = chars.at
    codes = runs(at(*CODES), at("W", "<", "[", ".", "="))
    entities = runs(at(*ENTITIES), at("W", "&", "#"))
    return codes | entities | entities << 1 & at(";") | at(*ABBREVIATIONS)
