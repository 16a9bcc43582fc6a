"""Keeps the settings of whoever runs the tests away from the program under test."""
import os

import pytest

pytest.register_assert_rewrite("harness")


@pytest.fixture(scope="session", autouse=True)
def no_personal_settings(tmp_path_factory):
    home = tmp_path_factory.mktemp("settings")
    os.environ.update(XDG_CONFIG_HOME=str(home / "config"), XDG_DATA_HOME=str(home / "data"))
    for name in "PMUKIT_CATALOG", "PERF_CPUID", "NO_COLOR":
        os.environ.pop(name, None)
