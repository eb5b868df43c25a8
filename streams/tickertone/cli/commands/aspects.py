"""`tickertone aspects`."""

import sys
from typing import TYPE_CHECKING, Any

import click

from tickertone.cli import options
from tickertone.cli.options import text_field
from tickertone.cli.output import Faults, plain, print_json, print_styled, print_table
from tickertone.settings import Settings
from tickertone.settings.aspects import METHODS

if TYPE_CHECKING:
    from tickertone.aspects.results import Answer

COLOURS = {"positive": "green", "neutral": "cyan", "negative": "red"}
COLUMNS = ["company", "aspect", "class", "polarity", "score", "words"]

ontology = options.setting(
    "--ontology",
    "aspects.ontology",
    metavar="FILE",
    multiple=True,
    help="Turtle that adds to the bundled ontology. Repeatable.",
)


@click.command()
@click.argument("source", metavar="FILE|URL")
@options.setting("--method", "aspects.method", type=click.Choice(METHODS), help="[default: tone]")
@options.setting(
    "--weights",
    "aspects.weights",
    metavar="HML",
    help="High, medium or low for each third of the text.  [default: HML]",
)
@options.setting(
    "--window",
    "aspects.window",
    metavar="NAME",
    help="For the paper's methods: before-N, after-N, around-N (2 to 6) or sentence.  "
    "[default: around-3]",
)
@ontology
@text_field
@options.as_json
@options.pass_settings
def aspects(settings: Settings, source: str, as_json: bool) -> None:
    """Show what an article says about each company, market and measure.

    It may be plain text or a web page, in a file, at a URL or on standard input (-). A .jsonl or
    .csv file holds a `text` in each row, and perhaps a `target`, as for `score`.

    \b
    Example:
      echo "Boeing's deliveries rose, but its costs soared." | tickertone aspects -
    """
    import polars as pl

    from tickertone.aspects.documents import read_documents
    from tickertone.aspects.scorer import AspectScorer
    from tickertone.store.companies import load_watchlist

    scorer, watchlist, faults = AspectScorer(settings), load_watchlist(settings), Faults()
    for documents in read_documents(source, settings.reading, faults.report):
        rows = pl.DataFrame(documents, {"text": pl.String, "target": pl.String}, orient="row")
        rows = watchlist.tag_targets(rows.with_columns(pl.col("text").str.replace_all("\0", "")))
        for text, target, answer in zip(
            rows["text"], rows["target"], scorer.analyse(rows), strict=True
        ):
            (print_json if as_json else _print)(_report(text, target, answer))
    faults.finish()


def _report(text: str, target: str | None, answer: Answer) -> dict[str, Any]:
    from tickertone.aspects.scorer import describe
    from tickertone.scorers.base import LABELS

    found = [
        describe(aspect) | {"spans": [each[:2] for each in aspect.occurrences]}
        for aspect in answer.aspects
    ]
    score, label = answer.verdict
    verdict = {"target": target, "polarity": LABELS[label], "score": score}
    return {**verdict, "aspects": found, "text": text}


def _print(report: dict[str, Any]) -> None:
    if sys.stdout.isatty():
        print_styled(highlighted(report))
    if found := sorted(report["aspects"], key=lambda each: each["company"] or "~"):
        print_table(COLUMNS, ([each[name] for name in COLUMNS] for each in found))
    else:
        click.echo("No aspects were found.")
    polarity = click.style(report["polarity"], fg=COLOURS[report["polarity"]], bold=True)
    print_styled(f"{plain(report['target'] or 'Document')}: {polarity} ({report['score']:+.3f})")


def highlighted(report: dict[str, Any]) -> str:
    """The text, with each aspect in the colour of its polarity."""
    text = "\n".join(map(plain, report["text"].split("\n")))
    spans = [(*span, each["polarity"]) for each in report["aspects"] for span in each["spans"]]
    pieces: list[str] = []
    done = 0
    for start, end, polarity in sorted(spans):
        pieces += text[done:start], click.style(text[start:end], fg=COLOURS[polarity], bold=True)
        done = end
    return "".join([*pieces, text[done:]])
