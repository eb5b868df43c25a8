"""An open page, while its database changes or fails."""

from contextlib import closing
from datetime import UTC, datetime, timedelta

import psycopg2
from playwright.sync_api import expect

from tests.dashboard.pointing import PHONE
from tests.support.posts import delete_notice, post, tweet
from tickertone.dashboard import server


def test_posts_come_and_go_and_a_lost_server_is_noticed(tmp_path, make_pipeline, watch):
    pipeline, now = make_pipeline(tmp_path / "live.db"), datetime.now(UTC)
    page, soon = watch(pipeline.db.name)
    soon("main", "No sentiment yet")

    pipeline.feed(
        post(1, "$ACME good", now, source="wire"),
        post(2, "$NEAR good", now - timedelta(hours=22), source="wire"),
        post(3, "$PAST good", now - timedelta(hours=25), source="wire"),
    )
    soon("h1", "Last 24 hours")
    soon(".tickers", "NEAR")
    expect(page.locator(".tickers tbody a")).to_have_count(2)
    page.locator(".tickers a", has_text="ACME").click()
    pipeline.feed(tweet(4, "$ACME superb", now.strftime("%a %b %d %H:%M:%S +0000 %Y"), "shy"))
    soon(".posts mark", "superb")

    pipeline.feed(delete_notice(4))
    page.clock.run_for(5000)
    soon(".posts", "This post was deleted")
    expect(page.locator("#posts")).not_to_contain_text("superb")
    expect(page.locator("#posts")).not_to_contain_text("shy")

    page.context.set_offline(True)
    soon(".freshness", "offline")
    expect(page.locator(".badge.live")).to_have_count(0)
    expect(page.locator(".posts li")).to_have_count(2)
    page.context.set_offline(False)
    soon("summary .live", "2 sources live")


def test_a_feed_that_died_days_ago_leads_a_short_list_of_badges(tmp_path, make_pipeline, watch):
    pipeline, friday = make_pipeline(tmp_path / "a.db"), datetime.now(UTC) - timedelta(days=3)
    pipeline.feed(*(post(n, f"$ACME good {n}", friday, source=f"feed{n}") for n in range(30)))
    pipeline.feed(post(30, "$ACME old", source="dump"))
    with pipeline.db.write() as tx:
        tx.execute(
            "UPDATE arrivals SET received_at = :at WHERE source IN ('feed9', 'dump')", at=friday
        )

    page, soon = watch(pipeline.db.name, **PHONE)

    soon("summary", "silent")
    badges = page.locator(".feeds summary .badge")
    expect(badges).to_have_text(["feed9 silent", "29 sources behind", "dump archive"])
    expect(badges.first).to_be_in_viewport(ratio=1)
    badges.first.tap()
    expect(page.locator(".feeds tbody tr")).to_have_count(31)
    expect(page.locator(".feeds tbody tr").first).to_contain_text("3 d ago")


def test_a_database_that_hangs_is_not_called_live(postgres_url, make_pipeline, watch, monkeypatch):
    make_pipeline(postgres_url).feed(post(1, "$ACME good", datetime.now(UTC), source="wire"))
    page, soon = watch(postgres_url)
    soon("summary", "wire live")

    with closing(psycopg2.connect(postgres_url)) as blocker, monkeypatch.context() as patch:
        patch.setattr(server, "HEARTBEAT_SECONDS", 0.05)
        blocker.cursor().execute("LOCK TABLE buckets")
        soon("[role=alert]", "the database is not answering")
        expect(page.locator(".freshness")).to_contain_text("offline since")

    soon("summary", "wire live")


def test_a_sqlite_file_that_is_deleted_and_made_again_is_read_afresh(
    tmp_path, make_pipeline, watch
):
    def build(text):
        pipeline = make_pipeline(path)
        pipeline.feed(post(1, text))
        pipeline.ingest.close()

    path = tmp_path / "a.db"
    build("$OLD good")
    page, soon = watch(path)
    soon(".tickers", "OLD")

    path.unlink()
    soon("[role=alert]", "there is no database")
    assert not path.exists()
    build("$NEW good")

    soon(".tickers", "NEW")
    expect(page.locator("main")).not_to_contain_text("OLD")
