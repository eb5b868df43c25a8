import json
import time
from functools import partial
from pathlib import Path

import pytest

from tests.feeds.helpers import drive, query, stored
from tests.feeds.servers import CUT, HANG, STREAM, TOKEN, Reply, as_json, x_line
from tickertone.feeds.x import Backoff, x_stream
from tickertone.feeds.x_api import Api, Interrupted
from tickertone.settings import load_settings

LISTEN = ["listen", "x", "--db", "live.db", "--tickers", "ACME"]
RULE = "($ACME) lang:en -is:retweet"


def stream(waits, cap=100, saved=None):
    source = partial(x_stream, Api(load_settings().feeds), {"tickertone:ACME": RULE}, cap)
    records, _, pauses = drive(source, waits + 1, saved)
    return [record["data"]["id"] for record in records], pauses[1:]


def test_a_dry_run_prints_a_rule_for_each_ticker_and_needs_no_token(cli, x, monkeypatch):
    monkeypatch.delenv("TICKERTONE_FEEDS_X_BEARER_TOKEN")
    Path("tickertone.toml").write_text(
        "[companies.ACME]\nnames = ['Acme \"Rockets\"']\nambiguous_names = ['Acme']\n"
        "accounts = ['@AcmeHQ', 'acme.bsky.social']"
    )

    printed = cli(*LISTEN, "--tickers", "btc,4063.T", "--dry-run").stdout
    narrow = cli(*LISTEN, "--cashtags-only", "--reposts", "--dry-run").stdout

    assert printed.splitlines() == [
        'tickertone:4063.T\t("$4063.T") lang:en -is:retweet',
        'tickertone:ACME\t($ACME OR "Acme Rockets") -from:AcmeHQ lang:en -is:retweet',
        "tickertone:BTC-USD\t($BTC) lang:en -is:retweet",
    ]
    assert narrow == "tickertone:ACME\t($ACME) -from:AcmeHQ lang:en\n"
    assert not x.requests
    assert not Path("live.db").exists()


def test_nothing_is_paid_for_without_tickers(cli, x):
    assert "--tickers" in cli("listen", "x", "--db", "live.db", code=2).stderr
    assert not x.requests


@pytest.mark.parametrize("noun", ["tweet", "post"])
def test_a_long_post_and_its_repost_count_under_either_of_xs_spellings(cli, x, noun):
    def line(number, day, includes, **fields):
        data = {"id": number, "created_at": f"2024-03-0{day}T15:00:00.000Z", "lang": "en"}
        data |= {f"edit_history_{noun}_ids": [number], **fields}
        return json.dumps({"data": data, "includes": {f"{noun}s": includes}}).encode() + b"\r\n"

    long = {"text": "At last…", f"note_{noun}": {"text": "At last, $ACME looks good"}}
    repost = {"text": "RT @a: At…", f"referenced_{noun}s": [{"type": "retweeted", "id": "1"}]}
    lines = [line("1", 5, [], **long), line("2", 6, [{"id": "1", **long}], **repost)]
    x.add(STREAM, Reply(200, [*lines, HANG]))

    cli(*LISTEN, "--max-posts", 2)

    assert stored() == ["1", "2"]


def test_rules_past_the_limits_of_x_are_refused(cli):
    many = ",".join(f"T{number}" for number in range(1001))
    names = [f"Acme branch {number}" for number in range(100)]
    Path("tickertone.toml").write_text(f"[companies.ACME]\nnames = {names}")

    assert "1,000 rules" in cli(*LISTEN, "--tickers", many, "--dry-run", code=1).stderr
    assert "1,024 characters" in cli(*LISTEN, "--dry-run", code=1).stderr


def test_only_our_own_rules_are_changed(cli, x):
    theirs = [
        {"id": "1", "value": "cats", "tag": "tickertone fans"},
        {"id": "2", "value": "($BOLT) lang:en -is:retweet"},
    ]
    x.rules = [*theirs, {"id": "3", "value": "$OLD", "tag": "tickertone:OLD"}]
    x.add(STREAM, Reply(200, [x_line(1), HANG]))

    log = cli(*LISTEN, "--tickers", "BOLT", "--max-posts", 1).stderr
    cli(*LISTEN, "--tickers", "BOLT", "--max-posts", 2)

    assert x.rules == [*theirs, {"id": "100", "value": RULE, "tag": "tickertone:ACME"}]
    assert "2 other rules" in log
    assert cli("listen", "x", "--remove-rules").stdout == "Removed 1 rules.\n"
    assert x.rules == theirs


def test_a_refused_rule_stops_the_listener_before_it_connects(cli, x):
    x.add(f"{STREAM}/rules", as_json({}), as_json({"errors": [{"title": "Invalid Rule"}]}))

    assert "Invalid Rule" in cli(*LISTEN, code=1).stderr
    assert not x.asked(STREAM)


