import pytest

from tests.support.cast import video_rows
from tests.support.crowd import PUBLIC_URL
from tests.support.platforms import mturk, prolific  # noqa: F401


@pytest.fixture
def study(study, settings):
    """A study with a public address, and two chunks of 160 s that want ten people each."""
    settings.PUBLIC_URL = PUBLIC_URL
    video_rows(study)
    return study


@pytest.fixture(params=["prolific", pytest.param("mturk", marks=pytest.mark.sqlite_only)])
def platform(request):
    return request.param


@pytest.fixture
def fake(platform, request):
    return request.getfixturevalue(platform)
