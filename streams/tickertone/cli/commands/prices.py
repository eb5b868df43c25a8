"""`tickertone prices`: daily prices, from files or from Yahoo."""

import sys
from collections.abc import Iterable
from datetime import datetime
from time import sleep
from typing import TYPE_CHECKING

import click

from tickertone.cli import options
from tickertone.cli.output import note, print_json, print_table
from tickertone.errors import DatabaseUnavailable
from tickertone.progress import progress
from tickertone.settings import Settings

if TYPE_CHECKING:
    from tickertone.prices.ledger import Outcome


@click.group()
def prices() -> None:
    """Import or fetch daily prices.

    \b
    Examples:
      tickertone prices import AAPL.csv
      tickertone prices fetch --tickers BA,T
    """


@prices.command("import")
@click.argument("files", nargs=-1, required=True)
@click.option("--ticker", help="Whose prices these are.  [default: from the file, or its name]")
@options.date_order
@options.db
@options.as_json
@options.pass_settings
def import_(settings: Settings, files: tuple[str, ...], ticker: str | None, as_json: bool) -> None:
    """Store daily prices from files.

    FILES are files, folders, globs, URLs or - for standard input, compressed or not: CSV from
    Yahoo, yfinance, Stooq, Nasdaq.com, Investing.com or Alpha Vantage, a column of closes per
    ticker, or a reply of Yahoo's chart API.

    \b
    Examples:
      tickertone prices import prices/
      tickertone prices import HistoricalData.csv --ticker AAPL
    """
    from tickertone.prices.files import import_files
    from tickertone.prices.ledger import Ledger
    from tickertone.reading import expand
    from tickertone.store import open_database

    paths = expand(files)
    with open_database(settings.db, write=True) as db:
        outcomes = import_files(Ledger(db, settings), paths, ticker, settings.reading)
        if not _report(outcomes, as_json):
            sys.exit(1)


@prices.command()
@options.tickers
@click.option(
    "--since",
    type=options.DATE,
    metavar="DATE",
    help="The first day.  [default: the ticker's first post or price, or five years ago]",
)
@click.option(
    "--every", metavar="TIME", type=options.duration(60), help="Repeat, such as every 6h."
)
@options.db
@options.as_json
@options.pass_settings
def fetch(settings: Settings, since: datetime | None, every: float | None, as_json: bool) -> None:
    """Store daily prices from Yahoo.

    Without --tickers it fetches the companies in your settings, the well-known ones that have
    posts, and any ticker with posts on 30 days. Needs the `yahoo` extra. Yahoo's API is
    unofficial and meant for personal use.

    \b
    Examples:
      tickertone prices fetch --tickers BA,T --since 2014-01-01
      tickertone prices fetch --every 6h
    """
    from tickertone.prices.ledger import Ledger
    from tickertone.prices.yahoo import fetch_prices
    from tickertone.store import open_database

    def once() -> bool:
        with open_database(settings.db, write=True) as db:
            outcomes = fetch_prices(Ledger(db, settings), settings, since and since.date())
            return _report(outcomes, as_json)

    if not every:
        sys.exit(0 if once() else 1)
    while True:
        try:
            once()
        except DatabaseUnavailable as error:
            note(f"Error: {error}")
        sleep(every)


def _report(pending: Iterable[Outcome], as_json: bool) -> bool:
    """Do the work, say what was stored, and return whether nothing failed."""
    outcomes = []
    with progress("Storing prices") as advance:
        for outcome in pending:
            outcomes.append(outcome)
            advance(1)
    stored = [(o.ticker, o.days, o.first_day, o.last_day, o.origin) for o in outcomes if o.days]
    if as_json:
        print_json(outcomes)
    elif stored:
        print_table(["ticker", "days", "first", "last", "from"], stored)
    for outcome in outcomes:
        subject = ": ".join(filter(None, [outcome.origin, outcome.ticker]))
        for remark in outcome.notes:
            note(f"Note: {subject}: {remark}")
        if outcome.error:
            note(f"Error: {subject}: {outcome.error}")
    return not any(outcome.error for outcome in outcomes)
