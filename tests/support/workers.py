"""Real worker processes, and ways to watch them."""

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from urllib.error import HTTPError
from urllib.request import ProxyHandler, build_opener
from uuid import uuid4

import msgspec
import pytest

from tests.support.data import ROOT

PATIENCE = 180  # Only a failing test waits this long.


def eventually(condition, every=0.05):
    """Wait until `condition()` is true, and return it."""
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {condition}"
        time.sleep(every)
    return result


def environment(kafka, **worker):
    """The variables that give a command these settings, and no others."""
    variables = {k: v for k, v in os.environ.items() if not k.startswith("TICKERTONE_")}
    for section, values in {"kafka": msgspec.structs.asdict(kafka), "worker": worker}.items():
        for name, value in values.items():
            text = ",".join(value) if isinstance(value, tuple) else str(value)
            variables[f"TICKERTONE_{section}_{name}".upper()] = "" if value is None else text
    return variables | {"PYTHONPATH": f"{ROOT}/streams{os.pathsep}{ROOT}"}


class Worker:
    """`tickertone worker`, run in an empty folder under `parent`. Keywords are its settings."""

    def __init__(self, parent, db, kafka, *flags, module="tickertone", **settings):
        self.folder = parent / f"worker-{uuid4().hex}"
        self.folder.mkdir()
        self._log = self.folder.with_suffix(".log")
        settings = {"port": 0, "log_format": "json", "session_timeout": 6} | settings
        with self._log.open("w") as log:
            self.process = subprocess.Popen(
                [sys.executable, "-m", module, "worker", "--db", db, *flags],
                cwd=self.folder,
                env=environment(kafka, **settings),
                stderr=log,
            )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()

    @property
    def log(self):
        return self._log.read_text()

    def fields(self, name):
        """The last line of the JSON log that has the field `name`, or an empty one."""
        lines = [json.loads(line) for line in self.log.split("\n")[:-1] if line.startswith("{")]
        return next((line for line in reversed(lines) if name in line), {})

    def until(self, condition):
        """Like `eventually`, but fails at once if the worker has died."""

        def alive_and():
            assert self.process.poll() is None, f"the worker died:\n{self.log}"
            return condition()

        try:
            return eventually(alive_and)
        except AssertionError as error:
            error.add_note(self.log)
            raise

    def get(self, path):
        port = self.until(lambda: self.fields("port"))["port"]
        opener = build_opener(ProxyHandler({}))
        try:
            response = opener.open(f"http://127.0.0.1:{port}{path}", timeout=PATIENCE)
        except HTTPError as error:
            response = error
        with response:
            return response.status, response.read().decode()

    def report(self):
        return json.loads(self.get("/readyz")[1])

    def ready(self):
        self.until(lambda: self.report()["ready"])
        return self

    def metric(self, name):
        """The sum of the samples whose line starts with `name`."""
        lines = self.get("/metrics")[1].splitlines()
        return sum(float(line.split()[-1]) for line in lines if line.startswith(name))

    def signal(self, number):
        self.process.send_signal(number)

    def finish(self, code=0, within=PATIENCE):
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(within)
        assert self.process.returncode == code, self.log
        return self

    def terminate(self):
        self.signal(signal.SIGTERM)
        return self.finish(within=10)

    def kill(self):
        self.process.kill()
        self.process.wait()


@pytest.fixture
def start_worker(tmp_path):
    """`start_worker(db, topic, *flags, **settings)`. Any still running at the end is killed."""
    workers = []

    def start(*arguments, **settings):
        workers.append(Worker(tmp_path, *arguments, **settings))
        return workers[-1]

    yield start
    for worker in workers:
        worker.kill()
