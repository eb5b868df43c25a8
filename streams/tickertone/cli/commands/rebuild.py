"""`tickertone rebuild`."""

import click

from tickertone.cli import options
from tickertone.progress import progress
from tickertone.settings import Settings


@click.command()
@options.db
@options.setting(
    "--resolutions",
    "resolutions",
    metavar="5m,1h",
    multiple=True,
    help="The bucket sizes to keep from now on.  [default: the database's]",
)
@options.setting(
    "--baseline-days", "baseline_days", type=int, help="[default: the database's, at first 20]"
)
@options.pass_settings
def rebuild(settings: Settings) -> None:
    """Recompute buckets and z, under new settings if you like.

    Running workers wait, and then follow the new settings. Pruned days keep their buckets.

    \b
    Example:
      tickertone rebuild --resolutions 5m,1h --baseline-days 30
    """
    from tickertone.ingest.rules import completed
    from tickertone.store import open_database
    from tickertone.store.catalog import read_catalog
    from tickertone.store.rebuild import rebuild as rebuild_buckets

    with open_database(settings.db, write=True, create=False) as db:
        with db.read() as tx:
            wanted = completed(settings, read_catalog(tx))
        assert wanted.resolutions and wanted.baseline_days
        with progress("Rebuilding", 1) as advance:
            rebuild_buckets(db, wanted.resolutions, wanted.baseline_days, advance)
    sizes = ", ".join(wanted.resolutions)
    click.echo(f"Rebuilt the {sizes} buckets, with a baseline of {wanted.baseline_days} days.")
