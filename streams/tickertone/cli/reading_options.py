"""The flags of commands that read files of posts."""

import click

from tickertone.cli.options import Decorator, date_order, setting, together


def _field(name: str, description: str, *, multiple: bool = False) -> Decorator:
    flag, key = f"--{name}-field", f"reading.{name}_field"
    return setting(flag, key, metavar="NAME", multiple=multiple, help=description)


reading = together(
    setting(
        "--timezone",
        "reading.timezone",
        metavar="ZONE",
        help="For times with none.  [default: UTC]",
    ),
    date_order,
    setting("--encoding", "reading.encoding", metavar="NAME", help="Of CSV.  [default: UTF-8]"),
    _field("text", "Column or dotted JSON path of the text; several are joined.", multiple=True),
    _field("time", "The same for the time; a date and a time are joined.", multiple=True),
    _field("id", "The same for the post's id."),
    _field("author", "The same for the author."),
    _field("lang", "The same for the language."),
    _field("tickers", "The same for the tickers."),
    setting(
        "--source", "reading.source", metavar="NAME", help="Of every post.  [default: by format]"
    ),
    setting(
        "--channel",
        "reading.channel",
        type=click.Choice(["social", "news"]),
        help="Of every post.  [default: news for headlines]",
    ),
)
