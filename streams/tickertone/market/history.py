"""The stored rows that an analysis works on."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

import polars as pl

from tickertone.errors import TickertoneError
from tickertone.market.inference import SERIES
from tickertone.store.database import Database
from tickertone.store.relations import read_relation
from tickertone.store.signals import read_series, read_tally


@dataclass(frozen=True)
class History:
    """Some of a database's series, from the day `since` up to but not including `until`."""

    db: Database
    series: pl.DataFrame
    since: date | None
    until: date | None

    def days(self) -> pl.DataFrame:
        """Rows of `sentiment_prices` and their `exchange`, with nothing from after the range."""
        tickers = self.series["ticker"].unique().to_list()
        days = read_relation(
            self.db, "sentiment_prices", tickers=tickers, since=self.since, until=self.until
        ).join(self.series, on=SERIES, maintain_order="left")
        if self.until:
            return days.with_columns(next_return=pl.col("day_return").shift(-1).over(SERIES))
        return days

    def tally(self) -> pl.DataFrame:
        """How many posts had each score on each UTC day."""
        with self.db.read() as tx:
            tickers = self.series.select("ticker").unique()
            tally = read_tally(tx, tickers, self.since or date.min, self.until or date.max)
        return tally.join(self.series, on=SERIES, how="semi")

    def prices(self) -> pl.DataFrame:
        """Rows of `prices`, up to the end of the range."""
        tickers = self.series["ticker"].unique().to_list()
        return read_relation(self.db, "prices", tickers=tickers, until=self.until)


def select_history(
    db: Database,
    tickers: Sequence[str],
    scorers: Sequence[str],
    since: date | None,
    until: date | None,
) -> History:
    """No tickers, or no scorers, means all. One that has no sentiment is refused by name."""
    with db.read() as tx:
        series = read_series(tx)
    if series.is_empty():
        raise TickertoneError(f"{db.name} holds no sentiment: replay some posts first")
    for column, wanted in [("scorer", scorers), ("ticker", tickers)]:
        if missing := sorted(set(wanted) - set(series[column])):
            raise TickertoneError(
                f"{db.name} holds no sentiment for the {column} {', '.join(missing)}"
            )
        if wanted:
            series = series.filter(pl.col(column).is_in(wanted))
    return History(db, series, since, until)
