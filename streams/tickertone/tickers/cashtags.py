"""Symbols that a post spells out: its cashtags, and the source's own ticker field."""

import re
from collections.abc import Callable
from functools import lru_cache

import polars as pl

from tickertone.tickers.symbols import EXCHANGE_SUFFIXES, US_SUFFIXES, canonical

LINK = r"://|www\.|\.(?:com|org|net|co|io|ly)/"
LETTER = "[0-9A-Za-z_À-ÖØ-öø-ɏ]"
# Anything that may be a cashtag. Polars and `re` must read this alike.
CANDIDATE = re.compile(
    rf"\${{1,3}}(?:[A-Za-z]|[0-9]{{4,6}}\.[A-Z]){LETTER}*(?:[./-][A-Za-z][0-9A-Za-z]*){{0,2}}"
)
IN_TEXT = (
    pl.col("text")
    .str.replace_all(rf"(?:{LINK})[!-~]*\$[!-~]*", " ")
    .str.replace(r"^RT @(?s:(.*))\$[A-Za-z.]+…$", "$1")  # A retweet cut off inside a cashtag.
    # With no look-behind in Polars, a letter before the sign comes along, and is refused later.
    .str.extract_all(rf"{LETTER}?{CANDIDATE.pattern}")
)
IN_FIELD = pl.col("tickers").str.extract_all(r"(?i)\b(?:BRK|BF) [AB]\b|[\w$^.=/&-]+(?:: ?[\w.-]+)?")

_CLASS = r"(?:[._/-][ABC])"
CASHTAG = re.compile(
    rf"""\$+(
        [A-Z0-9]{{1,12}}{_CLASS}?\.(?:{"|".join(sorted(EXCHANGE_SUFFIXES))})
      | [A-Z]{{2,6}}(?:\.X|[/-]USD)
      | [A-Z]{{1,6}}(?:{_CLASS}|_F|\.(?:{"|".join(sorted(US_SUFFIXES))}))?
    )(?!\w)""",
    re.VERBOSE,
)
NEXT_SENTENCE = re.compile(r"\.(?=[A-Z][a-z]|(?:as|at|he|is)\b)")  # `$F.To be`, `$f.is up`
SLANG = {"$hit", "$hitty", "$ign", "$ave", "$exy", "$ucks", "$tuff", "$weet", "$uper", "$pend"}
FIELD_SYMBOL = re.compile(r"(?!(?:N\.A|NAN|NONE|NULL)$)\^?[A-Z0-9][A-Z0-9.=_&-]{0,19}")


@lru_cache(maxsize=1 << 16)
def read_cashtag(candidate: str) -> tuple[str | None, str]:
    """Split a candidate into its symbol, if it is a cashtag, and the text that follows it.

    >>> read_cashtag("$brk-b"), read_cashtag("$F.To"), read_cashtag("I$T")
    (('BRK.B', ''), ('F', '.To'), (None, 'I$T'))
    """
    found = CASHTAG.match(NEXT_SENTENCE.split(candidate)[0].upper())
    if not found or not candidate[: found.end()].isascii() or candidate[: found.end()] in SLANG:
        return None, candidate
    return canonical(found[1]), candidate[found.end() :]


def find_cashtags(posts: pl.DataFrame) -> pl.DataFrame:
    """A row for each cashtag in `text`: `row`, `written` and `symbol`."""
    return _read_each(posts, IN_TEXT, lambda written: read_cashtag(written)[0])


def find_listed(posts: pl.DataFrame) -> pl.DataFrame:
    """The same for each symbol in the source's `tickers` field."""
    return _read_each(posts, IN_FIELD, _read_listed)


def respell_cashtags(texts: pl.Series, cashtags: pl.DataFrame) -> pl.Series:
    """Rewrite each cashtag that was not written as its `symbol`."""
    odd = cashtags.filter(pl.col("written").str.slice(1) != pl.col("symbol"))
    changes: dict[int, dict[str, str]] = {}
    for row, written, symbol in odd.iter_rows():
        changes.setdefault(row, {})[written] = f"${symbol}{read_cashtag(written)[1]}"
    if not changes:
        return texts
    rows = pl.Series(list(changes), dtype=pl.UInt32)
    respelt = list(map(_respell, texts.gather(rows).to_list(), changes.values(), strict=False))
    return texts.clone().scatter(rows, pl.Series(respelt))


def _respell(text: str, changes: dict[str, str]) -> str:
    return CANDIDATE.sub(lambda found: changes.get(found[0], found[0]), text)


@lru_cache(maxsize=1 << 16)
def _read_listed(item: str) -> str | None:
    symbol = canonical(item)
    return symbol if FIELD_SYMBOL.fullmatch(symbol) else None


def _read_each(
    posts: pl.DataFrame, lists: pl.Expr, read: Callable[[str], str | None]
) -> pl.DataFrame:
    """Python sees each distinct spelling once."""
    found = posts.select(written=lists).with_row_index("row").explode("written")
    spellings = found["written"].unique().drop_nulls()
    symbols = pl.Series(list(map(read, spellings.to_list())), dtype=pl.String)
    symbol = pl.col("written").replace_strict(spellings, symbols, default=None)
    return found.with_columns(symbol=symbol).drop_nulls()
