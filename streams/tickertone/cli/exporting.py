"""What `export` and `signals` share: the flags that name a file and its format, and writing it."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from tickertone.cli import options
from tickertone.settings import DEFAULT_DB, Settings

if TYPE_CHECKING:
    import polars as pl

    from tickertone.store.transaction import Columns

FORMATS = ["csv", "jsonl", "parquet"]
MISLEADING = {"json", "ndjson", "tsv", "xls", "xlsx", "gz", "zst", "zip"}

flags = options.together(
    click.option(
        "--format", "form", type=click.Choice(FORMATS), help="[default: from --output, else csv]"
    ),
    click.option(
        "-o", "--output", type=click.Path(dir_okay=False), default="-", help="[default: stdout]"
    ),
)


def output_format(settings: Settings, form: str | None, output: str) -> str:
    """Choose the format, and refuse an output whose name would mislead or is the database's."""
    database = Path((settings.db or DEFAULT_DB).removeprefix("sqlite:///")).expanduser()
    if Path(output).resolve() == database.resolve():
        raise click.UsageError("--output is the database itself")
    suffix = Path(output).suffix[1:].lower()
    if not form and suffix in MISLEADING:
        raise click.UsageError("Name the file .csv, .jsonl or .parquet, or give --format.")
    return form or (suffix if suffix in FORMATS else "csv")


def write_output(pages: Iterable[pl.DataFrame], columns: Columns, form: str, output: str) -> None:
    from tickertone.store.export import write_pages

    with click.open_file(output, "wb") as out:
        write_pages(pages, columns, form, out)
