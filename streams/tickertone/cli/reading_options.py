"""The flags of commands that read files of posts."""

import click

from tickertone.cli.options import Decorator, setting, timezone, together


def _field(name: str, description: str, *, multiple: bool = False) -> Decorator:
    flag, key = f"--{name}-field", f"reading.{name}_field"
    return setting(flag, key, metavar="NAME", multiple=multiple, help=description)


reading = together(
    timezone,
    setting(
        "--date-order",
        "reading.date_order",
        type=click.Choice(["dmy", "mdy"]),
        help="How to read a date such as 01/02/2024.",
    ),
    setting("--encoding", "reading.encoding", metavar="NAME", help="Of CSV.  [default: detected]"),
    _field("text", "Column or dotted JSON path of the text; several are joined.", multiple=True),
    _field("time", "The same for the time; a date and a time are joined.", multiple=True),
    _field("id", "The same for the post's id."),
    _field("author", "The same for the author."),
    _field("lang", "The same for the language."),
    _field("tickers", "The same for the tickers."),
)
