"""`tickertone explain`."""

from datetime import UTC, datetime

import click

from tickertone.cli import options
from tickertone.cli.output import plain, print_json
from tickertone.settings import Settings


@click.command()
@click.argument("text")
@click.option("--author", metavar="HANDLE", help="Who posted it.")
@click.option("--lang", metavar="CODE", help="The language that the post states.")
@options.pipeline
@options.db
@options.as_json
@options.pass_settings
def explain(
    settings: Settings, text: str, author: str | None, lang: str | None, as_json: bool
) -> None:
    """Show a text's tickers and scoring words, or why it would be dropped.

    The companies recorded in the database are used, if there is one. Nothing is stored.

    \b
    Example:
      tickertone explain 'Boeing wins a big order, but delays hurt $AIR'
    """
    from tickertone.cli.databases import open_if_any
    from tickertone.ingest.rules import load_rules
    from tickertone.pipeline.explain import REASONS
    from tickertone.pipeline.explain import explain as follow

    with open_if_any(settings) as db:
        rules = load_rules(settings, db)
    text = text.encode(errors="replace").decode()
    result = follow(text, author, lang, rules, datetime.now(UTC))
    if as_json:
        print_json(result)
        return
    click.echo(f"Tickers: {', '.join(result['tickers'] or result['found']) or 'none'}")
    if reason := result["dropped"]:
        click.echo(f"Dropped as {reason}: {REASONS[reason]}.")
    for each in result["scores"]:
        subject = " ".join(filter(None, [each["ticker"], each["scorer"]]))
        verdict = "failed" if each["score"] is None else f"{each['score']:+.3g} ({each['label']})"
        words = ", ".join("{word} {weight:+.2g}".format_map(word) for word in each["words"])
        click.echo(plain(f"{subject}: {verdict}  {words}".rstrip()))
        if isinstance(each["detail"], dict):
            for name, value in each["detail"].items():
                for item in value if isinstance(value, list) else [value]:
                    click.echo(plain(f"  {name}: {_in_words(item)}"))


def _in_words(value: object) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{key} {_in_words(item)}" for key, item in value.items() if item)
    return " ".join(map(_in_words, value)) if isinstance(value, list) else str(value)
