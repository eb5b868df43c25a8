"""`tickertone forecast`: the trend of polarity, and next-day calls with their track record."""

from typing import TYPE_CHECKING, Any

import click

from tickertone.cli import analysis, options
from tickertone.cli.analysis import interval
from tickertone.cli.output import print_table
from tickertone.progress import progress
from tickertone.settings import Settings

if TYPE_CHECKING:
    import polars as pl


@click.command()
@analysis.rows
@analysis.signal("mean", "z")
@options.as_json
@options.pass_settings
def forecast(settings: Settings, as_json: bool, **choices: Any) -> None:
    """Show polarity's trend, and test next-day calls.

    Each day's call of the next day's direction is made from earlier days alone, and is scored
    beside always-up, the last return and the majority so far.

    \b
    Examples:
      tickertone forecast
      tickertone forecast --tickers BA --until 2014-03-03 --json
    """
    from tickertone import api

    with progress("Forecasting"):
        report = api.forecast(settings, **choices)
    if as_json:
        frames = {name: frame for name, frame in vars(report).items() if name != "calls"}
        analysis.print_frames(frames | {"latest": report.latest})
        return
    for scorer in report.verdicts["scorer"]:
        polarity, trend, by_ticker, latest, pooled = (
            frame.filter(scorer=scorer)
            for frame in (
                report.polarity,
                report.trend,
                report.by_ticker,
                report.latest,
                report.pooled,
            )
        )
        _print_polarity(scorer, polarity, trend)
        if pooled.height:
            _print_tickers(scorer, by_ticker, latest)
            _print_pooled(scorer, pooled)
    click.echo("* is significant at 5%, allowing for the number of tickers and scorers.\n")
    for scorer, _, verdict in report.verdicts.iter_rows():
        analysis.print_verdict(scorer, verdict)


def _print_polarity(scorer: str, polarity: pl.DataFrame, trend: pl.DataFrame) -> None:
    slopes = {row["ticker"]: interval(row, "slope") for row in trend.to_dicts()}
    columns = ["ticker", "posts", "mean", "median", "sd"]
    table = [(*row, slopes.get(row[0], "too few days")) for row in polarity[columns].iter_rows()]
    print_table([*columns, "trend per 30 days"], table, f"{scorer}: polarity of posts")


def _print_tickers(scorer: str, scores: pl.DataFrame, latest: pl.DataFrame) -> None:
    hardest = scores.sort("ticker", "edge").unique("ticker", keep="first", maintain_order=True)
    table = [
        (
            row["ticker"],
            row["calls"],
            f"{row['accuracy']:.1%}",
            row["baseline"],
            interval(row, "edge", "+.0%"),
            f"{'up' if row['sentiment'] else 'down'} from {row['day']}",
        )
        for row in hardest.join(latest, on="ticker", maintain_order="left").to_dicts()
    ]
    if table:
        columns = ["ticker", "calls", "right", "baseline", "edge over it", "last call"]
        print_table(columns, table, f"{scorer}: next-day calls against the best baseline")


def _print_pooled(scorer: str, scores: pl.DataFrame) -> None:
    calls, accuracy = scores.select("calls", "accuracy").row(0)
    table = [("sentiment", f"{accuracy:.1%}", "")] + [
        (row["baseline"], f"{row['baseline_accuracy']:.1%}", interval(row, "edge", "+.1%"))
        for row in scores.to_dicts()
    ]
    print_table(["caller", "right", "sentiment's edge"], table, f"{scorer}: all {calls:,} calls")
