"""`tickertone export`."""

from datetime import datetime
from pathlib import Path

import click

from tickertone.cli import options
from tickertone.cli.output import progress
from tickertone.settings import Settings

FORMATS = ["csv", "jsonl", "parquet"]


@click.command()
@click.argument("relation")
@options.db
@options.tickers
@click.option("--scorer", metavar="NAME", help="Only this scorer.")
@click.option("--resolution", metavar="SIZE", help="Only this bucket size, such as 1d.")
@click.option("--since", type=options.DATE, metavar="DATE", help="The first UTC day to include.")
@click.option("--until", type=options.DATE, metavar="DATE", help="The first UTC day to leave out.")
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
    scorer: str | None,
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
    form = form or (suffix if suffix in FORMATS else "csv")
    with open_database(settings.db) as db:
        if not db.is_postgres and Path(output).resolve() == Path(db.name).resolve():
            raise click.UsageError("--output is the database itself")
        latest = load_watchlist(settings, db).latest if settings.tickers else str
        pages = stream_relation(
            db,
            relation,
            tickers=[latest(ticker) for ticker in settings.tickers],
            scorer=scorer,
            resolution=resolution,
            since=since and since.date(),
            until=until and until.date(),
        )
        with click.open_file(output, "wb") as out, progress("Exporting"):
            write_pages(pages, RELATIONS[relation].columns, form, out)
