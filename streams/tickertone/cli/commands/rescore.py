"""`tickertone rescore`."""

import sys

import click

from tickertone.cli import options
from tickertone.cli.output import print_json
from tickertone.progress import progress
from tickertone.settings import Settings


@click.command()
@options.db
@options.scorers
@options.tickers
@options.as_json
@options.pass_settings
def rescore(settings: Settings, as_json: bool) -> None:
    """Score stored text with a new scorer, or a scorer's new version.

    It also retries scores that failed. Text that was erased or pruned cannot be scored again: its
    scores stay under the old version's name, such as tone@1.

    \b
    Example:
      tickertone rescore --scorer tone
    """
    from tickertone.cli.summaries import finish_scoring
    from tickertone.ingest import Ingest
    from tickertone.ingest.rescore import rescore as add_mentions
    from tickertone.store import open_database

    open_database(settings.db, write=True, create=False).close()
    with Ingest(settings, new_versions=True) as ingest:
        with progress("Reading mentions") as advance:
            added = add_mentions(ingest, advance)
        scored = finish_scoring(ingest)
    if as_json:
        print_json({"added": added})
    else:
        click.echo(f"Added {added:,} mentions.")
    if not scored:
        sys.exit(1)
