"""Fixtures come from `tests/support`. In CI a skipped test is a failure."""

import os
import pkgutil

import pytest
from hypothesis import settings

from tests import support
from tests.support.data import DATA

pytest_plugins = [f"tests.support.{each.name}" for each in pkgutil.iter_modules(support.__path__)]

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


def pytest_runtest_setup(item):
    if item.get_closest_marker("real_data") and not DATA.is_dir():
        pytest.skip("the public data sets are absent; set TICKERTONE_TEST_DATA to their folder")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
    return report
