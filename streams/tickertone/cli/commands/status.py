"""`tickertone status`."""

import click

from tickertone.cli import options
from tickertone.cli.output import print_json, print_table
from tickertone.settings import Settings

SCORER = ["version", "tickers", "mentions", "unscored", "behind", "first_day", "last_day"]


@click.command()
@options.db
@options.as_json
@options.pass_settings
def status(settings: Settings, as_json: bool) -> None:
    """Show what the database holds and which sources are alive.

    A source is live while any of its posts arrive, with a ticker or without; behind while only
    old ones do; and silent after 15 minutes of none.

    \b
    Example:
      tickertone status --json
    """
    from tickertone.store import open_database
    from tickertone.store.status import database_status

    with open_database(settings.db) as db:
        found = database_status(db)
    if as_json:
        print_json(found)
        return
    click.echo(f"Database {found['database']}")
    print_table(
        ["scorer", *(name.replace("_", " ") for name in SCORER)],
        [(name, *map(each.get, SCORER)) for name, each in found["scorers"].items()],
    )
    print_table(
        ["source", "state", "last received (UTC)", "newest post (UTC)"],
        [
            (name, each["state"], f"{each['received_at']:%F %T}", f"{each['newest_post']:%F %T}")
            for name, each in found["sources"].items()
        ],
    )
    letters = ", ".join(f"{count:,} {reason}" for reason, count in found["dead_letters"].items())
    click.echo(f"Dead letters: {letters or 'none'}")
    click.echo(f"Series waiting for z: {found['stale_series']:,}")
    for name, each in found["scorers"].items():
        if each["behind"]:
            click.echo(f"{name} is behind by {each['behind']:,} mentions: run `tickertone rescore`")
    for topic, count in found["lost_records"].items():
        click.echo(f"Lost: {count:,} records that Kafka deleted from {topic} before they were read")
    for kind, names in found["blocked"].items():
        click.echo(f"Blocked {kind}s: {', '.join(names)}")
    if found["pruned_before"]:
        click.echo(f"Pruned before: {found['pruned_before']}")
