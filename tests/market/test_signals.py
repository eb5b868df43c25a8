"""Signals are what their definitions say, at any cut-off, and never look ahead."""

import json
from datetime import UTC, date, datetime, time, timedelta
from statistics import fmean
from zoneinfo import ZoneInfo

import polars as pl
import pytest

from tests.pipeline import reference
from tests.support.posts import Pipeline, post, random_posts
from tickertone import api
from tickertone.market.coverage import outages
from tickertone.market.windows import window_values

POSTS = random_posts(seed=3, count=1500)
NEW_YORK = ZoneInfo("America/New_York")
THANKSGIVING, HALF_DAY = date(2024, 11, 28), date(2024, 11, 29)
HOUR, DAY = timedelta(hours=1), timedelta(days=1)


def utc(text):
    return datetime.fromisoformat(text).replace(tzinfo=UTC)


def url(pipeline):
    return pipeline.db.engine.url.render_as_string(hide_password=False)


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    path = str(tmp_path_factory.mktemp("signals") / "archive.db")
    pipeline = Pipeline(path)
    pipeline.feed(*POSTS)
    pipeline.ingest.close()
    return path


@pytest.fixture
def sqlite(make_pipeline, tmp_path):
    return make_pipeline(tmp_path / "tickertone.db")


def plain_signals(mentions, cutoffs, half_life):
    """{cut-off: (posts, mean, z, volume_z, net, buzz)} from (time, score) pairs."""
    clipped = [(at, max(-3, min(3, score))) for at, score in mentions]
    windows = [
        [score for at, score in clipped if start <= at < end]
        for start, end in zip([utc("2000-01-01"), *cutoffs], cutoffs, strict=False)
    ]
    rows = {}
    for index, (cutoff, scores) in enumerate(zip(cutoffs, windows, strict=True)):
        ages = [((cutoff - at) / half_life, score) for at, score in clipped]
        weights = [(2**-age, score) for age, score in ages if 0 < age < 10]
        values = None, None, None
        if scores:
            earlier = windows[:index][-40:]
            while earlier and not earlier[0]:
                del earlier[0]
            z = reference.z_scores(scores, [each for each in earlier[-20:] if each])[1]
            values = fmean(scores), z, reference.volume_z(len(scores), [*map(len, earlier[-20:])])
        decayed = sum(w * score for w, score in weights), sum(w for w, _ in weights)
        rows[cutoff] = len(scores), *values, *decayed
    return rows


@pytest.mark.parametrize(
    ("at", "regular", "half_day"),
    [
        ("close", time(16), time(13)),
        ("open", time(9, 30), time(9, 30)),
        ("close-15m", time(15, 45), time(12, 45)),
        ("open+1.5h", time(11), time(11)),
        ("15:45", time(15, 45), time(15, 45)),
    ],
)
def test_rows_agree_with_the_plain_definitions(archive, at, regular, half_day):
    days = [date(2024, 11, 1) + n * DAY for n in range(46)]
    cutoffs = [
        datetime.combine(day, half_day if day == HALF_DAY else regular, NEW_YORK).astimezone(UTC)
        for day in days
        if day.weekday() < 5 and day != THANKSGIVING
    ]
    found = api.signals(archive, at=at, half_life="5h")

    for ticker in "AAA", "DDD":
        own = [
            (time, score) for name, time, _, score in reference.mentions(POSTS) if name == ticker
        ]
        expected = plain_signals(own, cutoffs, 5 * HOUR)
        rows = found.filter(ticker=ticker).drop("ticker", "scorer", "day", "authors", "covered")
        assert rows["known_at"].to_list() == [each for each in cutoffs if each > min(own)[0]]
        for known_at, *values in rows.rows():
            assert tuple(values) == pytest.approx(expected[known_at], abs=1e-8), known_at


def test_the_close_gives_the_stored_days_bit_for_bit_on_both_databases(pipeline, archive):
    pipeline.feed(*reversed(POSTS))
    columns = "ticker", "day", "posts", "mean", "z"
    signals = api.signals(url(pipeline))

    assert signals.equals(api.signals(archive))
    stored = api.sentiment_prices(archive).select(columns)
    assert signals.select(columns).filter(pl.col("posts") > 0).equals(stored.drop_nulls())


@pytest.mark.parametrize("at", ["close", "open-5m", "15:45"])
def test_no_row_changes_when_later_posts_are_added(sqlite, archive, at):
    everything = api.signals(archive, at=at)
    cut = everything.filter(day=date(2024, 12, 3))["known_at"][0]
    times = (each["created_at"] for each in POSTS)
    written = (utc(text if "T" in text else f"{text}T23:59:59") for text in times)
    sqlite.feed(*(each for each, time in zip(POSTS, written, strict=True) if time < cut))

    assert api.signals(url(sqlite), at=at).equals(everything.filter(pl.col("known_at") <= cut))


