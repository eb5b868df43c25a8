"""`tickertone recommend`."""

from collections import Counter
from dataclasses import asdict
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import click

from tickertone.calls.recommendations.classifiers import CLASSIFIERS, FEATURE_SETS
from tickertone.calls.recommendations.grades import CLASSES, rank_of
from tickertone.cli import call_batch, options
from tickertone.cli.output import note, print_json, print_table
from tickertone.errors import TickertoneError
from tickertone.progress import progress
from tickertone.settings import Settings

if TYPE_CHECKING:
    from tickertone.calls.recommendations.evaluation import Row
    from tickertone.calls.recommendations.examples import Example

CLASSIFIER = click.Choice(list(CLASSIFIERS))
MODEL = click.Path(dir_okay=False, path_type=Path)
labelled_calls = options.together(
    call_batch.transcripts,
    click.option(
        "--ratings",
        metavar="PATH",
        multiple=True,
        required=True,
        help="Brokers' ratings: a Yahoo JSON file, a CSV, or a folder of them. Repeatable.",
    ),
    options.date_order,
    click.option(
        "--days",
        type=click.IntRange(1, 366),
        default=30,
        show_default=True,
        help="How long after a call its ratings count.",
    ),
    click.option(
        "--label",
        type=click.Choice(["median", "first"]),
        default="median",
        show_default=True,
        help="Predict the firms' median grade, or the first grade given.",
    ),
)


@click.group()
def recommend() -> None:
    """Predict analysts' recommendations from earnings calls.

    On the calls tried so far it does no better than always naming the commonest class, so run
    `evaluate` on your own before you trust a model.

    \b
    Example:
      tickertone recommend evaluate transcripts/ --ratings ratings/
    """


@recommend.command()
@labelled_calls
@click.option(
    "--classifier", "names", type=CLASSIFIER, multiple=True, help="Repeatable.  [default: all ten]"
)
@options.as_json
@options.pass_settings
def evaluate(settings: Settings, names: tuple[str, ...], as_json: bool, **inputs: Any) -> None:
    """Compare the classifiers with the majority class, on random splits and by time.

    \b
    Example:
      tickertone recommend evaluate transcripts/ --ratings ratings/ --label first
    """
    from tickertone.calls.recommendations import evaluation

    batch, examples = _examples(settings, **inputs)
    classifiers = names or tuple(CLASSIFIERS)
    rows = []
    with progress("Fitting", 1 + len(classifiers) * len(FEATURE_SETS)) as advance:
        for row in evaluation.evaluate(examples, classifiers, inputs["days"]):
            rows.append(row)
            advance(1)
    if as_json:
        for row in rows:
            print_json({**asdict(row), "tones": batch.tones.name, "calls": len(examples)})
    else:
        _print_evaluation(rows)
    batch.faults.finish()


@recommend.command()
@labelled_calls
@click.option("--classifier", type=CLASSIFIER, default="svm", show_default=True)
@click.option(
    "--features", type=click.Choice(FEATURE_SETS), default=FEATURE_SETS[0], show_default=True
)
@click.option("--output", "-o", type=MODEL, required=True, help="Where to save the model.")
@options.pass_settings
def train(
    settings: Settings,
    classifier: str,
    features: Literal["argumentation", "baseline"],
    output: Path,
    **inputs: Any,
) -> None:
    """Save a model of all the calls that ratings follow.

    \b
    Example:
      tickertone recommend train transcripts/ --ratings ratings/ -o model.json
    """
    from tickertone.calls.recommendations.model import Model

    batch, examples = _examples(settings, **inputs)
    Model(classifier, features, batch.tones.name, batch.tones.version, examples).save(output)
    note(f"Saved {output}")
    batch.faults.finish()


@recommend.command()
@call_batch.transcripts
@click.option("--model", "path", type=MODEL, required=True, help="A file from `train`.")
@options.as_json
@options.pass_settings
def predict(
    settings: Settings,
    files: tuple[str, ...],
    general: str,
    financial: str | None,
    path: Path,
    as_json: bool,
) -> None:
    """Predict the recommendation that follows each call.

    \b
    Example:
      tickertone recommend predict 2024-05-02-ACME.txt --model model.json
    """
    from tickertone.calls.recommendations.examples import Features
    from tickertone.calls.recommendations.model import Model

    model = Model.load(path)
    batch = call_batch.Batch(settings, general, financial)
    if (model.tones, model.tones_version) != (batch.tones.name, batch.tones.version):
        raise TickertoneError(
            f"{path} was trained on the tones {model.tones} ({model.tones_version}), not"
            f" {batch.tones.name} ({batch.tones.version}): set --general and --financial to match,"
            " or train again"
        )
    if calls := batch.analyse_all(files):
        predicted = model.predict([Features.of(analysis) for _, analysis in calls])
        columns = ("file", "ticker", "day", "recommendation")
        rows = [
            (file, analysis.transcript.ticker, analysis.transcript.day, grade)
            for (file, analysis), grade in zip(calls, predicted, strict=True)
        ]
        if as_json:
            for row in rows:
                print_json(dict(zip(columns, row, strict=True)))
        else:
            print_table(columns, rows)
    batch.faults.finish()


def _examples(
    settings: Settings,
    files: tuple[str, ...],
    general: str,
    financial: str | None,
    ratings: tuple[str, ...],
    days: int,
    label: str,
) -> tuple[call_batch.Batch, list[Example]]:
    from tickertone.calls.recommendations.examples import label_calls
    from tickertone.calls.recommendations.ratings import read_ratings
    from tickertone.reading import expand

    batch = call_batch.Batch(settings, general, financial)
    given = [
        each._replace(ticker=batch.watchlist.latest(each.ticker))
        for file in expand(ratings)
        for each in read_ratings(file, settings.reading.date_order)
    ]
    if unknown := sorted({each.grade for each in given if rank_of(each.grade) is None} - {""}):
        note(f"Ratings with these unknown grades are left out: {', '.join(unknown[:10])}")
    analyses = [analysis for _, analysis in batch.analyse_all(files)]
    examples = label_calls(analyses, given, days, label)
    counts = sorted(Counter(each.rank for each in examples).items())
    note(
        f"{len(analyses)} transcripts give {len(examples)} distinct calls with ratings"
        f" ({', '.join(f'{count} {CLASSES[rank]}' for rank, count in counts)});"
        f" tones {batch.tones.name}"
    )
    return batch, examples


def _print_evaluation(rows: list[Row]) -> None:
    def line(row: Row, *shares: float | None) -> list[str]:
        percents = ("" if share is None else f"{100 * share:5.1f}" for share in shares)
        return [row.classifier, row.features, *percents]

    print_table(
        ("classifier", "features", "1", "2", "3", "4", "5", "mean", "±"),
        [line(row, *row.folds, row.cv_accuracy, row.cv_interval) for row in rows],
        "Accuracy of each fold, %",
    )
    measures = attrgetter(
        "split_accuracy", "split_f1", "cv_accuracy", "cv_f1", "time_accuracy", "time_f1"
    )
    print_table(
        ("classifier", "features", "80/20", "F1", "5-fold", "F1", "by time", "F1"),
        [line(row, *measures(row)) for row in rows],
        "Accuracy and macro-F1, %",
    )
