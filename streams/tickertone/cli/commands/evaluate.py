"""`tickertone evaluate`."""

from dataclasses import asdict, astuple
from typing import TYPE_CHECKING

import click

from tickertone.cli import options
from tickertone.cli.options import label_field, text_field
from tickertone.cli.output import Faults, print_json, print_table
from tickertone.progress import progress
from tickertone.settings import Settings

if TYPE_CHECKING:
    from tickertone.scorers.evaluation import Evaluation


@click.command()
@click.argument("files", nargs=-1, required=True)
@options.scorers
@text_field
@label_field
@options.as_json
@options.pass_settings
def evaluate(
    settings: Settings, files: tuple[str, ...], label_field: str | None, as_json: bool
) -> None:
    """Compare scorers on labelled rows.

    FILES are as for `score`, with a `label` in each row: positive, neutral or negative.
    Precision, recall and F1 are plain means over the labels. ECE is the expected calibration
    error, for `tone` and trained models.

    \b
    Example:
      tickertone evaluate labelled.csv --scorer bing,vader,tone
    """
    from tickertone.scorers.evaluation import evaluate_scorer, majority
    from tickertone.scorers.labelled import read_labelled
    from tickertone.scorers.registry import load_scorers
    from tickertone.store.companies import load_watchlist

    faults = Faults()
    rows = read_labelled(
        files, label_field, settings.reading, load_watchlist(settings), faults.report
    )
    scorers, results = load_scorers(settings), []
    with progress("Scoring", len(scorers)) as advance:
        for scorer in scorers:
            results.append(evaluate_scorer(scorer, rows, faults.report))
            advance(1)
    baseline = majority(rows["label"])
    if as_json:
        scored = [asdict(each) for each in results]
        print_json({"rows": rows.height, "majority": asdict(baseline), "scorers": scored})
    else:
        print_summary([baseline, *results], f"{rows.height:,} rows")
        for each in results:
            _print_classes(each)
    faults.finish()


def print_summary(results: list[Evaluation], title: str) -> None:
    columns = ["scorer", "accuracy", "precision", "recall", "macro-F1", "ECE", "rows/s"]
    rows = []
    for each in results:
        figures = each.accuracy, each.precision, each.recall, each.f1, each.calibration_error
        rows.append((each.scorer, *figures, each.per_second and round(each.per_second)))
    print_table(columns, rows, title)


def _print_classes(result: Evaluation) -> None:
    said = ["as positive", "as neutral", "as negative"]
    rows = [
        (label, *result.confusion[label].values(), *astuple(each))
        for label, each in result.classes.items()
    ]
    print_table([result.scorer, *said, "precision", "recall", "F1", "rows"], rows)
