"""A small archive with one of everything that the page must show, and a server for it."""

import asyncio
import sqlite3
import threading
from contextlib import closing
from datetime import UTC, date, datetime, timedelta
from html import escape
from random import Random

import polars as pl
import pytest
from aiohttp import web

from tests.support.posts import Pipeline, delete_notice, post, tweet
from tickertone.calendars import trading_days
from tickertone.dashboard.server import listen, make_app
from tickertone.dashboard.source import Source
from tickertone.settings import Settings
from tickertone.settings.companies import Company, FormerSymbol
from tickertone.store import open_database
from tickertone.store.prices import store_prices

NEWS = {"source": "wire", "channel": "news"}


class Archive:
    """A year to 31 March 2014, shaped like real data, in which nothing arrived for a week.

    ACME has posts nearly every day, some news, a spike, a split and a week without prices.
    BOLT has a few posts and no prices. DATED has only news with no time of day. 150 other tickers
    have one post each, and DUO is the only one that `bing` and `vader` disagree on.
    """

    FIRST, LAST = datetime(2013, 4, 1, tzinfo=UTC), datetime(2014, 3, 31, tzinfo=UTC)
    SPIKE = datetime(2014, 3, 12, tzinfo=UTC)
    OUTAGE = date(2014, 2, 10), date(2014, 2, 16)
    UNPRICED = date(2014, 1, 20), date(2014, 1, 26)
    SPLIT = date(2014, 3, 3)
    HOSTILE = (
        "$ACME awful fraud scandal </script><script>alert(1)</script> <!-- <script> "
        '<img src=x onerror="alert(2)"> <b>bold</b>'
    )
    ARTICLE = f"$ACME recalls its widgets. {'The report goes on. ' * 150}Dismal ending."

    def __init__(self, url):
        self.url = url
        former = (FormerSymbol("WDGT", date(2010, 1, 1)),)
        companies = {"ACME": Company(names=("Superb Acme",), former=former)}
        pipeline = Pipeline(url, scorers=("bing", "vader"), companies=companies)
        pipeline.feed(*self._routine(), *self._spike(), *self._others())
        pipeline.feed(delete_notice(9001))
        store_prices(pipeline.db, self._prices())
        pipeline.ingest.close()

    def _routine(self):
        random = Random(1)
        for number in range(365):
            day = self.FIRST + timedelta(days=number)
            if self.OUTAGE[0] <= day.date() <= self.OUTAGE[1] or number % 23 == 11:
                continue
            for hour in random.sample(range(9, 21), random.choice([1, 2, 4, 6])):
                text = f"$ACME {random.choice(['good', 'bad', 'news', 'chart'])} {number}:{hour}"
                at = day + timedelta(hours=hour)
                yield post(f"{number}:{hour}", text, at, source="chat", author=f"fan{hour % 3}")
            if number % 2:
                text = f"$ACME {random.choice(['wins', 'loses', 'reports'])} {number}"
                yield post(f"n{number}", text, day + timedelta(hours=8), **NEWS)

    def _spike(self):
        at = self.SPIKE + timedelta(hours=15)
        when = at.strftime("%a %b %d %H:%M:%S +0000 %Y")
        yield post("hostile", escape(self.HOSTILE), at, author="<i>eve</i>")
        yield tweet(9000, "Superb Acme plunges, a terrible loss but good cash", when, "bear")
        yield tweet(9001, "$ACME secret disaster failure", when, "regretful")
        yield post("late", "$ACME timed", self.SPIKE + timedelta(hours=23, minutes=30))
        yield post("dated", "$ACME dated", self.SPIKE.date())
        yield post("article", self.ARTICLE, at + timedelta(hours=1), **NEWS)
        for number in range(70):
            yield post(f"s{number}", f"$ACME recall hurts {number}", at, author=f"a{number % 7}")

    def _others(self):
        for number in range(3):
            yield post(f"b{number}", "$BOLT great", datetime(2014, 1, 1 + number, tzinfo=UTC))
        yield post("d", "$DATED wins", date(2014, 1, 26), **NEWS)
        for number in range(20):
            yield post(f"u{number}", f"$DUO :) lol haha {number}", self.LAST + timedelta(hours=9))
        for number in range(150):
            letters = "".join(chr(65 + number // 26**digit % 26) for digit in range(2))
            yield post(f"o{number}", f"$ZQ{letters} fine", self.LAST - timedelta(days=number % 2))

    def _prices(self):
        day, random = pl.col("day"), Random(2)
        days = trading_days("XNYS").filter(
            day.is_between(self.FIRST.date(), self.LAST.date()), ~day.is_between(*self.UNPRICED)
        )
        adjusted = pl.Series([50 + random.randrange(400) / 100 for _ in days["day"]])
        quoted = pl.when(day < self.SPLIT).then(7).otherwise(1) * adjusted
        return days.select(day, ticker=pl.lit("ACME"), close=quoted, adj_close=adjusted)

    def sql(self, statement):
        with closing(sqlite3.connect(self.url)) as connection:
            return connection.execute(statement).fetchall()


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

    def serving(url, *host_names, token=None):
        app, listener = make_app(source_of(url), host_names, token), listen("127.0.0.1", 0)
        asyncio.run_coroutine_threadsafe(start(app, listener), loop).result()
        return f"http://127.0.0.1:{listener.getsockname()[1]}/"

    yield serving
    for work in [*(runner.cleanup() for runner in runners), loop.shutdown_default_executor()]:
        asyncio.run_coroutine_threadsafe(work, loop).result()
    loop.call_soon_threadsafe(loop.stop)
    thread.join()
    loop.close()


@pytest.fixture
def address(archive, serve):
    return serve(archive.url)


@pytest.fixture
def watch(serve, open_page):
    """`page, soon = watch(url)`. `soon(selector, text)` runs the page's clock until that shows."""

    def open_live(url, fragment="", **options):
        page = open_page("about:blank", **options)
        page.clock.install()
        page.goto(serve(str(url)) + fragment)

        def soon(selector, text):
            for _ in range(600):
                if page.locator(selector, has_text=text).count():
                    return
                page.clock.run_for(2500)
                page.wait_for_timeout(50)
            pytest.fail(f"{text!r} never appeared in {page.locator('body').inner_text()}")

        return page, soon

    return open_live
