"""`tickertone dead-letters`."""

import sys

import click
from msgspec import to_builtins

from tickertone.cli import options
from tickertone.cli.options import reading
from tickertone.cli.output import plain, print_json
from tickertone.progress import progress
from tickertone.settings import Settings

chosen = options.together(
    click.argument("ids", nargs=-1),
    click.option(
        "--reason", type=click.Choice(["malformed", "future", "failed"]), help="[default: any]"
    ),
    options.db,
)


@click.group("dead-letters")
def dead_letters() -> None:
    """List, retry or drop the records that were set aside.

    \b
    Example:
      tickertone dead-letters list --reason future
    """


@dead_letters.command("list")
@chosen
@options.as_json
@options.pass_settings
def list_letters(
    settings: Settings, ids: tuple[str, ...], reason: str | None, as_json: bool
) -> None:
    """Show each record's id, origin and reason; with --json, its bytes too.

    \b
    Example:
      tickertone dead-letters list --json
    """
    from tickertone.store import open_database
    from tickertone.store.dead_letters import ListedLetter, pages_of_letters

    with open_database(settings.db) as db:
        for page in pages_of_letters(db, reason, ids):
            for letter in page.iter_rows(named=True):
                if as_json:
                    print_json(to_builtins(ListedLetter.of(letter)))
                else:
                    click.echo(plain("{id}  {origin}  {reason}: {detail}".format_map(letter)))


@dead_letters.command()
@chosen
@options.tickers
@options.scorers
@reading
@options.as_json
@options.pass_settings
def retry(settings: Settings, ids: tuple[str, ...], reason: str | None, as_json: bool) -> None:
    """Run the records through the pipeline again. Those that still fail are kept.

    \b
    Example:
      tickertone dead-letters retry --reason future
    """
    from tickertone.cli.summaries import finish_scoring, print_summary
    from tickertone.ingest import Ingest, Summary
    from tickertone.store import open_database
    from tickertone.store.dead_letters import pages_of_letters

    open_database(settings.db, write=True, create=False).close()
    with Ingest(settings) as ingest:
        with progress("Retrying"):
            summary = sum(map(ingest.retry, pages_of_letters(ingest.db, reason, ids)), Summary())
        scored = finish_scoring(ingest)
    print_summary(summary, as_json)
    if not scored:
        sys.exit(1)


@dead_letters.command()
@chosen
@click.confirmation_option(prompt="Their bytes will be lost. Drop them?")
@options.pass_settings
def drop(settings: Settings, ids: tuple[str, ...], reason: str | None) -> None:
    """Delete the records for good.

    \b
    Example:
      tickertone dead-letters drop --reason malformed --yes
    """
    from tickertone.store import open_database
    from tickertone.store.dead_letters import delete_letters, pages_of_letters

    dropped = 0
    with open_database(settings.db, write=True, create=False) as db:
        for page in pages_of_letters(db, reason, ids):
            with db.write() as tx:
                delete_letters(tx, page.select("id"))
            dropped += page.height
        db.scrub()
    click.echo(f"Dropped {dropped:,} dead letters.")
