"""`tickertone export`."""

from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

import click

from tickertone.cli import options
from tickertone.cli.output import progress
from tickertone.errors import TickertoneError
from tickertone.settings import Settings

if TYPE_CHECKING:
    from tickertone.store import Database

FORMATS = ["csv", "jsonl", "parquet"]
MISLEADING = {"json", "ndjson", "tsv", "xls", "xlsx", "gz", "zst", "zip"}


@click.command()
@click.argument("relation")
@options.db
@options.tickers
@options.stored_scorers
@click.option("--resolution", metavar="SIZE", help="Only this bucket size, such as 1d.")
@options.days
@click.option(
    "--format", "form", type=click.Choice(FORMATS), help="[default: from --output, else csv]"
)
@click.option(
    "-o", "--output", type=click.Path(dir_okay=False), default="-", help="[default: stdout]"
)
@options.pass_settings
def export(
    settings: Settings,
    relation: str,
    scorers: tuple[str, ...],
    resolution: str | None,
    since: datetime | None,
    until: datetime | None,
    form: str | None,
    output: str,
) -> None:
    """Write a relation as CSV, JSON Lines or Parquet, in key order.

    RELATION is sentiment, mentions, prices, sentiment_prices, aspects, calls or alerts.

    \b
    Example:
      tickertone export sentiment --tickers BA --resolution 1d -o ba.parquet
    """
    from tickertone.store import open_database
    from tickertone.store.companies import load_watchlist
    from tickertone.store.export import write_pages
    from tickertone.store.relations import RELATIONS, stream_relation

    relation = click.Choice(list(RELATIONS))(relation)
    suffix = Path(output).suffix[1:].lower()
    if not form and suffix in MISLEADING:
        raise click.UsageError("Name the file .csv, .jsonl or .parquet, or give --format.")
    form = form or (suffix if suffix in FORMATS else "csv")
    scorers = tuple(name.strip() for each in scorers for name in each.split(","))
    columns = RELATIONS[relation].columns
    with open_database(settings.db) as db:
        if not db.is_postgres and Path(output).resolve() == Path(db.name).resolve():
            raise click.UsageError("--output is the database itself")
        if "scorer" in columns:
            _check_stored(db, scorers, resolution)
        latest = load_watchlist(settings, db).latest if settings.tickers else str
        pages = stream_relation(
            db,
            relation,
            tickers=[latest(ticker) for ticker in settings.tickers],
            scorer=scorers[0] if len(scorers) == 1 else None,
            resolution=resolution,
            since=since and since.date(),
            until=until and until.date(),
        )
        if len(scorers) > 1 and "scorer" in columns:
            pages = (page.filter(page["scorer"].is_in(scorers)) for page in pages)
        with click.open_file(output, "wb") as out, progress("Exporting"):
            write_pages(pages, columns, form, out)


def _check_stored(db: Database, scorers: tuple[str, ...], resolution: str | None) -> None:
    """A mistyped name would otherwise look like a relation with no rows."""
    from tickertone.store.state import get_state

    with db.read() as tx:
        stored = get_state(tx, "scorers") or {}
        sizes = (get_state(tx, "settings") or {}).get("resolutions", [])
    for name, kept in [*((each, stored) for each in scorers), (resolution, sizes)]:
        if name and kept and name not in kept:
            raise TickertoneError(f"{db.name} has no {name}: it keeps {', '.join(kept)}")
