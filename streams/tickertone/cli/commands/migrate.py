"""`tickertone migrate`."""

import click

from tickertone.cli import options
from tickertone.settings import Settings


@click.command()
@options.db
@options.pass_settings
def migrate(settings: Settings) -> None:
    """Create or upgrade the schema, as every command that writes also does.

    \b
    Example:
      tickertone migrate --db postgresql://tickertone@localhost/tickertone
    """
    from tickertone.store import open_database
    from tickertone.store.refresh import refresh

    with open_database(settings.db, write=True) as db:
        refresh(db)  # An upgrade may have been stopped between its commit and its z.
        click.echo(f"{db.name} is up to date.")
