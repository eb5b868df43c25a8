"""`tickertone score`."""

import sys

import click

from tickertone.cli import options
from tickertone.cli.options import text_field
from tickertone.cli.output import Faults
from tickertone.progress import progress
from tickertone.settings import Settings


@click.command()
@click.argument("files", nargs=-1, required=True)
@options.scorers
@text_field
@options.pass_settings
def score(settings: Settings, files: tuple[str, ...]) -> None:
    """Add a score and a label to each row of a file.

    FILES are of any kind that `replay` reads, or - for standard input. A row has a `text`, and
    may have a `target`: the ticker or name that the score should be about. The rows are printed
    as JSON Lines. With several scorers, `scores` holds the result of each.

    \b
    Example:
      echo '{"text": "$AMD soars, $INTC sinks", "target": "AMD"}' | tickertone score - --scorer tone
    """
    from tickertone.scorers.output import score_rows, scored_lines
    from tickertone.store.companies import load_watchlist

    faults = Faults()
    with progress("Scoring") as advance:
        for rows, results in score_rows(files, settings, load_watchlist(settings), faults.report):
            sys.stdout.buffer.write(scored_lines(rows, results))
            sys.stdout.buffer.flush()
            advance(len(rows))
    faults.finish()
