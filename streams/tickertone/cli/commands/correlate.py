"""`tickertone correlate`: does sentiment lead, accompany or follow returns?"""

from typing import TYPE_CHECKING, Any

import click

from tickertone.cli import analysis, options
from tickertone.cli.analysis import interval
from tickertone.cli.output import print_table, progress
from tickertone.settings import Settings

if TYPE_CHECKING:
    import polars as pl

KEY = """A positive lag means that sentiment came first. * is significant: the intervals
are widened so that unrelated data earns any star in at most 5% of reports.
"""


@click.command()
@analysis.flags
@click.option(
    "--spike",
    type=click.FloatRange(min=0),
    default=2.0,
    show_default=True,
    help="The |z| above which a day counts in the event study.",
)
@options.pass_settings
def correlate(settings: Settings, as_json: bool, **choices: Any) -> None:
    """Test sentiment against returns, before and after.

    Pearson and Spearman correlations from 5 trading days before to 5 after, pooled and for each
    ticker, an event study around spikes in z, and a verdict in plain words.

    \b
    Examples:
      tickertone correlate
      tickertone correlate --tickers BA,T --since 2014-01-01 --json
    """
    from tickertone import api

    with progress("Correlating"):
        report = api.correlate(settings, **choices)
    if as_json:
        analysis.print_frames(vars(report))
        return
    for scorer in report.pooled["scorer"].unique(maintain_order=True):
        _print_tickers(scorer, report.by_ticker.filter(scorer=scorer))
        _print_pooled(scorer, report.pooled.filter(scorer=scorer))
        _print_events(scorer, report.events.filter(scorer=scorer), choices["spike"])
    if report.pooled.height:
        click.echo(KEY)
    for scorer, _, verdict in report.verdicts.iter_rows():
        analysis.print_verdict(scorer, verdict)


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
