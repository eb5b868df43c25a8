"""`tickertone correlate`: does sentiment lead, accompany or follow returns?"""

from operator import itemgetter
from typing import TYPE_CHECKING, Any

import click

from tickertone.cli import analysis, options
from tickertone.cli.analysis import interval
from tickertone.cli.output import print_table
from tickertone.progress import progress
from tickertone.settings import Settings

if TYPE_CHECKING:
    import polars as pl

KEY = """A positive lag means that sentiment came first. * is significant: the intervals
are widened so that unrelated data earns any star in at most 5% of reports."""
FEW_TICKERS = 10


@click.command()
@analysis.rows
@analysis.signal("mean", "z", "net")
@analysis.recipe
@click.option(
    "--spike",
    type=click.FloatRange(min=0),
    default=2.0,
    show_default=True,
    help="The |z| above which a day counts in the event study.",
)
@click.option(
    "--by-ticker", is_flag=True, help=f"Print each ticker's row, even for more than {FEW_TICKERS}."
)
@options.as_json
@options.pass_settings
def correlate(settings: Settings, by_ticker: bool, as_json: bool, **choices: Any) -> None:
    """Test sentiment against returns, before and after.

    A verdict in plain words, Pearson and Spearman correlations from 5 trading days before to 5
    after, each day's ranking of tickers against the next day's returns, and an event study around
    spikes in z. Returns start at the first open or close that is not before the cut-off.

    \b
    Examples:
      tickertone correlate
      tickertone correlate --at open --signal net
      tickertone correlate --tickers BA,T --since 2014-01-01 --json
    """
    from tickertone import api
    from tickertone.market.recipe import correlation_recipe

    with analysis.checking_usage():
        correlation_recipe(
            *itemgetter("signal", "at", "half_life", "channel", "as_stored")(choices)
        )
    with progress("Correlating"):
        report = api.correlate(settings, **choices)
    if as_json:
        analysis.print_frames(vars(report))
        return
    for scorer, _, verdict in report.verdicts.iter_rows():
        analysis.print_verdict(scorer, verdict)
    tickers = report.by_ticker["ticker"].n_unique()
    by_ticker = by_ticker or tickers <= FEW_TICKERS
    for scorer, finding, _ in report.verdicts.iter_rows():
        if finding != "too_little_data":
            _print_pooled(scorer, report.pooled.filter(scorer=scorer))
            _print_cross_section(scorer, report.cross_section.filter(scorer=scorer))
            _print_events(scorer, report.events.filter(scorer=scorer), choices["spike"])
            if by_ticker:
                _print_tickers(scorer, report.by_ticker.filter(scorer=scorer))
    if report.pooled.height or report.cross_section.height:
        click.echo(KEY)
    if not by_ticker:
        click.echo(f"--by-ticker adds a row for each of the {tickers} tickers.")


def _print_cross_section(scorer: str, rows: pl.DataFrame) -> None:
    from tickertone.market.cross_section import MEASURES

    table = []
    for row in rows.to_dicts():
        name, style = MEASURES[row["measure"]]
        table.append((name, row["days"], interval(row, "estimate", style)))
    if table:
        title = f"{scorer}: tickers ranked each day, against the next return"
        print_table(["measure", "days", "daily mean"], table, title)


def _print_tickers(scorer: str, rows: pl.DataFrame) -> None:
    from tickertone.market.verdicts import strongest

    table = []
    for (ticker,), own in rows.partition_by("ticker", as_dict=True).items():
        r = dict(own.filter(method="pearson").select("lag", "r").iter_rows())
        best = strongest(own).row(0, named=True)
        cells = best["lag"], best["method"], interval(best, "r", "+.2f")
        table.append((ticker, own["pairs"].max(), r.get(0), r.get(1), *cells))
    columns = ["ticker", "days", "same day", "next day", "lag", "by", "strongest"]
    print_table(columns, table, f"{scorer}: correlation by ticker")


def _print_pooled(scorer: str, rows: pl.DataFrame) -> None:
    pearson, spearman = (rows.filter(method=each).to_dicts() for each in ("pearson", "spearman"))
    table = [
        (first["lag"], first["pairs"], interval(first, "r"), interval(second, "r"))
        for first, second in zip(pearson, spearman, strict=True)
    ]
    print_table(["lag", "pairs", "Pearson", "Spearman"], table, f"{scorer}: all tickers pooled")


def _print_events(scorer: str, rows: pl.DataFrame, spike: float) -> None:
    table = [
        (
            row["direction"],
            row["spikes"],
            " to ".join(f"{day:+}" if day else "0" for day in sorted({row["first"], row["last"]})),
            interval(row, "abnormal_return", "+.2%"),
        )
        for row in rows.to_dicts()
    ]
    if table:
        columns = ["spike", "count", "days from it", "return beyond the usual"]
        print_table(columns, table, f"{scorer}: around days with |z| > {spike:g}")
    else:
        click.echo(f"{scorer}: too few days with |z| > {spike:g} for an event study.\n")
