"""What `signals`, `correlate` and `forecast` share: their flags, and how they print."""

import textwrap
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import click

from tickertone.cli import options
from tickertone.cli.output import plain, print_json
from tickertone.errors import TickertoneError

if TYPE_CHECKING:
    import polars as pl

rows = options.together(options.db, options.tickers, options.stored_scorers, options.days)
recipe = options.together(
    click.option(
        "--at",
        default="close",
        show_default=True,
        metavar="WHEN",
        help="The cut-off: open, close, an offset such as open-5m, or a time such as 15:45.",
    ),
    click.option("--half-life", metavar="TIME", help="Of a post's weight in net.  [default: 16h]"),
    click.option("--channel", type=click.Choice(["social", "news"]), help="[default: both]"),
    click.option(
        "--as-stored", is_flag=True, help="Use only what had been stored by each cut-off."
    ),
)


def signal(*columns: str) -> options.Decorator:
    return click.option(
        "--signal",
        type=click.Choice(columns),
        default="mean",
        show_default=True,
        help="The measure of a day's sentiment.",
    )


@contextmanager
def checking_usage() -> Iterator[None]:
    """Report the library's refusal of a choice as a mistake in the flags."""
    try:
        yield
    except TickertoneError as error:
        raise click.UsageError(str(error)) from error


def print_frames(frames: dict[str, pl.DataFrame]) -> None:
    print_json({name: frame.to_dicts() for name, frame in frames.items()})


def print_verdict(scorer: str, verdict: str) -> None:
    click.echo(textwrap.fill(plain(f"Verdict for {scorer}. {verdict}"), 80) + "\n")


def interval(row: dict[str, float], name: str, style: str = "+.3f") -> str:
    """An estimate with its interval, and a star when that leaves out zero.

    >>> interval({"r": 0.1, "low": 0.02, "high": 0.18, "significant": True}, "r")
    '+0.100 [+0.020, +0.180] *'
    """
    bounds = f"[{row['low']:{style}}, {row['high']:{style}}]"
    return f"{row[name]:{style}} {bounds}{' *' if row['significant'] else ''}"
