"""Run the generated market through the real pipeline."""

from pathlib import Path

import orjson
import polars as pl

from tickertone.demo import market
from tickertone.errors import TickertoneError
from tickertone.ingest import Ingest, Summary
from tickertone.ingest.rescore import catch_up
from tickertone.replay import replay
from tickertone.settings import Settings
from tickertone.store import open_database
from tickertone.store.catalog import is_demo, mark_demo
from tickertone.store.prices import store_prices
from tickertone.store.relations import read_relation

SEED, DAYS, POSTS_A_DAY = 7, 120, 40
SCORERS = ("bing", "tone")


def run_demo(database: Path, dump: Path) -> Summary:
    """Write the posts to `dump`, and replay them into a new `database` beside their prices."""
    _remove_earlier_demo(database)
    sessions = market.sessions(SEED, DAYS, POSTS_A_DAY)
    with dump.open("wb") as file:
        option = orjson.OPT_APPEND_NEWLINE | orjson.OPT_UTC_Z
        file.writelines(orjson.dumps(post, option=option) for post in market.posts(sessions, SEED))
    with open_database(str(database), write=True) as db, db.write() as tx:
        mark_demo(tx)
    settings = Settings(db=str(database), companies=market.COMPANIES, scorers=SCORERS)
    with Ingest(settings) as ingest:
        summary = replay([dump], ingest).summary
        catch_up(ingest)
        store_prices(ingest.db, market.prices(sessions, SEED))
    return summary


def strongest_moves(database: Path, count: int = 10) -> pl.DataFrame:
    """Return the days with the largest |z|: ticker, day, posts, each scorer's z and the return."""
    with open_database(str(database)) as db:
        days = read_relation(db, "sentiment_prices").drop_nulls(["z", "day_return"])
    return (
        days.pivot("scorer", index=["ticker", "day", "posts", "day_return"], values="z")
        .sort(pl.max_horizontal(pl.col(SCORERS).abs()), descending=True, maintain_order=True)
        .select("ticker", "day", "posts", *SCORERS, "day_return")
        .head(count)
    )


def _remove_earlier_demo(database: Path) -> None:
    if not database.exists():
        return
    with open_database(str(database), write=True, create=False) as db, db.read() as tx:
        if not is_demo(tx):
            raise TickertoneError(f"{database} was not made by the demo: move it, or go elsewhere")
    database.unlink()
