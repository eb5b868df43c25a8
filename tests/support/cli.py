"""Run commands as users type them."""

import os

import pytest
from click.testing import CliRunner

from tickertone.cli import main


@pytest.fixture
def cli(tmp_path, monkeypatch):
    """`cli("replay", path)` runs in an empty folder and checks the exit code.

    An exception that would reach a user as a traceback fails the test.
    """
    monkeypatch.chdir(tmp_path)
    for name in list(os.environ):
        if name.startswith("TICKERTONE_") and not name.startswith("TICKERTONE_TEST_"):
            monkeypatch.delenv(name)

    def run(*arguments, code=0, stdin=None):
        result = CliRunner().invoke(main, list(map(str, arguments)), stdin, catch_exceptions=False)
        assert result.exit_code == code, result.output
        return result

    return run
