"""Many texts as one array of characters, in which patterns are matched everywhere at once.

A mask is an integer with a bit for each character, so `&` and `|` combine masks, and `<< 1` moves
each mark to the next character. This is several times as fast as a regular expression, which
would take longer over a post than the whole network does.
"""

import unicodedata
from collections.abc import Sequence
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]

MARGIN = " " * 8
"""The spaces at each end, which let a pattern or a checksum read past a text."""
SYMBOL = "\x01"
"""Stands for any emoji or arrow."""
CURRENCY = "\x02"
"""Stands for a currency sign that cannot start a cashtag."""
ELLIPSIS = "\x03"
RANGES = {"U": b"AZ", "l": b"az", "D": b"09"}
CLASSES = {"L": "Ul", "W": "LD_", "¤": f"${CURRENCY}"}
"""In a pattern, these stand for sets of characters. `~` is anything but `W`."""


def _folding() -> NDArray[np.uint8]:
    """Map each code point to one byte. Accents are dropped, and other scripts become spaces."""
    table = np.full(0x20000, ord(" "), np.uint8)
    table[33:127] = range(33, 127)
    for code in range(0xC0, 0x180):
        if (base := unicodedata.normalize("NFD", chr(code))[0]).isascii():
            table[code] = ord(base)
    for first, last in (0x2190, 0x2BFF), (0x1F300, 0x1F3FA), (0x1F400, 0x1FAFF):
        table[first : last + 1] = ord(SYMBOL)
    for written, plain in zip("\n’‘−–—…€£₹¥", f"\n''--|{ELLIPSIS}{4 * CURRENCY}", strict=True):
        table[ord(written)] = ord(plain)
    return table


_FOLDING = _folding()
_LOW_BYTES = np.array([256**size - 1 for size in range(9)], np.uint64)


class Characters:
    """The texts end to end, with a space between them. `offsets` says where each one starts."""

    def __init__(self, texts: pl.Series) -> None:
        self.text = f"{MARGIN}{texts.str.join(' ').item()} {MARGIN}"
        sizes = texts.str.len_chars().to_numpy().astype(np.int64) + 1
        self.offsets: Ints = np.append(len(MARGIN), sizes).cumsum()
        self._codes = np.frombuffer(self.text.encode("utf-32-le"), np.uint32)
        self.plain = _FOLDING.take(self._codes, mode="clip")
        self._all = (1 << len(self.text)) - 1
        self._masks: dict[tuple[str, int], int] = {}

    def at(self, *patterns: str) -> int:
        """Mark where any pattern starts, or where its `‸` is. `CLASSES` has the notation.

        >>> chars = Characters(pl.Series(["up 5%, or 7"]))
        >>> chars.positions(chars.at("D‸%", "LL ")) - chars.offsets[0]
        array([0, 4, 7])
        """
        found = 0
        for pattern in patterns:
            matches = self._all
            for ahead, name in enumerate(pattern.replace("‸", ""), -max(pattern.find("‸"), 0)):
                matches = matches and matches & self._mask(name, ahead)
            found |= matches
        return found

    def outside(self, mask: int) -> int:
        """Invert a mask. `~` would give a negative number, on which every operation is slower."""
        return self._all ^ mask

    def repeats(self) -> int:
        """Mark each character that is the same as the next two."""
        same = _pack(self.plain[:-1] == self.plain[1:])
        return same & same >> 1

    def positions(self, mask: int) -> Ints:
        packed = np.frombuffer(mask.to_bytes(len(self.text) // 8 + 1, "little"), np.uint8)
        return np.flatnonzero(np.unpackbits(packed, bitorder="little").view(bool))

    def checksums(self, starts: Ints, ends: Ints) -> NDArray[np.uint64]:
        """Identify each span, in any letter case, by its size and its first and last 8 bytes."""
        lowered = self.plain.tobytes().lower()
        octets = np.ndarray(len(lowered) - 7, "<u8", lowered, strides=1)
        sizes = ends - starts
        heads = octets[starts] & _LOW_BYTES.take(sizes, mode="clip")
        symbols = np.flatnonzero(heads == ord(SYMBOL))
        heads[symbols] = self._codes[starts[symbols]].astype(np.uint64) << 8
        long = np.flatnonzero(sizes > 8)
        tails = octets[ends[long] - 8] * np.uint64(0x9E3779B97F4A7C15)
        heads[long] += (tails ^ tails >> 29) + sizes[long].astype(np.uint64)
        checksums: NDArray[np.uint64] = heads
        return checksums

    def _mask(self, name: str, ahead: int) -> int:
        """Mark each character that has a `name` so many characters `ahead` of it."""
        if (name, ahead) not in self._masks:
            if ahead:
                mask = self._mask(name, 0)
                mask = mask >> ahead if ahead > 0 else mask << -ahead
            elif name == "~":
                mask = self.outside(self._mask("W", 0))
            elif name in CLASSES:
                mask = self.at(*CLASSES[name])
            elif name in RANGES:
                first, last = RANGES[name]
                mask = _pack((self.plain >= first) & (self.plain <= last))
            else:
                mask = self._high_bits[ord(name) // 16] & self._low_bits[ord(name) % 16]
            self._masks[name, ahead] = mask
        return self._masks[name, ahead]

    @cached_property
    def _low_bits(self) -> list[int]:
        return self._by_bits([1, 2, 4, 8])

    @cached_property
    def _high_bits(self) -> list[int]:
        return self._by_bits([16, 32, 64])

    def _by_bits(self, bits: Sequence[int]) -> list[int]:
        """Make a mask for each value of these bits. Two of those cost less than a comparison."""
        masks = [self._all]
        for bit in bits:
            has = _pack(self.plain & bit > 0)
            ones = [mask & has for mask in masks]
            masks = [mask ^ one for mask, one in zip(masks, ones, strict=True)] + ones
        return masks


def _pack(flags: Flags) -> int:
    return int.from_bytes(np.packbits(flags, bitorder="little").tobytes(), "little")


def runs(firsts: int, allowed: int) -> int:
    """Mark each stretch that starts at one of `firsts` and goes on while it is `allowed`.

    The addition carries a bit along the whole stretch.

    >>> bin(runs(0b00010, 0b10111))
    '0b110'
    """
    return (((firsts & allowed) + allowed) ^ allowed | firsts) & allowed