@pytest.mark.parametrize("half_life", ["1h", "3d"])
def test_narrowing_and_batching_change_no_row(archive, half_life, monkeypatch):
    everything = api.signals(archive, half_life=half_life)
    monkeypatch.setattr("tickertone.market.signals.MENTIONS_AT_ONCE", 1)

    part = api.signals(
        archive, half_life=half_life, tickers="BBB,DDD", since="2024-12-10", until="2024-12-13"
    )

    days = pl.col("day").is_between(date(2024, 12, 10), date(2024, 12, 12))
    assert part.equals(everything.filter(days, pl.col("ticker").is_in(["BBB", "DDD"])))


def test_a_ticker_that_fell_silent_long_ago_keeps_its_rows(pipeline):
    pipeline.feed(post(1, "$OLD good", "2020-01-02T15:00:00Z"), post(2, "$NEW bad"))

    rows = api.signals(url(pipeline), since="2024-03-04")

    assert rows["ticker", "posts", "authors", "mean", "net", "covered"].rows()[1:] == [
        ("OLD", 0, 0, None, 0, False),
        ("OLD", 0, 0, None, 0, True),
    ]


def test_channels_and_authors(pipeline):
    pipeline.feed(
        post(1, "$AAA good", author="ann"),
        post(2, "$AAA great", author="ann"),
        post(3, "$AAA fine", author="ann", source="elsewhere"),
        post(4, "$AAA bad", source="wire", news=True),
        post(5, "$AAA awful", source="wire", news=True),
    )

    found = {
        channel: api.signals(url(pipeline), channel=channel)["posts", "authors", "mean"].rows()
        for channel in (None, "social", "news")
    }

    assert found == {None: [(5, 4, 0.2)], "social": [(3, 2, 1)], "news": [(2, 2, -1)]}


def test_authors_that_are_read_ahead_are_those_that_are_looked_up(pipeline, monkeypatch):
    names = ["ann", 'b"o,b', "zoë", None]
    pipeline.feed(*(each | {"author": names[n % 4]} for n, each in enumerate(POSTS[:400])))
    looked_up = api.signals(url(pipeline))
    monkeypatch.setattr("tickertone.store.authors.PAGE_ROWS", 90)
    monkeypatch.setattr("tickertone.store.authors.BY_ID", "not to be run")

    assert (looked_up["authors"] < looked_up["posts"]).any()
    assert api.signals(url(pipeline)).equals(looked_up)


def test_now_is_the_last_24_hours_and_a_live_database_runs_to_today(pipeline):
    now = datetime.now(UTC)
    ages = {"good": 16 * HOUR, "bad": 32 * HOUR, "awful": -HOUR / 2}
    pipeline.feed(
        *(post(word, f"$AAA {word}", now - age) for word, age in ages.items()),
        post(0, "$BTC.X good", now - 9 * DAY),
    )

    row = api.signals(url(pipeline), at="now", tickers="AAA")["posts", "mean", "net", "buzz"]

    assert row.rows() == [pytest.approx((1, 1, 0.25, 0.75), rel=1e-3)]
    assert api.signals(url(pipeline), tickers="BTC.X")["day"].to_list() == [
        now.date() - n * DAY for n in range(9, 0, -1)
    ]


def test_as_of_gives_the_rows_of_that_moment(pipeline):
    pipeline.feed(*POSTS[:300])
    then, moment = api.signals(url(pipeline)), datetime.now(UTC)
    pipeline.feed(*POSTS[300:900])  # Some are earlier copies, which replace stored ones.

    assert not api.signals(url(pipeline)).equals(then)
    assert api.signals(url(pipeline), as_of=moment).equals(then)
    assert api.signals(url(pipeline), as_of="2024-12-31").is_empty()


def test_a_desk_never_saw_what_was_replayed_later(pipeline):
    pipeline.feed(*POSTS[:100], post(0, "$AAA good", datetime.now(UTC) - HOUR))

    past = api.signals(url(pipeline), as_stored=True, until="2025-01-01")

    assert past["posts", "buzz", "covered"].unique().rows() == [(0, 0, False)]
    assert api.signals(url(pipeline), as_stored=True, at="now")["posts"].sum() == 1


