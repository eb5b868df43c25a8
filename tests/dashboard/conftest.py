"""A small archive with one of everything that the page must show, and a server for it."""

import asyncio
import threading
from datetime import UTC, date, datetime, timedelta
from random import Random

import polars as pl
import pytest
from aiohttp import web

from tests.support.posts import Pipeline, delete_notice, post, tweet
from tickertone.calendars import trading_days
from tickertone.dashboard.server import listen, make_app
from tickertone.dashboard.source import Source
from tickertone.settings import Settings
from tickertone.settings.companies import Company
from tickertone.store import open_database
from tickertone.store.prices import store_prices


class Archive:
    """ACME is busy until 31 March 2014, with a silent week, a spike and a week without prices.

    BOLT has a few posts and no prices, and 600 other tickers have one post each.
    """

    FIRST, LAST = datetime(2014, 1, 1, tzinfo=UTC), datetime(2014, 3, 31, tzinfo=UTC)
    SPIKE = datetime(2014, 3, 12, tzinfo=UTC)
    SILENT = date(2014, 2, 10), date(2014, 2, 16)
    UNPRICED = date(2014, 1, 20), date(2014, 1, 26)
    HOSTILE = (
        "$ACME awful fraud scandal </script><script>alert(1)</script> <!-- <script> "
        '<img src=x onerror="alert(2)"> <b>bold</b>'
    )

    def __init__(self, url):
        self.url = url
        companies = {"ACME": Company(names=("Superb Acme",))}
        pipeline = Pipeline(url, scorers=("bing", "vader"), companies=companies)
        pipeline.feed(*self._routine(), *self._spike(), *self._others())
        pipeline.feed(delete_notice(9001))
        days = (
            trading_days("XNYS")
            .select("day")
            .filter(
                pl.col("day").is_between(self.FIRST.date(), self.LAST.date()),
                ~pl.col("day").is_between(*self.UNPRICED),
            )
        )
        random = Random(2)
        closes = pl.Series([50 + random.randrange(400) / 100 for _ in days["day"]])
        store_prices(
            pipeline.db, days.with_columns(ticker=pl.lit("ACME"), close=closes, adj_close=closes)
        )
        pipeline.ingest.close()

    def _routine(self):
        random = Random(1)
        for number in range(90 * 6):
            at = self.FIRST + timedelta(days=number // 6, hours=12 + number % 6)
            if not self.SILENT[0] <= at.date() <= self.SILENT[1]:
                word = random.choice(["good", "bad", "news", "chart"])
                yield post(number, f"$ACME {word} {number}", at)

    def _spike(self):
        at = self.SPIKE + timedelta(hours=15)
        when = at.strftime("%a %b %d %H:%M:%S +0000 %Y")
        yield post("hostile", self.HOSTILE, at, author="<i>eve</i>")
        yield tweet(9000, "Superb Acme plunges, a terrible loss but good cash", when, "bear")
        yield tweet(9001, "$ACME secret disaster failure", when, "regretful")
        yield post("late", "$ACME timed", self.SPIKE + timedelta(hours=23, minutes=30))
        yield post("dated", "$ACME dated", self.SPIKE.date())
        for number in range(70):
            yield post(f"s{number}", f"$ACME recall hurts {number}", at)

    def _others(self):
        for number in range(3):
            yield post(f"b{number}", "$BOLT great", self.FIRST + timedelta(days=number))
        for number in range(600):
            letters = "".join(chr(65 + number // 26**place % 26) for place in range(3))
            yield post(f"o{number}", f"$ZQ{letters} fine", self.LAST - timedelta(days=number % 20))


@pytest.fixture(scope="session")
def archive(tmp_path_factory):
    return Archive(str(tmp_path_factory.mktemp("dashboard") / "archive.db"))


@pytest.fixture
def archive_on_postgres(postgres_url):
    return Archive(postgres_url)


@pytest.fixture
def source_of():
    """`source_of(url, **settings)`, closed after the test."""
    opened = []

    def make(url, **settings):
        opened.append(open_database(url))
        return Source(opened[-1], Settings(db=url, **settings))

    yield make
    for db in opened:
        db.close()


@pytest.fixture
def serve(source_of):
    """`serve(url)` starts the dashboard in a thread, and returns its address."""
    loop, runners = asyncio.new_event_loop(), []
    thread = threading.Thread(target=loop.run_forever)
    thread.start()

    async def start(app, listener):
        runners.append(runner := web.AppRunner(app))
        await runner.setup()
        await web.SockSite(runner, listener).start()

    def serving(url, *host_names):
        app, listener = make_app(source_of(url), host_names), listen("127.0.0.1", 0)
        asyncio.run_coroutine_threadsafe(start(app, listener), loop).result()
        return f"http://127.0.0.1:{listener.getsockname()[1]}/"

    yield serving
    for work in [*(runner.cleanup() for runner in runners), loop.shutdown_default_executor()]:
        asyncio.run_coroutine_threadsafe(work, loop).result()
    loop.call_soon_threadsafe(loop.stop)
    thread.join()
    loop.close()
