"""Read a saved reply of Yahoo's chart API."""

from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import msgspec
import polars as pl

from tickertone.prices.bars import Bars

Column = list[float | None]


class Meta(msgspec.Struct, rename="camel"):
    symbol: str
    exchange_timezone_name: str
    data_granularity: str = "1d"
    regular_market_time: int | None = None


class Split(msgspec.Struct):
    date: int
    numerator: float
    denominator: float


class Events(msgspec.Struct):
    splits: dict[str, Split] = {}


class Indicators(msgspec.Struct):
    quote: list[dict[str, Column]] = []
    adjclose: list[dict[str, Column]] = []


class Result(msgspec.Struct):
    meta: Meta
    indicators: Indicators
    timestamp: list[int] = []
    events: Events | None = None


class Failure(msgspec.Struct):
    description: str


class Chart(msgspec.Struct):
    result: list[Result] | None = None
    error: Failure | None = None


class Reply(msgspec.Struct):
    chart: Chart


def read_chart(data: bytes) -> list[Bars]:
    """Raises ValueError, naming the cause."""
    try:
        chart = msgspec.json.decode(data, type=Reply).chart
    except msgspec.DecodeError as error:
        if b'"cik_str"' in data:
            raise ValueError("a directory of symbols, with no prices") from None
        raise ValueError(f"not a reply of Yahoo's chart API ({error})") from None
    if chart.error or not chart.result:
        raise ValueError(
            f"Yahoo's reply is an error: {chart.error.description if chart.error else 'no result'}"
        )
    try:
        return [_bars(result) for result in chart.result]
    except (KeyError, ArithmeticError) as error:
        raise ValueError(f"Yahoo's reply has an impossible zone, time or split ({error})") from None


def _bars(result: Result) -> Bars:
    meta, indicators = result.meta, result.indicators
    if not result.timestamp:
        raise ValueError(f"Yahoo's reply has no bars for {meta.symbol}")
    if meta.data_granularity != "1d":
        raise ValueError(f"the bars are {meta.data_granularity}: ask Yahoo for interval=1d")
    zone = ZoneInfo(meta.exchange_timezone_name)
    days = [datetime.fromtimestamp(seconds, zone).date() for seconds in result.timestamp]
    splits = {
        datetime.fromtimestamp(split.date, zone).date(): split.numerator / split.denominator
        for split in (result.events or Events()).splits.values()
    }
    columns = {"split": [splits.get(day) for day in days]}
    for group in indicators.quote[:1] + indicators.adjclose[:1]:
        columns |= {name.replace("adjclose", "adj_close"): values for name, values in group.items()}
    if any(len(values) != len(days) for values in columns.values()):
        raise ValueError("Yahoo's reply has more times than prices, or fewer")
    rows = pl.DataFrame(columns, dict.fromkeys(columns, pl.Float64)).with_columns(
        day=pl.Series(days)
    )
    traded = meta.regular_market_time and datetime.fromtimestamp(meta.regular_market_time, UTC)
    # Yahoo may add the latest quote as a second bar for the last day.
    return Bars(meta.symbol, rows.unique("day", keep="last"), traded or None)
