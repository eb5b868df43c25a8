"""Flags that several commands share. A flag for a setting is read back through `pass_settings`."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from tickertone.settings import load_settings

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]
DATE = click.DateTime(["%Y-%m-%d"])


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
tickers = setting("--tickers", "tickers", metavar="A,B", multiple=True, help="Only these tickers.")
scorers = setting(
    "--scorer", "scorers", metavar="NAME", multiple=True, help="Repeatable.  [default: bing]"
)
timezone = setting(
    "--timezone", "reading.timezone", metavar="ZONE", help="For times with none.  [default: UTC]"
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON, for scripts.")
pipeline = together(
    tickers,
    setting("--cashtags-only", "cashtags_only", is_flag=True, help="Do not match company names."),
    setting(
        "--max-cashtags",
        "max_cashtags",
        type=int,
        help="A social post with more distinct cashtags is stuffed.  [default: 3]",
    ),
    scorers,
)
