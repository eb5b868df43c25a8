"""`tickertone signals`: sentiment at a daily cut-off, for a backtest or a desk."""

from typing import Any

import click

from tickertone.cli import analysis, exporting, options
from tickertone.progress import progress
from tickertone.settings import Settings

RECIPE = ["at", "half_life", "channel", "as_of", "as_stored"]


@click.command()
@analysis.rows
@analysis.recipe
@click.option("--as-of", metavar="TIME", help="Read the database as it stood then, in UTC.")
@exporting.flags
@options.pass_settings
def signals(settings: Settings, form: str | None, output: str, **flags: Any) -> None:
    """Write each ticker's sentiment at a daily cut-off.

    There is a row per ticker, scorer and trading day, made only of posts written before its
    known_at. With --at now there is one row each, over the last 24 hours.

    \b
    Examples:
      tickertone signals --at open-5m -o signals.parquet
      tickertone signals --at now --channel news --tickers BA,T
    """
    from tickertone import api
    from tickertone.market.recipe import make_recipe

    form = exporting.output_format(settings, form, output)
    given = {name: value for name, value in flags.items() if value is not None}
    with analysis.checking_usage():
        recipe = make_recipe(**{name: given[name] for name in RECIPE if name in given})
        recipe.check_days(given.get("since"), given.get("until"))
    with progress("Computing signals"):
        rows = api.signals(settings, **given)
    exporting.write_output([rows], rows.schema, form, output)
