"""What `correlate` and `forecast` share: their flags, and how their tables are written."""

import textwrap
from typing import TYPE_CHECKING

import click

from tickertone.cli import options
from tickertone.cli.output import plain, print_json

if TYPE_CHECKING:
    import polars as pl

flags = options.together(
    options.db,
    options.tickers,
    options.stored_scorers,
    options.days,
    click.option(
        "--signal",
        type=click.Choice(["mean", "z"]),
        default="mean",
        show_default=True,
        help="The measure of a day's sentiment.",
    ),
    options.as_json,
)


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
