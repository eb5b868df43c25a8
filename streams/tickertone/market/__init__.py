"""Does sentiment say anything about prices? The statistics are pure functions of DataFrames."""

from tickertone.market.correlation import lead_lag
from tickertone.market.reports import Correlation, Forecast, correlate, forecast

__all__ = ["Correlation", "Forecast", "correlate", "forecast", "lead_lag"]
