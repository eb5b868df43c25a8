"""Two meanings never mix in one series."""

import pytest

from tests.support.posts import post
from tickertone.errors import TickertoneError
from tickertone.scorers.bing import Bing
from tickertone.settings.companies import Company
from tickertone.store import companies


@pytest.mark.parametrize(
    "other", [{"cashtags_only": True}, {"max_cashtags": 5}, {"resolutions": ("5m",)}]
)
def test_other_settings_are_refused_with_the_way_forward(pipeline, db_url, make_pipeline, other):
    way = "tickertone rebuild" if "resolutions" in other else "new database"
    with pytest.raises(TickertoneError, match=f"written with {next(iter(other))} = .*{way}"):
        make_pipeline(db_url, **other)


def test_another_version_of_a_scorer_is_refused(pipeline, db_url, make_pipeline, monkeypatch):
    monkeypatch.setattr(Bing, "version", "other")
    with pytest.raises(TickertoneError, match="version 1 of bing"):
        make_pipeline(db_url)


def test_only_the_user_changes_a_tickers_names(pipeline, db_url, make_pipeline, monkeypatch):
    pipeline.feed(post(1, "$USED before it had a name"))
    upgraded = {t: Company(names=(f"{t} Works",)) for t in ["BA", "USED", "FRESH"]}
    monkeypatch.setattr(companies, "bundled_companies", lambda: upgraded)

    make_pipeline(db_url).feed(post(2, "BA Works, USED Works, FRESH Works"), post(3, "Boeing"))
    make_pipeline(db_url, companies={"used": Company(names=("Usedco",))})
    make_pipeline(db_url).feed(post(4, "Usedco"))

    found = pipeline.rows("mentions").sort("post_id")
    assert found["ticker"].to_list() == ["USED", "BA", "USED"]


def test_a_stored_ticker_cannot_move_exchange(pipeline, db_url, make_pipeline):
    pipeline.feed(post(1, "$ACME"))
    with pytest.raises(TickertoneError, match="XNYS, not XLON"):
        make_pipeline(db_url, companies={"ACME": Company(exchange="XLON")})


@pytest.mark.parametrize("resolution", ["7m", "2d", "hourly", "0m"])
def test_a_resolution_must_divide_a_day(tmp_path, make_pipeline, resolution):
    with pytest.raises(TickertoneError, match="must divide a day"):
        make_pipeline(tmp_path / "test.db", resolutions=(resolution,))


def test_other_resolutions_can_be_kept(db_url, make_pipeline):
    fine = make_pipeline(db_url, resolutions=("5m",))
    fine.feed(post(1, "$A", "2024-03-05T15:07:00Z"))
    ends = fine.rows("sentiment").select("resolution", "bucket_end").rows()
    assert [(size, f"{end:%d %H:%M}") for size, end in ends] == [
        ("1d", "06 00:00"),
        ("5m", "05 15:10"),
    ]
