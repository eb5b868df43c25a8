"""`tickertone prune`."""

from datetime import datetime

import click

from tickertone.cli import options
from tickertone.cli.output import progress
from tickertone.settings import Settings


@click.command()
@click.option(
    "--before", required=True, type=options.DATE, metavar="DATE", help="A UTC day, which is kept."
)
@options.db
@options.pass_settings
def prune(settings: Settings, before: datetime) -> None:
    """Delete old mentions and keep their buckets.

    From then on, posts from before that UTC midnight are dropped as `pruned`.

    \b
    Example:
      tickertone prune --before 2024-01-01
    """
    from tickertone.store import open_database
    from tickertone.store.prune import prune as delete_mentions

    with open_database(settings.db, write=True, create=False) as db, progress("Pruning"):
        deleted = delete_mentions(db, before.date())
    click.echo(f"Deleted {deleted:,} mentions from before {before:%Y-%m-%d}.")
