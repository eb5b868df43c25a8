"""Seeded posts and prices for companies that do not exist.

Each company has a daily mood, with a few jolts of news. The mood tilts that day's posts and that
day's return, and says nothing of the next day's: much what real posts show.
"""

import math
from collections.abc import Iterator
from datetime import date, datetime, timedelta
from itertools import count, pairwise
from random import Random
from typing import Any, NamedTuple

import polars as pl

from tickertone.calendars import trading_days
from tickertone.demo.phrases import headline, phrase
from tickertone.settings.companies import Company

FIRST_DAY = date(2025, 1, 2)
NAMES = {
    "ZAIR": "Zephyrine Air",
    "ZBIO": "Quillmere Bio",
    "ZBNK": "Thistledown Bank",
    "ZCAR": "Voltwhistle Motors",
    "ZCHP": "Glimmerchip",
    "ZFOO": "Pickleworth Foods",
    "ZOIL": "Tarnwick Petroleum",
    "ZTEL": "Murmuration Telecom",
}
COMPANIES = {
    ticker: Company(names=(name,), accounts=(f"{ticker.lower()}_official",))
    for ticker, name in NAMES.items()
}
OUTLETS = ["demo_wire", "demo_journal", "demo_gazette"]


class Session(NamedTuple):
    ticker: str
    day: date
    since: datetime
    close: datetime
    mood: float
    posts: int


def sessions(seed: int, days: int, posts_a_day: int) -> list[Session]:
    random = Random(seed)
    calendar = trading_days("XNYS").filter(pl.col("day") >= FIRST_DAY).head(days + 1).rows()
    found = []
    for ticker in NAMES:
        fame = random.uniform(0.5, 1.5) * posts_a_day
        for (_, since), (day, close) in pairwise(calendar):
            news = random.choice([-1, 1]) * random.uniform(1, 2) if random.random() < 0.03 else 0
            posts = fame * random.lognormvariate(0, 0.25) * (1 + 3 * abs(news))
            mood = random.gauss(0, 0.4) + news
            found.append(Session(ticker, day, since, close, mood, round(posts)))
    return found


def prices(market: list[Session], seed: int) -> pl.DataFrame:
    random, last, rows = Random(seed), dict[str, float](), []
    for each in market:
        previous = last.get(each.ticker) or random.uniform(20, 200)
        # A mood is priced by the open, so the morning's posts foretell nothing of the day.
        opening = round(previous * math.exp(random.gauss(each.mood / 50, 0.006)), 2)
        close = last[each.ticker] = round(opening * math.exp(random.gauss(0, 0.009)), 2)
        reach = 1 + random.uniform(0, 0.01)
        high, low = round(max(opening, close) * reach, 2), round(min(opening, close) / reach, 2)
        rows.append((each.ticker, each.day, opening, high, low, close, close, each.posts * 40_000))
    columns = ["ticker", "day", "open", "high", "low", "close", "adj_close", "volume"]
    return pl.DataFrame(rows, columns, orient="row")


def posts(market: list[Session], seed: int) -> Iterator[dict[str, Any]]:
    """Yield social posts and news, day by day, with some that each filter should drop."""
    random, ids = Random(seed), count(1)
    for each in sorted(market, key=lambda session: session.day):
        text = ""
        for _ in range(each.posts):
            # Talk builds through the day, and nights and weekends are quiet.
            before_close = timedelta(hours=random.expovariate(1 / 6)) % (each.close - each.since)
            subject = NAMES[each.ticker] if random.random() < 0.3 else f"${each.ticker}"
            post = {
                "id": str(next(ids)),
                "created_at": (each.close - before_close - timedelta(seconds=1)).replace(
                    microsecond=0
                ),
                "source": "generated-social",
                "author": f"demo_{random.randrange(2000)}",
                "lang": "en",
            }
            kind = random.random()
            if kind < 0.08 and text:
                yield post | {"text": f"RT @demo_0: {text}"}
                continue
            if 0.08 <= kind < 0.2:
                wire = {"source": "generated-news", "author": random.choice(OUTLETS), "news": True}
                yield post | wire | {"text": headline(random, NAMES[each.ticker], each.mood)}
                continue
            text = phrase(random, subject, each.mood)
            if kind > 0.98:
                post |= {"author": COMPANIES[each.ticker].accounts[0]}
            elif kind > 0.96:
                post |= {"lang": "de"}
            elif kind > 0.93:
                text += "".join(f" ${other}" for other in random.sample(list(NAMES), 5))
            yield post | {"text": text}
