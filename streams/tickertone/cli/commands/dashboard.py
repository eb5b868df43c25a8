"""`tickertone dashboard`."""

import os
from ipaddress import ip_address
from secrets import token_urlsafe

import click

from tickertone.cli import options
from tickertone.cli.output import note
from tickertone.settings import Settings

TOKEN_VARIABLE = "TICKERTONE_DASHBOARD_TOKEN"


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
@click.option(
    "--token/--no-token",
    "guarded",
    default=None,
    help=f"Require a token.  [default: off loopback, or if {TOKEN_VARIABLE} is set]",
)
@options.pass_settings
def dashboard(
    settings: Settings, host: str, port: int, host_names: tuple[str, ...], guarded: bool | None
) -> None:
    """Serve a live, read-only page of sentiment and prices.

    It prints the page's address, and runs until it is interrupted. The address holds a new
    random token where one is required, unless TICKERTONE_DASHBOARD_TOKEN gives it.

    \b
    Example:
      tickertone dashboard --db tickertone-demo.db
    """
    from aiohttp import web

    from tickertone.dashboard.server import listen, make_app
    from tickertone.dashboard.source import Source
    from tickertone.store import open_database

    with open_database(settings.db) as db, listen(host, port) as listener:
        address, port = listener.getsockname()[:2]
        exposed, own_token = not ip_address(address).is_loopback, os.environ.get(TOKEN_VARIABLE)
        if guarded is None:
            guarded = exposed or bool(own_token)
        token = (own_token or token_urlsafe(32)) if guarded else None
        app = make_app(Source(db, settings), [host, *host_names], token)
        url = f"http://{f'[{address}]' if ':' in address else address}:{port}/"
        click.echo(f"{url}?token={token}" if token and not own_token else url)
        if token and own_token:
            note(f"Add ?token= and the value of {TOKEN_VARIABLE} to that address.")
        if exposed and not token:
            note("With no token, anyone who can reach this port can read the posts.")
        note(f"Showing {db.name}. Press Ctrl-C to stop.")
        web.run_app(app, sock=listener, print=None, access_log=None, shutdown_timeout=1)
