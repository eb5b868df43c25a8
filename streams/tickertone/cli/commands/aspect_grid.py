"""`tickertone aspect-grid`."""

import click

from tickertone.cli import options
from tickertone.cli.commands.aspects import ontology
from tickertone.cli.options import label_field, text_field
from tickertone.cli.output import Faults, print_json, print_table
from tickertone.progress import progress
from tickertone.settings import Settings
from tickertone.settings.aspects import METHODS


@click.command("aspect-grid")
@click.argument("files", nargs=-1, required=True)
@click.option(
    "--method",
    type=click.Choice(METHODS[1:]),
    default="paper",
    show_default=True,
    help="paper-polar compares only positive with negative.",
)
@ontology
@text_field
@label_field
@options.as_json
@options.pass_settings
def aspect_grid(
    settings: Settings, files: tuple[str, ...], method: str, label_field: str | None, as_json: bool
) -> None:
    """Measure the aspect paper's method at 27 weightings and 16 windows.

    FILES are as for `evaluate`. A row with a `target` is judged as one aspect, and any other as a
    document. Precision, recall and F1 are plain means over the labels. It needs NLTK's data.

    \b
    Example:
      tickertone aspect-grid labelled.jsonl --method paper-polar
    """
    from tickertone.aspects.grid import Cell, run_grid
    from tickertone.aspects.ontology import load_labels
    from tickertone.aspects.questions import ask
    from tickertone.aspects.terms import Terms
    from tickertone.scorers.labelled import read_labelled
    from tickertone.store.companies import load_watchlist

    faults, watchlist = Faults(), load_watchlist(settings)
    rows = read_labelled(files, label_field, settings.reading, watchlist, faults.report)
    questions = ask(rows, Terms(load_labels(settings.aspects.ontology)))
    with progress("Analysing", rows.height) as advance:
        cells = list(run_grid(questions, rows["label"], method, advance))
    best = max(cells, key=lambda cell: (cell.accuracy, cell.f1))
    if as_json:
        grid = [cell._asdict() for cell in cells]
        print_json({"rows": rows.height, "method": method, "best": best._asdict(), "grid": grid})
    else:
        print_table(Cell._fields, cells, f"{method}, {rows.height:,} rows")
        click.echo(f"Best: --weights {best.weights} --window {best.window} ({best.accuracy:.3f})")
    faults.finish()
