"""The `tickertone` command. Each module in `commands/` defines the subcommand of its name."""

import difflib
import gc
import importlib
import os
import sys
from typing import Any

import click

from tickertone.cli import commands
from tickertone.cli.output import guarded_terminal
from tickertone.errors import TickertoneError

BY_TASK = {
    "Turn posts into sentiment": "demo replay export signals status explain",
    "Stream": "worker publish listen alerts dead-letters",
    "Look and analyse": "dashboard report prices correlate forecast",
    "Companies and scorers": "tickers score evaluate train",
    "Look after a database": "rescore rebuild forget prune migrate grant",
    "Methods from the papers": "aspects aspect-grid call recommend",
}


class Commands(click.Group):
    """Loads a subcommand when it is asked for, and turns expected failures into one line."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return " ".join(BY_TASK.values()).split()

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, self.list_commands(ctx)))
        for task, names in BY_TASK.items():
            listed = {name: self.get_command(ctx, name) for name in names.split()}
            with formatter.section(task):
                formatter.write_dl(
                    [(name.ljust(width), c.get_short_help_str(200)) for name, c in listed.items()]
                )

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command:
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
        gc.set_threshold(50_000)  # Imports and batches make many objects, and few cycles.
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
