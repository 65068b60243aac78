"""Fixtures that point the real adapters at the fakes. Import them into a conftest or test module."""

import pytest

from annotator.crowd.platforms import prolific_api
from tests.support.fake_mturk import FakeMTurk
from tests.support.fake_prolific import FakeProlific


def _running(fake, monkeypatch):
    for name, value in fake.environment.items():
        monkeypatch.setenv(name, value)
    with fake:
        yield fake


@pytest.fixture
def prolific(monkeypatch):
    monkeypatch.setattr(prolific_api, "WAITS_S", (0, 0))
    yield from _running(FakeProlific(), monkeypatch)


@pytest.fixture
def mturk(monkeypatch):
    yield from _running(FakeMTurk(), monkeypatch)
