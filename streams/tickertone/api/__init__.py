"""tickertone from Python. Tables come back as Polars DataFrames.

`db` is a URL, a SQLite file or a `Settings`. Left out, it comes from `TICKERTONE_DB` or
`tickertone.toml`, as it does for the commands. Expected failures raise `TickertoneError`.
"""

from tickertone.api.analysis import correlate, forecast, sentiment_prices, signals
from tickertone.api.data import import_prices, read, replay, score
from tickertone.errors import TickertoneError
from tickertone.market import Correlation, Forecast

__all__ = [
    "Correlation",
    "Forecast",
    "TickertoneError",
    "correlate",
    "forecast",
    "import_prices",
    "read",
    "replay",
    "score",
    "sentiment_prices",
    "signals",
]
