import signal
from functools import partial

from tests.feeds.helpers import drive, query, stored
from tests.feeds.servers import Reply, event
from tests.support.workers import eventually
from tickertone.feeds.bluesky import jetstream


def listen(jet, waits):
    records, cursors, pauses = drive(partial(jetstream, jet.url), waits + 1)
    return [int(record["commit"]["rkey"]) for record in records], cursors, pauses[1:]


def test_a_disconnect_or_silence_leaves_no_gap(jet, monkeypatch):
    monkeypatch.setattr("tickertone.feeds.bluesky.SILENCE", 1)
    jet.events, jet.faults = [event(number) for number in range(1, 6)], [2, None, 1]

    numbers, cursors, _ = listen(jet, 3)

    assert numbers == [1, 2, 2, 3, 4, 5, 5]
    assert cursors == [event(number)["time_us"] for number in numbers]
    assert [each.get("cursor") for each in jet.queries] == [
        None,
        str(event(2)["time_us"] - 5_000_000),
        str(event(5)["time_us"] - 5_000_000),
    ]
    assert jet.queries[0]["wantedCollections"] == "app.bsky.feed.post"


def test_pauses_double_until_something_new_arrives_and_heed_retry_after(jet):
    jet.events = [event(1)]
    jet.faults = [Reply(429, [], {"retry-after": "90"}), *[Reply(503)] * 8, 1, 1]

    assert listen(jet, 11)[2] == [90, 0.5, 1, 2, 4, 8, 16, 30, 30, 0.25, 0.5]


def test_a_wrong_address_is_an_error(cli, jet):
    jet.faults = [Reply(404)]

    assert "answered HTTP 404" in cli("listen", "bluesky", "--db", "live.db", code=1).stderr
    bad = cli("listen", "bluesky", "--db", "live.db", "--url", "ws://127.0.0.1:x/", code=1)
    assert "not a WebSocket address" in bad.stderr


def test_a_listener_stopped_by_ctrl_c_resumes_where_it_was(start, cli, jet):
    jet.events = [event(1)]
    process = start("bluesky", "--db", "live.db")
    eventually(lambda: stored() or process.poll() is not None)  # A lone post waits for no other.

    process.send_signal(signal.SIGINT)
    log = process.communicate(timeout=10)[1]
    assert process.returncode == 0, log
    assert "writing to the database live.db" in log

    jet.events += [event(2), event(3, "delete", rkey=1)]
    jet.faults = [3, Reply(404)]
    log = cli("listen", "bluesky", "--db", "live.db", code=1).stderr

    assert jet.queries[1]["cursor"] == str(event(1)["time_us"] - 5_000_000)
    assert query("SELECT text FROM mentions ORDER BY post_id") == [None, "$ACME looks good 2"]
    assert query("SELECT posts FROM sentiment WHERE resolution = '1d'") == [2]
    assert "expect a gap" in log


def test_a_deleted_accounts_posts_are_erased(start, jet):
    account = {"active": False, "did": "did:plc:ann", "status": "deleted"}
    gone = {"did": "did:plc:ann", "time_us": event(2)["time_us"], "kind": "account"}
    jet.events = [event(1), gone | {"account": account}]

    process = start("bluesky", "--db", "live.db")

    eventually(lambda: query("SELECT text FROM mentions") == [None] or process.poll() is not None)
    assert process.poll() is None
