"""`tickertone demo`."""

from pathlib import Path

import click

from tickertone.cli.output import print_table
from tickertone.progress import progress
from tickertone.settings import Settings

DATABASE = Path("tickertone-demo.db")
POSTS = Path("tickertone-demo.jsonl")
REPORT = Path("tickertone-demo.html")

NEXT = f"""Try next:
  tickertone dashboard --db {DATABASE}
  tickertone signals --at open --scorer tone --db {DATABASE}
  tickertone correlate --db {DATABASE}
  tickertone export sentiment --resolution 1d --db {DATABASE}
  tickertone explain "Boeing wins a big order, but delays hurt"
  tickertone replay YOUR_POSTS.jsonl"""


@click.command()
def demo() -> None:
    """Run the whole job on generated posts and prices.

    The companies are fictional, and their news and social posts are scored by bing and tone. It
    needs no server or network, ignores your settings, and writes
    tickertone-demo.db, .jsonl and .html in the current folder.

    \b
    Example:
      tickertone demo
    """
    from tickertone.cli.summaries import print_summary
    from tickertone.dashboard.report import write_report
    from tickertone.demo.market import NAMES
    from tickertone.demo.run import SCORERS, run_demo, strongest_moves

    with progress("Generating and replaying"):
        summary = run_demo(DATABASE, POSTS)
    click.echo("These posts and prices are generated, and the companies are fictional.\n")
    print_summary(summary, as_json=False)
    click.echo()
    print_table(
        [
            "ticker",
            "fictional company",
            "day",
            "posts",
            *(f"{each} z" for each in SCORERS),
            "return",
        ],
        [
            (ticker, NAMES[ticker], *values, f"{change:+.1%}")
            for ticker, *values, change in strongest_moves(DATABASE).iter_rows()
        ],
        title="The strongest moves in sentiment, close to close",
    )
    with progress("Writing the report"):
        write_report(Settings(db=str(DATABASE)), REPORT, top=len(NAMES))
    click.echo(f"Open the report in a browser: {REPORT.resolve().as_uri()}\n")
    click.echo(NEXT)
