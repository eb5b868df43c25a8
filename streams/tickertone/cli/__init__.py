"""The `tickertone` command. Each module in `commands/` defines the subcommand of its name."""

import difflib
import importlib
import os
import pkgutil
import sys
from typing import Any

import click

from tickertone.cli import commands
from tickertone.cli.output import guarded_terminal
from tickertone.errors import TickertoneError


class Commands(click.Group):
    """Loads a subcommand when it is asked for, and turns expected failures into one line."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [module.name.replace("_", "-") for module in pkgutil.iter_modules(commands.__path__)]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            nearest = difflib.get_close_matches(cmd_name, self.list_commands(ctx), 1)
            hint = f" Did you mean {nearest[0]!r}?" if nearest else ""
            raise click.UsageError(f"No such command {cmd_name!r}.{hint}", ctx)
        name = cmd_name.replace("-", "_")
        command: click.Command = getattr(
            importlib.import_module(f"{commands.__name__}.{name}"), name
        )
        return command

    def main(self, *args: Any, **kwargs: Any) -> Any:
        with guarded_terminal():
            return super().main(*args, **kwargs)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            ctx.exit(0)
        except OSError as error:
            cause = f"{error.filename}: {error.strerror}" if error.filename else str(error)
            raise click.ClickException(cause) from error
        except TickertoneError as error:
            raise click.ClickException(str(error)) from error


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="tickertone")
def main() -> None:
    """Turn tweets and news into per-ticker sentiment.

    \b
    Example:
      tickertone demo
    """
