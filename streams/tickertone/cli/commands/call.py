"""`tickertone call`."""

from dataclasses import replace
from pathlib import Path
from textwrap import fill, shorten
from typing import Any

import click

from tickertone.calls.labels import SCORES, TERMS, without_pleasantries
from tickertone.cli import call_batch, options
from tickertone.cli.output import note, plain, print_json, print_table
from tickertone.settings import Settings

SHOWN = 5
EXCERPT = 160
WIDTH = 80


@click.command()
@call_batch.transcripts
@click.option("--ticker", help="The company, where neither the text nor the file's name says.")
@click.option(
    "--html",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Also write a page of the graphs and the text.",
)
@options.setting(
    "--db", "db", metavar="URL|PATH", help="Also store the results in the calls relation."
)
@options.as_json
@options.pass_settings
def call(
    settings: Settings,
    files: tuple[str, ...],
    general: str,
    financial: str | None,
    ticker: str | None,
    html: Path | None,
    as_json: bool,
) -> None:
    """Score earnings calls and rank their questions.

    Reads Seeking Alpha, StreetEvents, Motley Fool and JSON transcripts. A file that cannot be
    read is named, the others go on, and the exit code is 1.

    \b
    Example:
      tickertone call 2024-05-02-ACME.txt --html acme.html
    """
    from tickertone.calls.page import render_page
    from tickertone.calls.results import result_of

    batch = call_batch.Batch(settings, general, financial)
    pages, storable = [], []
    for file, analysis in batch.analyse(files):
        if ticker:
            transcript = replace(analysis.transcript, ticker=batch.watchlist.latest(ticker))
            analysis = replace(analysis, transcript=transcript)
        result = result_of(file, analysis, batch.tones)
        (print_json if as_json else _print)(result)
        if html:
            pages.append((file, analysis))
        if settings.db and result["ticker"] and result["day"]:
            storable.append(result)
        elif settings.db:
            lack = "date" if result["ticker"] else "ticker; give --ticker"
            batch.faults.report(f"{file}: not stored: it has no {lack}")
    if storable:
        from tickertone.calls.storage import store_calls
        from tickertone.store import open_database

        with open_database(settings.db, write=True) as db:
            note(f"Calls stored in {db.name}: {store_calls(db, storable)}")
    if html and pages:
        html.write_text(render_page(pages, batch.tones.name), "utf-8")
    batch.faults.finish()


def _print(result: dict[str, Any]) -> None:
    click.secho(plain(result["title"] or result["file"]), bold=True)
    facts = ("ticker", "day", "tones", "questions", "answers")
    print_table(facts, [[result[name] for name in facts]])
    scores = [(label, result[name], meaning) for name, (label, meaning) in SCORES.items()]
    print_table(("score", "value", "meaning"), scores)
    click.echo(f"{fill(TERMS, WIDTH)}\n")
    for side in ("winning", "losing"):
        total, shown = len(result[side]), without_pleasantries(result[side])[:SHOWN]
        more = f" ({len(shown)} shown; --json has all)" if len(shown) < total else ""
        click.secho(f"{side.capitalize()} questions: {total}{more}", bold=True)
        for each in shown:
            speaker = ", ".join(filter(None, (each["speaker"], each["title"])))
            click.echo(plain(f"  degree {each['degree']:+.2f}  {each['id']:<4} {speaker}"))
            click.echo(plain(f"    {shorten(each['text'], EXCERPT, placeholder=' …')}"))
        click.echo()
