"""What the tables amount to: for each scorer a `finding` for scripts and a `verdict` for people."""

from collections.abc import Iterable
from typing import Any

import polars as pl

from tickertone.market.correlation import MIN_PAIRS
from tickertone.market.cross_section import MEASURES
from tickertone.market.walk_forward import MIN_SCORED_DAYS, MIN_TRAINING_DAYS

SCHEMA = {"scorer": pl.String, "finding": pl.String, "verdict": pl.String}
NAMED_TICKERS = 5


def correlation_verdicts(scorers: Iterable[str], *tables: pl.DataFrame) -> pl.DataFrame:
    """The finding is `leads`, `same_day`, `follows`, `no_signal` or `too_little_data`."""
    rows = [(each, *_correlation(*(t.filter(scorer=each) for t in tables))) for each in scorers]
    return pl.DataFrame(rows, SCHEMA, orient="row")


def forecast_verdicts(
    scorers: Iterable[str], pooled: pl.DataFrame, by_ticker: pl.DataFrame
) -> pl.DataFrame:
    """The finding is `beats_baselines`, `no_signal` or `too_little_data`."""
    tables = pooled, by_ticker
    rows = [(each, *_forecast(*(t.filter(scorer=each) for t in tables))) for each in scorers]
    return pl.DataFrame(rows, SCHEMA, orient="row")


def strongest(rows: pl.DataFrame) -> pl.DataFrame:
    """Rows of `lead_lag`, the significant ones first and then by the size of r."""
    return rows.sort("significant", pl.col("r").abs(), descending=True, maintain_order=True)


def _correlation(
    pooled: pl.DataFrame, by_ticker: pl.DataFrame, events: pl.DataFrame, across: pl.DataFrame
) -> tuple[str, str]:
    if pooled.is_empty() and across.is_empty():
        return "too_little_data", (
            f"Too little data: no ticker has {MIN_PAIRS} trading days with both sentiment and a "
            "return that vary."
        )
    lag, found = pl.col("lag"), []
    for finding, lags, claim in [
        ("leads", lag > 0, "Sentiment leads returns"),
        ("same_day", lag == 0, "Sentiment moves with the same day's return"),
        ("follows", lag < 0, "Sentiment follows returns"),
    ]:
        overall = strongest(pooled.filter(lags, "significant"))
        single = strongest(by_ticker.filter(lags, "significant"))
        if overall.height:
            found.append((finding, f"{claim} ({_evidence(overall.row(0, named=True))})."))
        elif single.height:
            best = single.row(0, named=True)
            where = f"for {_names(single)}, though not pooled"
            found.append((finding, f"{claim} {where} ({best['ticker']}: {_evidence(best)})."))
    for row in events.filter(pl.col("first") > 0, "significant").head(1).iter_rows(named=True):
        move = f"{row['abnormal_return']:+.2%} beyond the usual in {_days(row['last'])}"
        found.append(("leads", f"After z spikes {row['direction']}, prices move {move}."))
    for row in across.filter("significant").head(1).iter_rows(named=True):
        found.append(("leads", f"Sentiment ranks the next day's returns ({_measure(row)})."))
    findings, sentences = [each[0] for each in found], [each[1] for each in found]
    if "leads" in findings:
        return "leads", " ".join(sentences)
    opening = sentences or ["No signal: no correlation with returns stands out from chance."]
    return [*findings, "no_signal"][0], " ".join([*opening, _no_lead(pooled, across)])


def _no_lead(pooled: pl.DataFrame, across: pl.DataFrame) -> str:
    """The interval tells "nothing there" from "too few days to see it"."""
    evidence = "; ".join(
        [
            *map(_evidence, pooled.filter(method="pearson", lag=1).to_dicts()),
            *map(_measure, across.filter(measure="rank_ic").to_dicts()),
        ]
    )
    return f"There is no sign that it leads returns{f' ({evidence})' if evidence else ''}."


def _forecast(pooled: pl.DataFrame, by_ticker: pl.DataFrame) -> tuple[str, str]:
    if pooled.is_empty():
        return "too_little_data", (
            f"Too little data: a ticker needs {MIN_TRAINING_DAYS} trading days with sentiment and "
            f"prices to learn from, and {MIN_SCORED_DAYS} more to be scored on."
        )
    best = pooled.sort("edge", "baseline").row(0, named=True)
    record = (
        f"{best['accuracy']:.1%} of {best['calls']:,} calls were right, against "
        f"{best['baseline_accuracy']:.1%} for the best baseline, {best['baseline']}."
    )
    beats_all = (pl.col("low") > 0).all()
    if pooled.select(beats_all).item():
        return "beats_baselines", f"Sentiment beats every baseline by more than chance: {record}"
    winners = by_ticker.filter(beats_all.over("ticker"))
    if winners.height:
        claim = f"Sentiment beats every baseline for {_names(winners)}, though not pooled"
        return "beats_baselines", f"{claim}: {record}"
    return (
        "no_signal",
        f"No signal: sentiment does not beat the baselines by more than chance. {record}",
    )


def _evidence(row: dict[str, Any]) -> str:
    lag = row["lag"]
    when = f"{_days(abs(lag))} {'ahead' if lag > 0 else 'behind'}, " if lag else ""
    method = "r" if row["method"] == "pearson" else "Spearman's r"
    return f"{when}{method} = {row['r']:+.2f}, between {row['low']:+.2f} and {row['high']:+.2f}"


def _measure(row: dict[str, Any]) -> str:
    name, style = MEASURES[row["measure"]]
    estimate, low, high = (format(row[each], style) for each in ("estimate", "low", "high"))
    return f"{name} = {estimate}, between {low} and {high}"


def _days(count: int) -> str:
    return f"{count} trading day{'s' * (count != 1)}"


def _names(rows: pl.DataFrame) -> str:
    tickers = rows["ticker"].unique(maintain_order=True)
    more = len(tickers) - NAMED_TICKERS
    return ", ".join(tickers[:NAMED_TICKERS]) + (f" and {more} more" if more > 0 else "")