def test_as_stored_each_row_and_its_baseline_are_what_was_visible_at_its_cut_off():
    cutoffs = pl.Series([utc("2024-11-01T20:00") + n * DAY for n in range(46)])
    delays = [0 * HOUR, 0 * HOUR, 5 * HOUR, 3 * DAY, 30 * DAY]
    mentions = pl.DataFrame(
        {
            "series": ticker,
            "posted_at": at,
            "author": str(n % 7),
            "score": float(score),
            "stored_at": at + delays[n % 5],
            "replaced_at": at + delays[n % 5] + (n % 4) * DAY if n % 3 == 0 else None,
        }
        for n, (ticker, at, _, score) in enumerate(reference.mentions(POSTS))
    )
    scorers = mentions.select("series", scorer=pl.lit("bing")).unique()
    found = window_values(mentions, scorers, cutoffs, 16 * HOUR, baseline_days=5)

    for cutoff in cutoffs[::4]:
        visible = mentions.filter(
            pl.col("stored_at") <= cutoff, (pl.col("replaced_at") > cutoff).fill_null(True)
        )
        then = window_values(
            visible.drop("stored_at", "replaced_at"), scorers, cutoffs, 16 * HOUR, 5
        )
        ours, theirs = (
            each.filter(known_at=cutoff).sort("series").drop("series", "known_at").rows()
            for each in (found, then)
        )
        assert ours
        assert ours == [pytest.approx(row, abs=1e-12) for row in theirs]


def test_an_outage_is_not_silence(pipeline):
    hours = [utc("2024-03-01") + n * HOUR for n in range(24 * 28)]
    down = [(utc("2024-03-12T12:00"), utc("2024-03-14T00:00"))]
    down += [(utc("2024-03-25T10:00"), utc("2024-03-25T13:00"))]  # Too short to matter.
    hours = [hour for hour in hours if not any(start <= hour < end for start, end in down)]
    pipeline.feed(
        post("only", "$AAA good", hours[0]),
        *(post(n, "No ticker is in this", hour) for n, hour in enumerate(hours)),
    )

    rows = api.signals(url(pipeline), until="2024-03-29")

    assert rows.filter(~pl.col("covered"))["day"].to_list() == [date(2024, 3, n) for n in (12, 13)]
    assert outages(pl.Series(hours), hours[-1] + DAY).rows() == [
        down[0],
        (hours[-1] + HOUR, hours[-1] + DAY),
    ]


def test_a_thin_feeds_nights_and_weekends_are_not_outages(sqlite):
    days = [utc("2024-03-04T15:00") + n * DAY for n in range(19)]
    hours = [day + n * HOUR for day in days if day.weekday() < 5 for n in range(4)]
    sqlite.feed(*(post(n, f"$AAA {n}", hour) for n, hour in enumerate(hours)))

    assert api.signals(url(sqlite))["covered"].to_list() == [True] * 15
    assert outages(pl.Series(hours), hours[-1]).is_empty()


def test_pruned_days_keep_what_the_close_stored(cli, sqlite, archive):
    sqlite.feed(*POSTS)
    cli("prune", "--before", "2024-11-20")
    kept = "ticker", "day", "known_at", "posts", "mean", "z"

    assert api.signals().select(kept).equals(api.signals(archive).select(kept))
    assert api.signals(at="open")["day"].min() == date(2024, 11, 21)


def test_a_clock_time_that_daylight_saving_skips(sqlite):
    sqlite.feed(post(1, "good", "2026-03-26T12:00:00Z", tickers=["TEVA.TA"]))

    rows = api.signals(url(sqlite), at="02:30", until="2026-03-28")

    assert rows["known_at"].to_list() == [utc("2026-03-27T00:30")]  # 03:30 in Israel.


def test_the_command_writes_what_the_library_returns(cli, archive):
    flags = "--db", archive, "--at", "open", "--half-life", "2h", "--tickers", "AAA"
    cli("signals", *flags, "-o", "signals.parquet")
    first = json.loads(cli("signals", *flags, "--format", "jsonl").stdout.splitlines()[0])

    expected = api.signals(archive, at="open", half_life=2 * HOUR, tickers="AAA", scorer="bing")
    assert pl.read_parquet("signals.parquet").equals(expected)
    assert first["known_at"] == "2024-11-01T13:30:00Z"
    assert cli("signals", *flags).stdout.startswith(
        "ticker,scorer,day,known_at,posts,authors,mean,z,volume_z,net,buzz,covered\n"
    )


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--at noon", "not a cut-off"),
        ("--at 24:00", "not a cut-off"),
        ("--at close+2d", "less than 24 hours"),
        ("--half-life 16", "such as 90m or 16h"),
        ("--half-life 0h", "from 1s to 90d"),
        ("--as-of yesterday", "not a time"),
        ("--as-of 2024-01-01 --as-stored", "exclude each other"),
        ("--at now --since 2024-01-01", "takes no since"),
        ("-o tickertone.db --format csv", "the database itself"),
    ],
)
def test_bad_flags_are_usage_errors(cli, flags, message):
    assert message in cli("signals", *flags.split(), code=2).stderr
