"""`tickertone export`."""

from datetime import datetime

import click

from tickertone.cli import exporting, options
from tickertone.progress import progress
from tickertone.settings import Settings


@click.command()
@click.argument("relation")
@options.db
@options.tickers
@options.stored_scorers
@click.option("--resolution", metavar="SIZE", help="Only this bucket size, such as 1d.")
@click.option("--channel", type=click.Choice(["social", "news"]), help="Only this channel.")
@options.days
@click.option("--as-of", metavar="TIME", help="The rows as they stood then; UTC unless it says.")
@exporting.flags
@options.pass_settings
def export(
    settings: Settings,
    relation: str,
    scorers: tuple[str, ...],
    resolution: str | None,
    channel: str | None,
    since: datetime | None,
    until: datetime | None,
    as_of: str | None,
    form: str | None,
    output: str,
) -> None:
    """Write a relation as CSV, JSON Lines or Parquet, in key order.

    RELATION is sentiment, sentiment_by_channel, mentions, prices, sentiment_prices, companies,
    aspects, calls or alerts. The first three can be exported --as-of an earlier time.

    \b
    Example:
      tickertone export sentiment --tickers BA --resolution 1d -o ba.parquet
    """
    from tickertone.store import open_database
    from tickertone.store.companies import load_watchlist
    from tickertone.store.history import moment
    from tickertone.store.relations import RELATIONS, check_selection, stream_relation

    relation = click.Choice(list(RELATIONS))(relation)
    form = exporting.output_format(settings, form, output)
    with open_database(settings.db) as db:
        latest = load_watchlist(settings, db).latest if settings.tickers else str
        selection = {
            "tickers": [latest(ticker) for ticker in settings.tickers],
            "scorers": [name.strip() for each in scorers for name in each.split(",")],
            "resolution": resolution,
            "channel": channel,
            "since": since and since.date(),
            "until": until and until.date(),
            "as_of": moment(as_of),
        }
        check_selection(db, relation, **selection)
        with progress("Exporting"):
            pages = stream_relation(db, relation, **selection)
            exporting.write_output(pages, RELATIONS[relation].columns, form, output)
