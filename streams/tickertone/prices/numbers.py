"""Prices and volumes as sites and spreadsheets write them."""

import polars as pl

MISSING = ["null", "nan", "n/a", "na", "#n/a", "none", "nil", "nd", "-", "--", "–", "—", ".", r"\n"]
MULTIPLES = {"K": 1e3, "M": 1e6, "B": 1e9}
# Values that can be read in one way only. 1,234 and 1.234 follow the rest of their file.
DECIMAL_COMMA = r",(\d{1,2}|\d{4,})\D*$|^\D*(0|\d{4,}),|\.\d{3}[.,]"
DECIMAL_POINT = r"\.(\d{1,2}|\d{4,})\D*$|^\D*(0|\d{4,})\.|,\d{3}[.,]"
DECORATION = r"\b(US\$|[A-Z]{3}\b)|[\p{Sc}\s'’]"


def parse_numbers(cells: pl.DataFrame) -> pl.DataFrame:
    """Strings as floats: null for an empty cell, and NaN for one that is no number.

    >>> parse_numbers(pl.DataFrame({"a": ["$1,234.50", "36.91M", "null", "soon"]}))["a"].to_list()
    [1234.5, 36910000.0, None, nan]
    >>> parse_numbers(pl.DataFrame({"a": ["1.234", "12,5 €"]}))["a"].to_list()
    [1234.0, 12.5]
    """
    values = pl.concat(column.alias("value") for column in cells)
    comma = values.str.contains(DECIMAL_COMMA).sum() > values.str.contains(DECIMAL_POINT).sum()
    point, thousands = (",", r"\.") if comma else (r"\.", ",")
    grouped = rf"[1-9]\d{{0,2}}({thousands}\d{{2,3}})*{thousands}\d{{3}}"
    shape = rf"^[+-]?(\d*|{grouped})({point}\d*)?(E[+-]?\d+)?$"

    def number(name: str) -> pl.Expr:
        text = pl.col(name).str.replace_all(DECORATION, "").str.to_uppercase()
        multiple = text.str.tail(1).replace_strict(MULTIPLES, default=1)
        digits = text.str.replace("[KMB]$", "")
        plain = digits.str.replace_all(thousands, "").str.replace(point, ".")
        value = pl.when(digits.str.contains(shape)).then(plain.cast(float, strict=False) * multiple)
        present = ~pl.col(name).str.to_lowercase().is_in(MISSING)
        return pl.when(present).then(value.fill_null(float("nan"))).alias(name)

    return cells.select(map(number, cells.columns))
