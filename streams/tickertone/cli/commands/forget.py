"""`tickertone forget`."""

import click

from tickertone.cli import options
from tickertone.errors import TickertoneError
from tickertone.progress import progress
from tickertone.settings import Settings


@click.command()
@click.option("--tickers", metavar="A,B", multiple=True, help="All rows of these tickers.")
@click.option("--source", metavar="NAME", multiple=True, help="A source's posts. Repeatable.")
@click.option("--author", metavar="ID|HANDLE", multiple=True, help="An author's posts. Repeatable.")
@click.option("--scorer", metavar="NAME", multiple=True, help="A scorer's series. Repeatable.")
@click.option("--unblock", is_flag=True, help="Accept that source's or author's posts again.")
@click.option("--yes", is_flag=True, help="Do not ask first.")
@options.db
@options.pass_settings
def forget(settings: Settings, unblock: bool, yes: bool, **chosen: tuple[str, ...]) -> None:
    """Take tickers, sources, authors or scorers out of every number.

    A forgotten source or author stays blocked until you pass --unblock. Pruned days no longer
    know who posted, so they keep their sums.

    \b
    Example:
      tickertone forget --author spam_bot --yes
    """
    given = {kind: names for kind, names in chosen.items() if names}
    if len(given) != 1:
        raise click.UsageError("Give one of --tickers, --source, --author and --scorer.")
    ((kind, names),) = given.items()
    if unblock and kind not in ("source", "author"):
        raise click.UsageError("--unblock goes with --source or --author.")

    from tickertone.store import forget as store
    from tickertone.store import open_database
    from tickertone.store.catalog import recorded_scorers
    from tickertone.store.companies import load_watchlist

    with open_database(settings.db, write=True, create=False) as db:
        if kind == "tickers":
            latest = load_watchlist(settings, db).latest
            names = tuple(latest(each) for name in names for each in name.replace(",", " ").split())
        with db.read() as tx:
            stored = recorded_scorers(tx)
        if kind == "scorer" and (unknown := set(names) - set(stored)):
            raise TickertoneError(f"{db.name} has no {min(unknown)}: it keeps {', '.join(stored)}")
        listed = ", ".join(names)
        if not (yes or unblock):
            click.confirm(
                f"Delete every mention of {kind} {listed}, for good?", abort=True, err=True
            )
        with progress("Forgetting"):
            match kind:
                case "source" | "author" if unblock:
                    store.unblock(db, kind, names)
                    done = f"Unblocked {listed}. Replay their posts to count them again."
                case "source" | "author":
                    count = store.forget_posts(db, kind, names)
                    done = f"Forgot {count:,} mentions, and blocked {listed}."
                case _:
                    count = store.forget_series(
                        db, "scorer" if kind == "scorer" else "ticker", names
                    )
                    done = f"Forgot {count:,} mentions."
    click.echo(done)
