import json
import logging
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import cycle
from types import SimpleNamespace

import polars as pl
import pytest

from tests.support.databases import free_port
from tests.support.posts import delete_notice, post, write_dump
from tickertone.alerts.delivery import deliver_due
from tickertone.alerts.job import raise_alerts
from tickertone.alerts.message import chat_message
from tickertone.errors import TickertoneError
from tickertone.settings.sections import AlertSettings, Rule

HOUR = datetime(2024, 3, 20, 15, tzinfo=UTC)
NOW = HOUR + timedelta(minutes=30)
RULE = Rule(z=3, scorer="bing")
VOLUME = Rule("volume", volume_z=2, scorer="bing")


def spike(hour, authors=8, ticker="ACME"):
    """Twelve calm days, then eight angry posts in one hour."""
    calm = [
        post(n, f"${ticker} {['good', 'bad', 'flat'][n % 3]} {n}", hour - timedelta(hours=4 * n))
        for n in range(1, 73)
    ]
    angry = [
        post(
            f"a{n}",
            f"${ticker} awful, terrible, weak {n} <!channel>",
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
            server.paths.append(self.path)
            status, said, headers = server.replies.pop(0) if server.replies else (200, "ok", {})
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(said.encode())

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.received, server.paths, server.replies = [], [], []
        server.url = f"http://127.0.0.1:{server.server_port}/s3cret"
        server.settings = AlertSettings(server.url)
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def clock(monkeypatch):
    """Holds the time, which waiting for the webhook moves on at once."""
    time = SimpleNamespace(now=NOW)

    def sleep(seconds):
        time.now += timedelta(seconds=seconds + 0.001)

    monkeypatch.setattr("tickertone.alerts.delivery.sleep", sleep)
    return time


def outcomes(db):
    columns = {"delivered": pl.Int64, "expired": pl.Int64, "error": pl.String}
    sql = "SELECT count(delivered_at), count(expired_at), max(error) FROM alerts"
    with db.read() as tx:
        return tx.query(sql, columns).row(0)


def test_one_alert_per_bucket_across_workers_and_rules(pipeline, db_url, make_pipeline, webhook):
    pipeline.feed(*spike(HOUR))

    def work(db):
        for _ in range(3):
            raise_alerts(db, [RULE, VOLUME], NOW)
            deliver_due(db, webhook.settings, NOW)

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
        (VOLUME, 8, 30, 1),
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
    webhook.replies = [(500, "", {})]
    pipeline.feed(*spike(HOUR))
    raise_alerts(pipeline.db, [RULE], NOW)
    with pytest.raises(TickertoneError, match="answered 500"):
        deliver_due(pipeline.db, webhook.settings, NOW)
    pipeline.feed(*(delete_notice(f"a{n}") for n in range(7)))

    sent = [deliver_due(pipeline.db, webhook.settings, NOW + timedelta(hours=n)) for n in (0, 5, 9)]

    assert sent == [False, True, False]
    [(first_key, _), (second_key, body)] = webhook.received
    assert first_key == second_key
    assert [each["post_id"] for each in body["alert"]["drivers"]] == ["a7"]


def test_without_a_webhook_alerts_go_to_the_log(pipeline, caplog):
    pipeline.feed(*spike(HOUR))
    raise_alerts(pipeline.db, [RULE], NOW)
    deliver_due(pipeline.db, AlertSettings(), NOW)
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


@pytest.mark.parametrize(("rule", "directions"), [(RULE, [-1, 1]), (VOLUME, [-1])])
def test_a_bucket_that_turns_alerts_again_but_not_for_its_volume(
    pipeline, webhook, clock, rule, directions
):
    pipeline.feed(*spike(HOUR))
    raise_alerts(pipeline.db, [rule], NOW)
    glad = "$ACME great, superb, strong, excellent"
    pipeline.feed(*(post(f"g{n}", f"{glad} {n}", HOUR, author=f"g{n}") for n in range(60)))
    for later in 1, 2:
        raise_alerts(pipeline.db, [rule], clock.now + timedelta(seconds=later))

    clock.now += timedelta(seconds=2)
    while deliver_due(pipeline.db, webhook.settings, clock.now):
        pass

    alerts = [body["alert"] for _, body in webhook.received]
    assert [alert["direction"] for alert in alerts] == directions
    assert all(alert["drivers"][0]["score"] * alert["direction"] > 0 for alert in alerts)
    assert len({alert["id"] for alert in alerts}) == len(directions)


@pytest.mark.parametrize(
    ("reply", "seconds"),
    [
        ((200, "ok", {}), [0, 1, 2]),
        ((429, "rate_limited", {"Retry-After": "3"}), [0, 3, 4, 5]),
        (
            (200, "", {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset-After": "2.5"}),
            [0, 2.5, 3.5],
        ),
    ],
)
def test_all_writers_together_keep_to_the_webhooks_pace(
    pipeline, db_url, make_pipeline, webhook, clock, reply, seconds, monkeypatch
):
    monkeypatch.setattr("tickertone.alerts.delivery.monotonic", lambda: 0)
    pipeline.feed(*(each for name in ["ACME", "BOLT", "ZORP"] for each in spike(HOUR, 8, name)))
    raise_alerts(pipeline.db, [RULE], NOW)
    webhook.replies, sent = [reply], []

    for db in cycle([pipeline.db, make_pipeline(db_url).db]):
        if not deliver_due(db, webhook.settings, clock.now):
            break
        sent += [(clock.now - NOW).total_seconds()] * (len(webhook.received) - len(sent))

    assert sent == pytest.approx(seconds, abs=0.01)
    assert outcomes(pipeline.db) == (3, 0, None)


def test_a_long_retry_after_holds_back_every_alert(pipeline, webhook):
    pipeline.feed(*spike(HOUR), *spike(HOUR, ticker="BOLT"))
    raise_alerts(pipeline.db, [RULE], NOW)
    webhook.replies = [(429, "", {"Retry-After": "600"})]

    times = [NOW + timedelta(seconds=each) for each in (0, 590, 660)]

    assert [deliver_due(pipeline.db, webhook.settings, at) for at in times] == [True, False, True]
    assert len(webhook.received) == 2


@pytest.mark.parametrize(
    ("said", "reason"),
    [
        ("channel_is_archived", "channel_is_archived"),
        ('{"message": "Unknown Webhook", "code": 10015}', "Unknown Webhook"),
        ("Cannot POST /s3cret\x1b", "Cannot POST /***"),
        ('{"detail": [{"input": "awful"}]}', "Not Found"),
    ],
)
def test_an_alert_keeps_the_reason_for_its_refusal_and_expires(pipeline, webhook, said, reason):
    pipeline.feed(*spike(HOUR))
    raise_alerts(pipeline.db, [RULE], NOW)
    webhook.replies = [(404, said, {})]
    with pytest.raises(TickertoneError) as refusal:
        deliver_due(pipeline.db, webhook.settings, NOW)

    while deliver_due(pipeline.db, webhook.settings, NOW + timedelta(hours=7)):
        pass

    assert str(refusal.value) == f"the alert webhook answered 404: {reason}"
    assert outcomes(pipeline.db) == (0, 1, str(refusal.value))
    assert len(webhook.received) == 1


def test_discord_is_asked_to_confirm_that_it_saved_the_message(cli, webhook, monkeypatch):
    path = "/api/webhooks/123/s3cret?thread_id=4"
    monkeypatch.setenv("TICKERTONE_ALERTS_WEBHOOK", webhook.url.replace("/s3cret", path))
    cli("alerts", "test")
    assert webhook.paths == [f"{path}&wait=true"]
    assert "A test alert" in webhook.received[0][1]["content"]


def test_a_post_cannot_format_notify_or_overflow_a_message():
    message = chat_message(["``` [a](https://a.example) @everyone <@1>", "🚀" * 1500])
    assert message["content"].count("`") == 6
    assert len(message["content"].encode("utf-16-le")) <= 2 * 2000
    assert message["allowed_mentions"] == {"parse": []}
    assert "@everyone" not in message["text"] and "<" not in message["text"]
