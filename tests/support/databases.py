"""Real databases: a throwaway Postgres, or the server in TICKERTONE_TEST_POSTGRES."""

import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import closing, contextmanager
from pathlib import Path
from uuid import uuid4

import pytest

MISSING = (
    "needs Postgres: install it (apt-get install postgresql, brew install postgresql), "
    "or set TICKERTONE_TEST_POSTGRES to a superuser's URL"
)
# Not under the home folder, which the user that runs Postgres for root may be unable to enter.
INSTALLED = Path("/var/tmp", f"tickertone-postgres-{os.geteuid()}")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def postgres_binaries():
    """The folder of `pg_ctl`: the one from `.ci/postgres`, on the PATH, or Debian's. Or None."""
    found = [
        *sorted(Path("/usr/lib/postgresql").glob("*/bin/pg_ctl")),
        shutil.which("pg_ctl"),
        *sorted(INSTALLED.glob("*/bin/pg_ctl")),
    ]
    return next((Path(path).resolve().parent for path in reversed(found) if path), None)


class Postgres:
    """A server on a free loopback port. Keywords are its settings, such as `fsync="off"`."""

    def __init__(self, binaries=None, superuser="postgres", **settings):
        self.binaries = binaries or postgres_binaries() or pytest.skip(MISSING)
        self.user = "nobody" if os.geteuid() == 0 else None  # Postgres refuses to run as root.
        self.folder = Path(tempfile.mkdtemp(prefix="tickertone-postgres-"))
        self.data = self.folder / "data"
        self.port = free_port()
        self.url = f"postgresql://{superuser}@127.0.0.1:{self.port}/postgres"
        self.own(self.folder)
        self._run("initdb", "-U", superuser, "-A", "trust", "-E", "UTF8", "--no-locale", "-N")
        self.configure(
            port=self.port, listen_addresses="127.0.0.1", unix_socket_directories="", **settings
        )

    def own(self, path):
        if self.user:
            shutil.chown(path, self.user)

    def configure(self, **settings):
        with (self.data / "postgresql.conf").open("a") as file:
            file.writelines(f"{name} = '{value}'\n" for name, value in settings.items())

    def start(self):
        self._run("pg_ctl", "start", "-w", "-t", "120", "-l", self.folder / "log")

    def stop(self, mode="fast"):
        """`immediate` is a crash: the next start recovers from the write-ahead log."""
        self._run("pg_ctl", "stop", "-w", "-t", "120", "-m", mode)

    def restart(self, mode="fast"):
        self.stop(mode)
        self.start()

    def new_database(self):
        return create_database(self.url)

    def dump(self, url, path):
        self._client("pg_dump", "--format=custom", "--file", path, url)

    def restore(self, url, path):
        """Over the tables that are there, as the docs say to."""
        self._client("pg_restore", "--clean", "--single-transaction", "--dbname", url, path)

    def set(self, **settings):
        """Change settings while it runs."""
        self.configure(**settings)
        self._run("pg_ctl", "reload")

    def _client(self, program, *arguments):
        done = subprocess.run([self.binaries / program, *arguments], capture_output=True, text=True)
        if "deadlock detected" in done.stderr:  # With a worker. Nothing was restored.
            return self._client(program, *arguments)
        assert done.returncode == 0, done.stderr
        return None

    def _run(self, program, *arguments):
        command = [self.binaries / program, "-D", self.data, *arguments]
        subprocess.run(command, user=self.user, cwd=self.folder, check=True, capture_output=True)

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *exception):
        if (self.data / "postmaster.pid").exists():
            self.stop("immediate")
        shutil.rmtree(self.folder)


def run_sql(url, statement):
    """Run one statement outside a transaction, and return its rows if it has any."""
    import psycopg2

    with closing(psycopg2.connect(url)) as connection:
        connection.autocommit = True
        cursor = connection.cursor()
        cursor.execute(statement)
        return cursor.fetchall() if cursor.description else None


def create_database(server_url):
    from sqlalchemy import make_url

    name = f"tickertone_{uuid4().hex}"
    run_sql(server_url, f"CREATE DATABASE {name}")
    return make_url(server_url).set(database=name).render_as_string(hide_password=False)


@contextmanager
def temporary_database(server_url):
    from sqlalchemy import make_url

    url = create_database(server_url)
    try:
        yield url
    finally:
        run_sql(server_url, f"DROP DATABASE {make_url(url).database} WITH (FORCE)")


@pytest.fixture(scope="session")
def postgres_server():
    if url := os.environ.get("TICKERTONE_TEST_POSTGRES"):
        yield url
        return
    # An odd zone and date style show up any code that leans on the server's defaults.
    with Postgres(fsync="off", timezone="Asia/Kolkata", datestyle="German") as server:
        yield server.url


@pytest.fixture
def postgres_url(postgres_server):
    with temporary_database(postgres_server) as url:
        yield url


@pytest.fixture(params=["sqlite", "postgres"])
def db_url(request, tmp_path):
    if request.param == "sqlite":
        return str(tmp_path / "test.db")
    return request.getfixturevalue("postgres_url")
