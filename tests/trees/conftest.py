import os

import pytest


@pytest.fixture
def git_isolated(monkeypatch, environment):
    """For git that this process starts: none of the developer's settings."""
    for name in os.environ.keys() - environment.keys():
        if name.startswith("GIT_"):
            monkeypatch.delenv(name)
    for name in ("GIT_CONFIG_GLOBAL", "GIT_CONFIG_NOSYSTEM"):
        monkeypatch.setenv(name, environment[name])
