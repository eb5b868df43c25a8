"""`tickertone score`."""

import sys

import click

from tickertone.cli import options
from tickertone.cli.faults import Faults
from tickertone.cli.output import progress
from tickertone.cli.scoring_options import text_field
from tickertone.settings import Settings

AT_ONCE, AT_ONCE_IF_COSTLY = 10_000, 128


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
    from tickertone.scorers.output import failures, scored_lines
    from tickertone.scorers.registry import load_scorers
    from tickertone.scorers.rows import as_batch, read_rows
    from tickertone.store.companies import load_watchlist

    scorers, watchlist, faults = load_scorers(settings), load_watchlist(settings), Faults()
    size = AT_ONCE_IF_COSTLY if any(each.costly for each in scorers) else AT_ONCE
    with progress("Scoring") as advance:
        for chunk in read_rows(files, settings.reading, faults.report):
            for start in range(0, len(chunk), size):
                rows = chunk[start : start + size]
                batch = as_batch(rows, watchlist)
                results = {each.name: each.score(batch) for each in scorers}
                sys.stdout.buffer.write(scored_lines(rows, results))
                sys.stdout.buffer.flush()
                for failure in failures(rows, results):
                    faults.report(failure)
                advance(len(rows))
    faults.finish()