def test_the_default_cap_holds_across_restarts(cli, x, monkeypatch):
    monkeypatch.setattr("tickertone.feeds.x._today", lambda: "2024-03-05")
    x.add(STREAM, Reply(200, [*map(x_line, range(1100)), HANG]))

    cli(*LISTEN)
    again = cli(*LISTEN)

    assert query("SELECT posts FROM sentiment WHERE resolution = '1d'") == [1000]
    assert len(x.asked(STREAM)) == 1
    assert "cap of 1000 posts is reached" in again.stderr


def test_the_cap_is_renewed_each_day(x):
    x.add(STREAM, Reply(200, [x_line(1), x_line(2), x_line(3)]))

    assert stream(1, cap=2, saved={"2024-03-05": 2}) == (["1", "2"], [])


def test_posts_and_delete_notices_are_stored_and_the_streams_own_lines_are_not(cli, x):
    odd = x_line(2, "$ACME\u2028soars\x85 é")
    notice, trouble = b'{"id": "1", "action": "delete"}\r\n', b'{"errors": [{"title": "Oh"}]}\r\n'
    x.add(
        STREAM,
        Reply(200, [b"\r\n", x_line(1) + odd[:-6], odd[-6:], trouble, x_line(9)[:30], CUT]),
        Reply(200, [notice, x_line(3), HANG]),
    )

    cli(*LISTEN, "--max-posts", 3)

    assert stored() == ["1", "2", "3"]
    assert query("SELECT post_id FROM mentions WHERE text IS NULL") == ["1"]
    assert query("SELECT count(*) FROM dead_letters") == [0]
    assert {"created_at", "note_tweet"} < {*x.asked(STREAM)[0].query["tweet.fields"].split(",")}


def test_silence_and_disconnects_are_retried_at_once_and_then_ever_slower(x, monkeypatch):
    monkeypatch.setattr("tickertone.feeds.x_api.SILENCE", 1)
    dropped = Reply(200, [CUT])
    x.add(STREAM, Reply(200, [x_line(1), HANG]), dropped, dropped, Reply(200, [x_line(2)]))

    assert stream(4) == (["1", "2"], [0, 0.25, 0.5, 0])


def test_server_errors_and_rate_limits_follow_their_own_schedules(x):
    reset = {"x-rate-limit-reset": int(time.time()) + 700}
    spare = Reply(429, [], reset | {"x-rate-limit-remaining": 9})
    spent = Reply(429, [], reset | {"x-rate-limit-remaining": 0})
    x.add(STREAM, Reply(503), Reply(500), spare, Reply(429), spent, Reply(200, [b"\r\n"]), spare)

    assert stream(7)[1] == [5, 10, 60, 120, pytest.approx(650, abs=50), 0, 60]


@pytest.mark.parametrize(("status", "longest"), [(None, 16), (503, 320), (429, 960)])
def test_pauses_have_a_ceiling(status, longest, monkeypatch):
    monkeypatch.setattr("tickertone.feeds.x.WINDOW", 0)
    backoff = Backoff()

    assert max(backoff.after(Interrupted("", status)) for _ in range(2000)) == longest


def test_a_stream_that_keeps_dropping_stays_within_fifty_connections():
    backoff, pauses = Backoff(), []
    for _ in range(50):
        backoff.reset()
        pauses.append(backoff.after(Interrupted("")))

    assert pauses == [0] * 49 + [pytest.approx(900, abs=60)]


def test_running_out_of_credit_ends_the_run_and_keeps_what_came_before(cli, x):
    x.add(STREAM, Reply(200, [x_line(1)]), as_json({"title": "CreditsDepleted"}, 402))

    assert "CreditsDepleted" in cli(*LISTEN, code=1).stderr
    assert stored() == ["1"]


@pytest.mark.parametrize("token", ["wrong-secret", "two\nsecret lines", "sécret-secret", " "])
def test_a_bad_token_is_named_and_never_shown(cli, token, monkeypatch):
    monkeypatch.setenv("TICKERTONE_FEEDS_X_BEARER_TOKEN", token)

    said = cli(*LISTEN, code=1).output

    assert "TICKERTONE_FEEDS_X_BEARER_TOKEN" in said
    assert "secret" not in said + cli("listen", "x", "--help").output


def test_a_token_that_x_repeats_stays_out_of_the_log(cli, x):
    echo = b'{"errors": ["%b"]}\r\n' % TOKEN.encode()
    x.add(STREAM, Reply(200, [echo, x_line(1), HANG]))

    assert 'X says: {"errors": ["[token]"]}' in cli(*LISTEN, "--max-posts", 1).stderr


def test_the_token_is_not_sent_in_the_clear(cli, monkeypatch):
    monkeypatch.setenv("TICKERTONE_FEEDS_X_URL", "http://x.example")

    assert "feeds.x_url" in cli(*LISTEN, "--dry-run", code=1).stderr
