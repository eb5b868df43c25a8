"""Symbols that a post spells out: its cashtags, and the source's own ticker field."""

import re
from collections.abc import Callable
from functools import lru_cache

import polars as pl

from tickertone.tickers.symbols import EXCHANGE_SUFFIXES, US_SUFFIXES, canonical

LINK = r"://|www\.|\.(?:com|org|net|co|io|ly)/"
# Polars and `re` must read this alike. With no look-behind in Polars, a letter before the dollar
# sign is taken along, for `read_cashtag` to refuse.
CANDIDATE = (
    r"[0-9A-Za-z_]?\$+(?:[A-Za-z]|[0-9]{4,6}\.[A-Z])[0-9A-Za-z_À-ÖØ-öø-ɏ]*"
    r"(?:[./-][A-Za-z][0-9A-Za-z]*){0,2}"
)
LINKED = rf"(?:{LINK})[!-~]*\$[!-~]*"
CUT_OFF = r"\$[A-Za-z.]+…$"
CANDIDATES = re.compile(rf"(?:{LINK})[!-~]*|{CANDIDATE}")

_CLASS = r"(?:[._/-][ABC])"
CASHTAG = re.compile(
    rf"""\$+(
        [A-Z0-9]{{1,12}}{_CLASS}?\.(?:{"|".join(sorted(EXCHANGE_SUFFIXES))})
      | [A-Z]{{2,6}}(?:\.X|[/-]USD)
      | [A-Z]{{1,6}}(?:{_CLASS}|_F|\.(?:{"|".join(sorted(US_SUFFIXES))}))?
    )(?!\w)""",
    re.VERBOSE,
)
FIELD_ITEM = r"(?i)\b(?:BRK|BF) [AB]\b|[\w$^.=/&-]+(?:: ?[\w.-]+)?"
FIELD_SYMBOL = re.compile(r"(?!(?:N\.A|NAN|NONE|NULL)$)\^?[A-Z0-9][A-Z0-9.=_&-]{0,19}")


@lru_cache(maxsize=1 << 16)
def read_cashtag(candidate: str) -> tuple[str | None, str]:
    """Split a candidate into its symbol, if it is a cashtag, and the text that follows it.

    >>> read_cashtag("$brk-b"), read_cashtag("$F.To"), read_cashtag("I$T")
    (('BRK.B', ''), ('F', '.To'), (None, 'I$T'))
    """
    # A capitalised word after a full stop starts a sentence; it is no exchange suffix.
    found = CASHTAG.match(re.split(r"\.(?=[A-Z][a-z])", candidate)[0].upper())
    if not found or not found[0].isascii() or not candidate[: found.end()].isascii():
        return None, candidate
    return canonical(found[1]), candidate[found.end() :]


def find_cashtags(texts: pl.Series) -> pl.DataFrame:
    """A row for each cashtag: `row`, `written` and `symbol`."""
    text = pl.col("text").str.replace_all(LINKED, " ")
    whole = (
        pl.when(text.str.starts_with("RT @")).then(text.str.replace(CUT_OFF, "")).otherwise(text)
    )
    candidates = texts.to_frame("text").select(whole.str.extract_all(CANDIDATE)).to_series()
    return _read_each(candidates, lambda written: read_cashtag(written)[0])


def find_listed(fields: pl.Series) -> pl.DataFrame:
    """The same for each symbol in the source's ticker field."""
    return _read_each(fields.str.extract_all(FIELD_ITEM), _read_listed)


def respell_cashtags(text: str, ticker_of: dict[str, str]) -> str:
    """Rewrite the cashtags that are keys of `ticker_of`, leaving links alone."""

    def respell(found: re.Match[str]) -> str:
        ticker = ticker_of.get(found[0])
        return f"${ticker}{read_cashtag(found[0])[1]}" if ticker else found[0]

    return CANDIDATES.sub(respell, text)


@lru_cache(maxsize=1 << 16)
def _read_listed(item: str) -> str | None:
    symbol = canonical(item)
    return symbol if FIELD_SYMBOL.fullmatch(symbol) else None


def _read_each(lists: pl.Series, read: Callable[[str], str | None]) -> pl.DataFrame:
    """Python sees each distinct spelling once."""
    found = lists.to_frame("written").with_row_index("row").explode("written").drop_nulls()
    spellings = found["written"].unique()
    symbols = pl.Series([read(each) for each in spellings.to_list()], dtype=pl.String)
    symbol = pl.col("written").replace_strict(spellings, symbols, return_dtype=pl.String)
    return found.with_columns(symbol=symbol).drop_nulls()
