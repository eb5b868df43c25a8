"""The server, over HTTP."""

import re
import signal
import socket
import subprocess
import sys

import httpx
import pytest
from playwright.sync_api import expect

from tests.support.databases import run_sql
from tests.support.posts import post
from tickertone.dashboard import server


@pytest.fixture
def client():
    with httpx.Client(trust_env=False, timeout=60) as client:
        yield client


def test_the_command_serves_on_loopback_until_it_is_interrupted(archive, client):
    command = [sys.executable, "-m", "tickertone", "dashboard", "--db", archive.url, "--port", "0"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as run:
        try:
            address = run.stdout.readline().strip()
            assert re.fullmatch(r"http://127\.0\.0\.1:\d+/", address)
            assert client.get(f"{address}api/about").json()["scorers"] == ["bing", "vader"]
        finally:
            run.send_signal(signal.SIGINT)
        assert (run.wait(60), "Traceback" in run.stderr.read()) == (0, False)


@pytest.fixture
def started(archive, cli, monkeypatch):
    """`started(*flags)` gives what the command prints and the token that it would require.

    No port is opened, whatever the flags say.
    """

    class Listener(socket.socket):
        def getsockname(self):
            return self.host, 8050

    def listen(host, port):
        (listener := Listener()).host = host
        return listener

    tokens = []
    monkeypatch.setattr(server, "listen", listen)
    monkeypatch.setattr(server, "make_app", lambda source, names, token: tokens.append(token))
    monkeypatch.setattr("aiohttp.web.run_app", lambda *args, **options: None)
    return lambda *flags: (cli("dashboard", "--db", archive.url, *flags).output, tokens[-1])


def test_a_token_is_required_off_loopback_unless_it_is_turned_off(started, monkeypatch):
    (said, token), (_, another) = (started("--host", "0.0.0.0") for _ in range(2))
    assert f"/?token={token}\n" in said
    assert len(token) >= 32 and token != another

    said, token = started("--host", "0.0.0.0", "--no-token")
    assert token is None and "anyone who can reach" in said
    assert started()[1] is None and started("--token")[1]

    monkeypatch.setenv("TICKERTONE_DASHBOARD_TOKEN", "chosen-secret")
    said, token = started()
    assert token == "chosen-secret" and token not in said


def test_nothing_is_answered_without_the_token(archive, serve, client):
    address = serve(archive.url, token="right")

    def status(path, **headers):
        return client.get(address + path, headers=headers).status_code

    for path in "", "?token=", "?token=wrong", "?token=é", "api/about", "api/posts", "other":
        assert status(path) == status(path, Authorization="Bearer wrong") == 401
    assert status("api/about", Authorization="Bearer right") == 200


def test_the_token_leaves_the_address_and_the_link_is_kept(archive, serve, open_page):
    address = serve(archive.url, token="right")

    page = open_page(f"{address}?token=right#ticker=ACME")

    expect(page.locator(".posts li").first).to_be_visible()
    assert (page.url, page.evaluate("document.cookie")) == (f"{address}#ticker=ACME", "")


def test_a_taken_port_or_a_missing_database_gets_one_line(archive, cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        said = cli("dashboard", "--db", archive.url, "--port", taken.getsockname()[1], code=1)

    assert "already in use" in said.stderr
    assert "no database" in cli("dashboard", code=1).stderr


def test_only_its_own_host_names_are_answered(archive, serve, client):
    address = serve(archive.url, "Desk.example")

    def statuses(*hosts):
        urls = address, f"{address}api/about"
        return {client.get(u, headers={"Host": host}).status_code for host in hosts for u in urls}

    assert statuses("localhost:1", "127.0.0.1", "[::1]:80", "desk.example:443") == {200}
    assert statuses("other.example", "localhost.other.example", "127.0.0.1.example", "[") == {403}


def test_it_only_reads_and_allows_no_script_but_its_own(archive, serve, client):
    address = serve(archive.url)

    policy = client.get(address).headers["Content-Security-Policy"]

    assert re.search(r"default-src 'none'; script-src( 'sha256-\S+'){2};", policy)
    assert "frame-ancestors 'none'" in policy
    for method in "POST", "PUT", "DELETE":
        assert client.request(method, f"{address}api/posts").status_code == 405


def test_a_bad_question_is_told_why(archive, serve, client):
    address = serve(archive.url)

    for question, status, cause in [
        ("posts?bucket=soon", 400, "bucket"),
        ("series?until=99999999999999", 400, "until"),
        ("series?since=-1", 400, "since"),
        ("ticker?ticker=A%00", 400, "ticker"),
        ("series?channel=radio", 400, "channel"),
        ("overview?rows=1000000", 400, "rows"),
        ("ticker?tiker=A", 400, "tiker"),
        ("dead_letters", 404, "the views are"),
    ]:
        response = client.get(f"{address}api/{question}")
        assert (response.status_code, cause in response.json()["error"]) == (status, True)


def test_it_outlives_a_database_outage(postgres_server, postgres_url, make_pipeline, serve, client):
    make_pipeline(postgres_url).feed(post(1, "$ACME good"))
    about, name = f"{serve(postgres_url)}api/about", postgres_url.rsplit("/", 1)[1]
    sessions = (
        f"SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = '{name}'"
    )

    run_sql(postgres_server, f"ALTER DATABASE {name} ALLOW_CONNECTIONS false")
    run_sql(postgres_server, sessions)
    during = client.get(about)
    run_sql(postgres_server, f"ALTER DATABASE {name} ALLOW_CONNECTIONS true")

    assert (during.status_code, name in during.json()["error"]) == (503, True)
    assert client.get(about).json()["scorers"] == ["bing"]
