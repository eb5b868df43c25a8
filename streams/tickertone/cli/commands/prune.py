"""`tickertone prune`."""

import sys
from datetime import datetime

import click

from tickertone.cli import options
from tickertone.progress import progress
from tickertone.settings import Settings


@click.command()
@click.option(
    "--before", required=True, type=options.DATE, metavar="DATE", help="A UTC day, which is kept."
)
@click.option("--yes", is_flag=True, help="On a terminal, do not ask first.")
@options.db
@options.pass_settings
def prune(settings: Settings, before: datetime, yes: bool) -> None:
    """Delete old posts and dead letters, and keep their buckets.

    From then on, posts from before that UTC midnight are dropped as `pruned`.

    \b
    Example:
      tickertone prune --before 2024-01-01
    """
    from tickertone.store import open_database
    from tickertone.store.prune import prune as delete_mentions

    if not yes and sys.stdin.isatty():
        click.confirm(f"Delete every post from before {before:%Y-%m-%d}?", abort=True, err=True)
    with open_database(settings.db, write=True, create=False) as db, progress("Pruning"):
        deleted = delete_mentions(db, before.date())
    click.echo(f"Deleted {deleted:,} mentions from before {before:%Y-%m-%d}.")
