"""Write pages of a relation as CSV, JSON Lines or Parquet."""

from collections.abc import Iterable, Iterator
from typing import IO

import polars as pl
from polars.io.plugins import register_io_source

from tickertone.errors import TickertoneError
from tickertone.store.transaction import Columns

ISO_8601 = "%Y-%m-%dT%H:%M:%S%.fZ"
FORMULA = r"^(\s*[=+\-@＝＋－＠]|[\t\r])"


def write_pages(pages: Iterable[pl.DataFrame], columns: Columns, form: str, out: IO[bytes]) -> None:
    schema = pl.Schema(columns)
    if form == "parquet":

        def source(*hints: object) -> Iterator[pl.DataFrame]:
            return iter(pages)

        try:
            register_io_source(source, schema=schema).sink_parquet(out)
        except pl.exceptions.ComputeError as error:  # Wraps a failure to read or to write.
            raise TickertoneError(f"the export is incomplete: {error}".splitlines()[0]) from error
        return
    if form == "csv":
        out.write(schema.to_frame().write_csv().encode())
    times = pl.selectors.datetime().dt.replace_time_zone(None).dt.strftime(ISO_8601)
    for page in pages:
        if form == "csv":
            # A spreadsheet would run a cell that starts like a formula; an apostrophe stops it.
            texts = pl.selectors.string().str.replace(FORMULA, "'$1")
            text = page.with_columns(times, texts).write_csv(include_header=False)
        else:
            text = page.with_columns(times).write_ndjson()
        out.write(text.encode())
