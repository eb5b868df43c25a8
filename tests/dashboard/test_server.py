"""The server, over HTTP."""

import re
import signal
import socket
import subprocess
import sys

import httpx
import pytest

from tests.support.databases import run_sql
from tests.support.posts import post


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
