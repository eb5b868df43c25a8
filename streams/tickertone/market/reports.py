"""The two reports. The tables behind a verdict share one 5% chance of a false finding."""

from dataclasses import dataclass

import polars as pl

from tickertone.market.correlation import lead_lag_tables
from tickertone.market.cross_section import cross_section
from tickertone.market.events import SPIKE, event_study
from tickertone.market.inference import ALPHA, SERIES
from tickertone.market.polarity import describe, trend
from tickertone.market.verdicts import correlation_verdicts, forecast_verdicts
from tickertone.market.walk_forward import score_calls, walk_forward


@dataclass(frozen=True)
class Correlation:
    verdicts: pl.DataFrame
    pooled: pl.DataFrame
    by_ticker: pl.DataFrame
    events: pl.DataFrame
    cross_section: pl.DataFrame


@dataclass(frozen=True)
class Forecast:
    verdicts: pl.DataFrame
    polarity: pl.DataFrame
    trend: pl.DataFrame
    pooled: pl.DataFrame
    by_ticker: pl.DataFrame
    calls: pl.DataFrame

    @property
    def latest(self) -> pl.DataFrame:
        """Each ticker's last call."""
        return self.calls.unique(SERIES, keep="last", maintain_order=True)


def correlate(days: pl.DataFrame, *, signal: str = "mean", spike: float = SPIKE) -> Correlation:
    """Everything that `tickertone correlate` reports, from rows of `sentiment_prices`."""
    pooled, by_ticker = lead_lag_tables(days, signal, ALPHA / 4)
    events = event_study(days, spike=spike, alpha=ALPHA / 4)
    tables = pooled, by_ticker, events, cross_section(days, signal=signal, alpha=ALPHA / 4)
    return Correlation(correlation_verdicts(days["scorer"].unique().sort(), *tables), *tables)


def forecast(days: pl.DataFrame, tally: pl.DataFrame, *, signal: str = "mean") -> Forecast:
    """Everything that `tickertone forecast` reports; see `polarity` for the `tally`."""
    calls = walk_forward(days, signal=signal)
    pooled = score_calls(calls, alpha=ALPHA / 2)
    by_ticker = score_calls(calls, by_ticker=True, alpha=ALPHA / 2)
    verdicts = forecast_verdicts(days["scorer"].unique().sort(), pooled, by_ticker)
    return Forecast(verdicts, describe(tally), trend(tally), pooled, by_ticker, calls)
