"""Every test here has X's and Jetstream's addresses set to servers of its own."""

import logging
import subprocess
import sys

import pytest

from tests.feeds.servers import TOKEN, Jetstream, Site, X


@pytest.fixture(autouse=True)
def isolated(cli, monkeypatch, tmp_path):
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.setenv("TICKERTONE_FEEDS_STATE_DIR", str(tmp_path / "state"))
    monkeypatch.setattr("tickertone.feeds.web.SPACING", 0)
    monkeypatch.setattr("tickertone.feeds.run.LINGER", 0.01)
    monkeypatch.setattr(logging.root, "handlers", [])  # A listener replaces them.
    yield
    logging.captureWarnings(False)


@pytest.fixture(autouse=True)
def x(isolated, monkeypatch):
    with X() as server:
        monkeypatch.setenv("TICKERTONE_FEEDS_X_URL", server.url)
        monkeypatch.setenv("TICKERTONE_FEEDS_X_BEARER_TOKEN", TOKEN)
        yield server


@pytest.fixture(autouse=True)
def jet(isolated, monkeypatch):
    with Jetstream().serving() as server:
        monkeypatch.setenv("TICKERTONE_FEEDS_BLUESKY_URL", server.url)
        yield server


@pytest.fixture
def site():
    with Site() as server:
        yield server


@pytest.fixture
def start():
    """`start("bluesky", ...)` runs a listener in a process of its own, to be sent signals."""
    started = []

    def run(*arguments):
        command = [sys.executable, "-m", "tickertone", "listen", *arguments]
        started.append(subprocess.Popen(command, stderr=subprocess.PIPE, text=True))
        return started[-1]

    yield run
    for process in started:
        process.kill()
        process.communicate()
