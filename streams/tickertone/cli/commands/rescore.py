"""`tickertone rescore`."""

import sys

import click

from tickertone.cli import options
from tickertone.cli.output import print_json, progress
from tickertone.settings import Settings


@click.command()
@options.db
@options.scorers
@options.tickers
@options.as_json
@options.pass_settings
def rescore(settings: Settings, as_json: bool) -> None:
    """Fill in a scorer from stored text, and retry scores that failed.

    Text that was erased or pruned cannot be scored again.

    \b
    Example:
      tickertone rescore --scorer tone
    """
    from tickertone.cli.summaries import finish_scoring
    from tickertone.ingest import Ingest
    from tickertone.ingest.rescore import rescore as add_mentions
    from tickertone.store.meaning import with_recorded_settings

    with Ingest(with_recorded_settings(settings)) as ingest:
        with progress("Reading mentions") as advance:
            added = add_mentions(ingest, advance)
        scored = finish_scoring(ingest)
    if as_json:
        print_json({"added": added})
    else:
        click.echo(f"Added {added:,} mentions.")
    if not scored:
        sys.exit(1)
