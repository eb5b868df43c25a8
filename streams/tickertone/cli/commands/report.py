"""`tickertone report`."""

from pathlib import Path

import click

from tickertone.cli import options
from tickertone.cli.output import note
from tickertone.progress import progress
from tickertone.settings import Settings


@click.command()
@options.db
@options.tickers
@click.option(
    "--top",
    type=click.IntRange(min=1),
    default=20,
    show_default=True,
    help="The most tickers to include, by z and volume.",
)
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    default="tickertone-report.html",
    show_default=True,
    help="Where to write it; - is stdout.",
)
@options.pass_settings
def report(settings: Settings, top: int, output: Path) -> None:
    """Write the dashboard's views to one HTML file.

    The file needs no server or network. It holds the text and authors of the posts behind each
    ticker's largest spikes.

    \b
    Example:
      tickertone report --tickers BA,T -o watchlist.html
    """
    from tickertone.dashboard.report import write_report

    with progress("Writing the report"):
        included = write_report(settings, output, top)
    if str(output) != "-":
        click.echo(output)
    note(f"It shows {', '.join(included)}.")
