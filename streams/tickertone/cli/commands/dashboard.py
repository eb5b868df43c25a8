"""`tickertone dashboard`."""

from ipaddress import ip_address

import click

from tickertone.cli import options
from tickertone.cli.output import note
from tickertone.settings import Settings


@click.command()
@options.db
@options.tickers
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8050,
    show_default=True,
    help="0 takes any free one.",
)
@click.option(
    "--allow-host",
    "host_names",
    metavar="NAME",
    multiple=True,
    help="A name to answer to, besides localhost and addresses. Repeatable.",
)
@options.pass_settings
def dashboard(settings: Settings, host: str, port: int, host_names: tuple[str, ...]) -> None:
    """Serve a live, read-only page of sentiment and prices.

    It prints the page's address, and runs until it is interrupted.

    \b
    Example:
      tickertone dashboard --db tickertone-demo.db
    """
    from aiohttp import web

    from tickertone.dashboard.server import listen, make_app
    from tickertone.dashboard.source import Source
    from tickertone.store import open_database

    with open_database(settings.db) as db, listen(host, port) as listener:
        app = make_app(Source(db, settings), [host, *host_names])
        address, port = listener.getsockname()[:2]
        if not ip_address(address).is_loopback:
            note("The dashboard has no login: anyone who can reach this port can read the posts.")
        click.echo(f"http://{f'[{address}]' if ':' in address else address}:{port}/")
        note(f"Showing {db.name}. Press Ctrl-C to stop.")
        web.run_app(app, sock=listener, print=None, access_log=None, shutdown_timeout=1)
