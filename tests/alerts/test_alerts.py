import json
import logging
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.support.databases import free_port
from tests.support.posts import delete_notice, post, write_dump
from tickertone.alerts.delivery import deliver_due
from tickertone.alerts.rules import raise_alerts
from tickertone.errors import TickertoneError
from tickertone.settings.alerts import Rule

HOUR = datetime(2024, 3, 20, 15, tzinfo=UTC)
NOW = HOUR + timedelta(minutes=30)
RULE = Rule(z=3, scorer="bing")


def spike(hour, authors=8):
    """Twelve calm days, then eight angry posts in one hour."""
    calm = [
        post(n, f"$ACME {['good', 'bad', 'flat'][n % 3]} {n}", hour - timedelta(hours=4 * n))
        for n in range(1, 73)
    ]
    angry = [
        post(
            f"a{n}",
            f"$ACME awful, terrible, weak {n} <!channel>",
            hour,
            author=f"u{n % authors}" if authors else None,
            source="twitter",
        )
        for n in range(8)
    ]
    return calm + angry


@pytest.fixture
def webhook():
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            server.received.append((self.headers["Idempotency-Key"], body))
            self.send_response(server.statuses.pop(0) if server.statuses else 200)
            self.end_headers()

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.received, server.statuses = [], []
        server.url = f"http://127.0.0.1:{server.server_port}/s3cret"
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield server
        server.shutdown()


def test_one_alert_per_bucket_across_workers_and_rules(pipeline, db_url, make_pipeline, webhook):
    pipeline.feed(*spike(HOUR))

    def work(db):
        for _ in range(3):
            raise_alerts(db, [RULE, Rule("volume", volume_z=2, scorer="bing")], NOW)
            deliver_due(db, webhook.url, NOW)

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(work, [make_pipeline(db_url).db for _ in range(3)]))

    [(key, body)] = webhook.received
    alert = body["alert"]
    assert (alert["id"], alert["ticker"], alert["posts"], alert["authors"]) == (key, "ACME", 8, 8)
    assert alert["z"] < -3
    assert [each["score"] for each in alert["drivers"]] == [-3] * 5
    assert "&lt;!channel&gt;" in body["text"]
    assert "<" not in body["text"]


@pytest.mark.parametrize(
    ("rule", "authors", "minutes", "alerts"),
    [
        (RULE, 3, 30, 1),
        (RULE, 2, 30, 0),
        (RULE, 8, 119, 1),
        (RULE, 8, 121, 0),
        (RULE, 8, -1, 0),
        (Rule(z=30, scorer="bing"), 8, 30, 0),
        (Rule(volume_z=2, scorer="bing"), 8, 30, 1),
        (Rule(z=3, volume_z=30, scorer="bing"), 8, 30, 0),
        (Rule(z=3, scorer="bing", tickers=("OTHER",)), 8, 30, 0),
        (Rule(z=3, scorer="bing", resolution="1d"), 8, 500, 1),
    ],
)
def test_what_alerts(pipeline, rule, authors, minutes, alerts):
    pipeline.feed(*spike(HOUR, authors))
    raise_alerts(pipeline.db, [rule], HOUR + timedelta(minutes=minutes))
    assert pipeline.rows("alerts").height == alerts


@pytest.mark.parametrize(("erased", "authors"), [(0, [8]), (5, [3]), (6, [])])
def test_news_with_no_authors_alerts_unless_it_was_erased(pipeline, erased, authors):
    pipeline.feed(*spike(HOUR, authors=None), *(delete_notice(f"a{n}") for n in range(erased)))
    raise_alerts(pipeline.db, [RULE], NOW)
    assert pipeline.rows("alerts")["authors"].to_list() == authors


def test_a_refused_alert_is_sent_again_with_its_key_and_without_erased_posts(pipeline, webhook):
    webhook.statuses = [500]
    pipeline.feed(*spike(HOUR))
    raise_alerts(pipeline.db, [RULE], NOW)
    with pytest.raises(TickertoneError, match="answered 500"):
        deliver_due(pipeline.db, webhook.url, NOW)
    pipeline.feed(*(delete_notice(f"a{n}") for n in range(7)))

    sent = [deliver_due(pipeline.db, webhook.url, NOW + timedelta(hours=n)) for n in (0, 5, 9)]

    assert sent == [False, True, False]
    [(first_key, _), (second_key, body)] = webhook.received
    assert first_key == second_key
    assert [each["post_id"] for each in body["alert"]["drivers"]] == ["a7"]


def test_without_a_webhook_alerts_go_to_the_log(pipeline, caplog):
    pipeline.feed(*spike(HOUR))
    raise_alerts(pipeline.db, [RULE], NOW)
    deliver_due(pipeline.db, None, NOW)
    assert "ACME: z -" in caplog.text
    assert "awful" in caplog.text


def test_replay_alerts_on_fresh_posts_and_not_on_history(
    cli, tmp_path, webhook, monkeypatch, caplog
):
    caplog.set_level(logging.DEBUG)
    monkeypatch.setenv("TICKERTONE_ALERTS_WEBHOOK", webhook.url)
    cli("replay", write_dump(tmp_path / "old.jsonl", spike(HOUR)))
    assert webhook.received == []

    for _ in range(2):
        cli("replay", write_dump(tmp_path / "new.jsonl", spike(datetime.now(UTC))))
    cli("alerts", "test")

    assert [body["text"][:6] for _, body in webhook.received] == ["ACME: ", "A test"]
    assert "s3cret" not in caplog.text


def test_errors_do_not_show_the_webhook(cli, monkeypatch):
    for url in f"http://127.0.0.1:{free_port()}/s3cret", "hooks/s3cret":
        monkeypatch.setenv("TICKERTONE_ALERTS_WEBHOOK", url)
        assert "s3cret" not in cli("alerts", "test", code=1).output


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ("", "needs z, volume_z or both"),
        ("z = 3\nscorer = 'vader'", "needs vader"),
        ("z = 3\nresolution = '5m'", "needs 5m"),
    ],
)
def test_a_rule_that_could_never_fire_is_refused(cli, tmp_path, rule, message):
    (tmp_path / "tickertone.toml").write_text(f"[[alerts.rules]]\n{rule}")
    assert message in cli("replay", write_dump(tmp_path / "in.jsonl", spike(HOUR)), code=1).stderr
