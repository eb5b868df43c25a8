"""`tickertone alerts`."""

from uuid import uuid4

import click

from tickertone.cli import options
from tickertone.errors import TickertoneError
from tickertone.settings import Settings


@click.group()
def alerts() -> None:
    """Try the webhook. Workers, feeds and replays raise alerts as they write.

    \b
    Example:
      tickertone alerts test
    """


@alerts.command()
@options.pass_settings
def test(settings: Settings) -> None:
    """Send a test message to the webhook.

    \b
    Example:
      TICKERTONE_ALERTS_WEBHOOK=https://hooks.example.com/secret tickertone alerts test
    """
    from tickertone.alerts.delivery import post

    if not settings.alerts.webhook:
        raise TickertoneError("set webhook under [alerts], or TICKERTONE_ALERTS_WEBHOOK")
    post(settings.alerts.webhook, {"text": "A test alert from tickertone."}, uuid4().hex)
    click.echo("The webhook accepted it.")
