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
    from tickertone.alerts.message import chat_message
    from tickertone.alerts.webhook import post

    if not settings.alerts.webhook:
        raise TickertoneError("set webhook under [alerts], or TICKERTONE_ALERTS_WEBHOOK")
    message = chat_message(["A test alert from tickertone."])
    if error := post(settings.alerts.webhook, message, uuid4().hex).error:
        raise TickertoneError(error)
    click.echo("The webhook accepted it.")
