"""Read rows that people or models have labelled."""

import re
from collections.abc import Sequence
from unicodedata import normalize

import msgspec
import polars as pl

from tickertone.errors import TickertoneError
from tickertone.scorers.probabilities import SIGNS
from tickertone.scorers.rows import Report, Row, as_batch, field_named, read_rows
from tickertone.settings.reading import ReadingSettings
from tickertone.tickers import Watchlist

NUMBER = re.compile(r"([+-]?[01])(?:[.,]0+)?(?:e[+-]?0+)?")
NUMBERS = {"-1": -1, "0": 0, "1": 1}


def read_labelled(
    paths: Sequence[str],
    label_field: str | None,
    settings: ReadingSettings,
    watchlist: Watchlist,
    report: Report,
) -> pl.DataFrame:
    """Return a scorer's batch with a `label` column. A row without a usable label is reported."""
    wanted = (label_field,) if label_field else ("label", "sentiment")
    labelled = [
        (row, _label(row, wanted)) for rows in read_rows(paths, settings, report) for row in rows
    ]
    # Without a -1, a 0 could be negative or neutral, and data sets use it for both.
    signed = {row.origin for row, label in labelled if label == "-1"}
    kept, signs = [], []
    for row, label in labelled:
        sign = SIGNS.get(label, NUMBERS.get(label) if row.origin in signed else None)
        if not row.text.strip():
            report(f"{row.origin}:{row.line}: the text is empty")
        elif sign is None:
            report(f"{row.origin}:{row.line}: {_fault(label, wanted[0])}")
        else:
            kept.append(row)
            signs.append(sign)
    if not kept:
        raise TickertoneError("no row has both a text and a label")
    return as_batch(kept, watchlist).with_columns(label=pl.Series(signs, dtype=pl.Int8))


def _label(row: Row, wanted: tuple[str, ...]) -> str:
    """Return the label in its plainest spelling: `positive` for "Positive.", and `1` for +1.0."""
    name = field_named(tuple(row.fields), *wanted)
    written = bytes(row.fields[name]).decode() if name else ""
    if written.startswith('"'):
        written = msgspec.json.decode(written, type=str)
    label = normalize("NFKC", written).replace("−", "-").strip().lower().rstrip(".")
    return str(int(number[1])) if (number := NUMBER.fullmatch(label)) else label


def _fault(label: str, field: str) -> str:
    if label in ("", "null"):
        return f"no `{field}`: if it has another name, give --label-field"
    return f"label {label[:30]!r} is unclear: use positive, neutral and negative, or 1, 0 and -1"
