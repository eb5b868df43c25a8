"""The stored rows that an analysis works on."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime

import polars as pl

from tickertone.errors import TickertoneError
from tickertone.market.inference import SERIES
from tickertone.store.database import Database
from tickertone.store.relations import read_relation

NAMES = dict.fromkeys(SERIES, pl.String)
TALLY = """SELECT scorer, ticker, day, score, count(*) FROM mentions
WHERE ticker IN :wanted AND day >= :since AND day < :until AND score IS NOT NULL
GROUP BY scorer, ticker, day, score"""


@dataclass(frozen=True)
class History:
    """Some of a database's series, from the day `since` up to but not including `until`."""

    db: Database
    series: pl.DataFrame
    since: date | None
    until: date | None

    def days(self) -> pl.DataFrame:
        """Rows of `sentiment_prices`, holding nothing that became known after the range."""
        tickers = self.series["ticker"].unique().to_list()
        days = read_relation(
            self.db, "sentiment_prices", tickers=tickers, since=self.since, until=self.until
        ).join(self.series, on=SERIES, how="semi", maintain_order="left")
        if days.is_empty():
            raise TickertoneError("there is no sentiment between those dates")
        if self.until:
            return days.with_columns(next_return=pl.col("day_return").shift(-1).over(SERIES))
        return days

    def tally(self) -> pl.DataFrame:
        """How many posts had each score on each UTC day."""
        with self.db.read() as tx:
            tally = tx.query(
                TALLY,
                {**NAMES, "day": pl.Date, "score": pl.Float64, "posts": pl.Int64},
                wanted=self.series.select("ticker").unique(),
                since=self.since or date.min,
                until=self.until or date.max,
            )
        return tally.join(self.series, on=SERIES, how="semi")

    def signals(self, now: datetime) -> pl.DataFrame:
        """Each finished trading day's sentiment, with the time that it was `known_at`."""
        with self.db.read() as tx:
            closes = tx.query(
                "SELECT exchange, day, closes_at FROM trading_days",
                {"exchange": pl.String, "day": pl.Date, "known_at": pl.Datetime("us", "UTC")},
            )
        return (
            self.days()
            .join(self.series, on=SERIES)
            .join(closes.filter(pl.col("known_at") <= now), on=["exchange", "day"])
            .select("ticker", "scorer", "day", "known_at", "posts", "mean", "z")
            .sort("ticker", "scorer", "day")
        )


def select_history(
    db: Database,
    tickers: Sequence[str],
    scorers: Sequence[str],
    since: date | None,
    until: date | None,
) -> History:
    """No tickers, or no scorers, means all. One that has no sentiment is refused by name."""
    with db.read() as tx:
        sql = "SELECT scorer, ticker, exchange FROM series"
        series = tx.query(sql, {**NAMES, "exchange": pl.String})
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
