"""`tickertone grant`."""

import os

import click

from tickertone.cli import options
from tickertone.settings import Settings


@click.command()
@click.argument("role", default="tickertone_reader")
@options.db
@options.pass_settings
def grant(settings: Settings, role: str) -> None:
    """Create a read-only Postgres role for dashboards.

    Its password is taken from TICKERTONE_READER_PASSWORD, if that is set.

    \b
    Example:
      tickertone grant grafana --db postgresql://tickertone@localhost/tickertone
    """
    from tickertone.store import open_database
    from tickertone.store.grants import grant_reading

    with open_database(settings.db, write=True) as db:
        grant_reading(db, role, os.environ.get("TICKERTONE_READER_PASSWORD"))
    click.echo(f"{role} can read {db.name}.")
