"""`tickertone train`."""

import shlex
from dataclasses import asdict
from pathlib import Path
from typing import Literal

import click

from tickertone.cli import options
from tickertone.cli.commands.evaluate import print_summary
from tickertone.cli.options import label_field, text_field
from tickertone.cli.output import Faults, note, print_json
from tickertone.progress import progress
from tickertone.settings import Settings

FEWEST_TO_TEST = 50


@click.command()
@click.argument("files", nargs=-1, required=True)
@click.option(
    "--output",
    "-o",
    default="model.json",
    show_default=True,
    type=click.Path(dir_okay=False, path_type=Path),
    help="The model's file. Its scorer takes the file's name.",
)
@click.option(
    "--preset",
    type=click.Choice(["finance", "study"]),
    default="finance",
    show_default=True,
    help="finance scores each target; study is the 1,000 commonest words and 1,000 pairs.",
)
@text_field
@label_field
@options.as_json
@options.pass_settings
def train(
    settings: Settings,
    files: tuple[str, ...],
    output: Path,
    preset: Literal["finance", "study"],
    label_field: str | None,
    as_json: bool,
) -> None:
    """Train a scorer on your own labels.

    FILES are as for `evaluate`. A first model is fitted to 80% of the texts and measured on the
    others. The one that is saved is fitted to them all.

    \b
    Example:
      tickertone train labelled.csv -o mine.json
      tickertone replay tweets.jsonl --scorer mine.json
    """
    from tickertone.scorers.evaluation import evaluate_scorer, majority
    from tickertone.scorers.labelled import read_labelled
    from tickertone.scorers.trained.fit import fit, split
    from tickertone.scorers.trained.model import Trained, check_destination, save
    from tickertone.store.companies import load_watchlist

    check_destination(output)
    faults, results = Faults(), []
    with progress("Training"):
        rows = read_labelled(
            files, label_field, settings.reading, load_watchlist(settings), faults.report
        )
        model = fit(rows, preset)
        save(model, output)
        seen, unseen = split(rows)
        if rows["text"].n_unique() >= FEWEST_TO_TEST and seen["label"].n_unique() > 1:
            trial = Trained(output.stem, fit(seen, preset))
            results = [majority(unseen["label"]), evaluate_scorer(trial, unseen, faults.report)]
    if as_json:
        held_out = asdict(results[1]) if results else None
        print_json({"model": str(output), "rows": rows.height, "held_out": held_out})
    elif results:
        print_summary(results, f"{unseen.height:,} held-out rows")
    else:
        note("There are too few rows to hold some out for a test.")
    note(f"Trained on {rows.height:,} rows. Use it with --scorer {shlex.quote(str(output))}")
    faults.finish()
