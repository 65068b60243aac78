"""A test has no pretrained weights and cannot fetch any, unless it asks for them by a fixture."""

import os
import subprocess
import sys
from functools import cache
from pathlib import Path

import pytest

os.environ["HF_HUB_OFFLINE"] = "1"
ONLINE = {name: value for name, value in os.environ.items() if name != "HF_HUB_OFFLINE"}


@pytest.fixture(scope="session", autouse=True)
def no_weights(tmp_path_factory):
    os.environ["LINGER_MODELS"] = str(tmp_path_factory.mktemp("models"))


@cache
def _fetched(name):
    """In another process, because the hub's client reads its settings once."""
    program = f"from engine.pictures.weights import {name}; print({name}.fetch())"
    return subprocess.run([sys.executable, "-c", program], env=ONLINE, capture_output=True, text=True)


def weights_file(name):
    """From the developer's own folder of weights, which all runs share. Its absence skips, except in CI."""
    fetched = _fetched(name)
    if fetched.returncode:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(fetched.stderr.splitlines()[-1])
    return Path(fetched.stdout.strip())


@pytest.fixture
def picture_weights(monkeypatch):
    """The picture network can be had, also by the processes that the test starts."""
    monkeypatch.setenv("LINGER_MODELS", str(weights_file("DINOV2").parent))
