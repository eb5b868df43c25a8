"""Flags that several commands share. A flag for a setting is read back through `pass_settings`."""

import functools
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from tickertone.settings import load_settings

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]
DATE = click.DateTime(["%Y-%m-%d"])
FILE_NAME = re.compile(r"(?i)\.(?:csv|tsv|txt|jsonl?|xlsx|parquet|gz|zip)$|^[./~]")
SECONDS = {"": 1, "s": 1, "m": 60, "h": 3600, "d": 86400}


def duration(shortest: int) -> Callable[[str], float]:
    """A flag's type: seconds, or a number with s, m, h or d.

    >>> duration(1)("90"), duration(1)("1.5h")
    (90.0, 5400.0)
    """

    def seconds(text: str) -> float:
        found = re.fullmatch(r"(\d{1,5}(?:\.\d+)?)([smhd]?)", text)
        if not found or (total := float(found[1]) * SECONDS[found[2]]) < shortest:
            raise click.BadParameter(
                f"give a time of at least {shortest}s, such as 90s, 30m, 6h or 1d"
            )
        return total

    return seconds


def ticker_list(value: str) -> str:
    """A flag's type: symbols with commas between them, or a file that lists symbols."""
    if not (FILE_NAME.search(value) or (not value.isupper() and Path(value).is_file())):
        return value
    from tickertone.tickers.directory import read_symbols

    return ",".join(read_symbols(value))


def setting(flag: str, key: str, **attributes: Any) -> Decorator:
    """A flag that overrides the setting with the dotted name `key`."""

    def remember(ctx: click.Context, param: click.Parameter, value: object) -> None:
        if ctx.get_parameter_source(str(param.name)) is ParameterSource.COMMANDLINE:
            ctx.meta.setdefault("settings", {})[key] = value

    return click.option(flag, expose_value=False, callback=remember, **attributes)


def pass_settings(command: Callable[..., Any]) -> Callable[..., Any]:
    """Call `command` with the merged settings as its first argument."""

    @click.option(
        "--config",
        envvar="TICKERTONE_CONFIG",
        type=click.Path(dir_okay=False, path_type=Path),
        help="Settings file.  [default: ./tickertone.toml]",
    )
    @functools.wraps(command)
    def run(config: Path | None, **arguments: Any) -> Any:
        flags = click.get_current_context().meta.get("settings")
        return command(load_settings(flags, config), **arguments)

    return run


def together(*decorators: Decorator) -> Decorator:
    return lambda command: functools.reduce(lambda f, d: d(f), reversed(decorators), command)


db = setting(
    "--db", "db", metavar="URL|PATH", help="Postgres URL or SQLite file.  [default: tickertone.db]"
)
tickers = setting(
    "--tickers",
    "tickers",
    type=ticker_list,
    metavar="A,B|FILE",
    multiple=True,
    help="Only these tickers, or those in a list or a table.",
)
scorers = setting(
    "--scorer",
    "scorers",
    metavar="NAME",
    multiple=True,
    help="Repeatable.  [default: the database's scorers, or bing]",
)
stored_scorers = click.option(
    "--scorer", "scorers", metavar="NAME", multiple=True, help="Repeatable.  [default: all]"
)
days = together(
    click.option("--since", type=DATE, metavar="DATE", help="The first day to use."),
    click.option("--until", type=DATE, metavar="DATE", help="The first day to leave out."),
)
date_order = setting(
    "--date-order",
    "reading.date_order",
    type=click.Choice(["dmy", "mdy"]),
    help="How to read a date such as 01/02/2024.",
)
log_format = setting(
    "--log-format", "worker.log_format", type=click.Choice(["text", "json"]), help="[default: text]"
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON, for scripts.")
pipeline = together(
    tickers,
    setting(
        "--cashtags-only",
        "cashtags_only",
        is_flag=True,
        help="Do not match company names or bare symbols.",
    ),
    setting(
        "--max-cashtags",
        "max_cashtags",
        type=int,
        help="A social post with more distinct cashtags is stuffed.  [default: 3]",
    ),
    scorers,
)
# Credentials have no flags: `ps` would show them.
kafka = together(
    setting(
        "--brokers",
        "kafka.brokers",
        metavar="HOST:PORT",
        multiple=True,
        help="Kafka's bootstrap servers.  [default: 127.0.0.1:9092]",
    ),
    setting("--topic", "kafka.topic", metavar="NAME", help="[default: tickertone-posts]"),
)
text_field = setting(
    "--text-field",
    "reading.text_field",
    metavar="NAME",
    multiple=True,
    help="The field or column of the text; several are joined.  [default: text]",
)
label_field = click.option(
    "--label-field", metavar="NAME", help="The same for the label.  [default: label]"
)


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
