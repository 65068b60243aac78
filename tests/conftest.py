import gc
import math
import os
from importlib import import_module
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import settings

from annotator.cli import main
from tests.support.services import program_path

pytest_plugins = [
    "tests.support.installation",
    "tests.support.cast",
    "tests.support.browser",
    "tests.support.weights",
]

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

# No test may reach a real account, or an instance's metadata service.
os.environ.update(
    AWS_ACCESS_KEY_ID="dummy",
    AWS_SECRET_ACCESS_KEY="dummy",
    AWS_DEFAULT_REGION="us-east-1",
    AWS_ENDPOINT_URL="http://127.0.0.1:9",
    AWS_EC2_METADATA_DISABLED="true",
    MTURK_ENDPOINT_URL="http://127.0.0.1:9",
    PROLIFIC_API_TOKEN="dummy",
    PROLIFIC_API_URL="http://127.0.0.1:9/",
)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        runs_once = "playwright" in item.fixturenames or item.get_closest_marker("sqlite_only")
        if "_django_db_helper" in item.fixturenames and not runs_once:
            item.add_marker("database")


def pytest_collection_finish():
    """Exempt what is loaded by now from garbage collection, as the server does, to save time."""
    gc.freeze()
    gc.set_threshold(50_000)


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    os.environ["LINGER_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="module", autouse=True)
def brief_training(request):
    """The engine's tests judge how good a detector is. The others only need one, so theirs train briefly."""
    with pytest.MonkeyPatch.context() as patch:
        if not request.path.is_relative_to(Path(__file__).with_name("engine")):
            patch.setattr("engine.detection.temporal.learning.STEPS", 100)
            patch.setitem(import_module("engine.detection.calibration").BOOSTING, "max_iter", 15)
        yield


@pytest.fixture(scope="session", autouse=True)
def no_stand_in():
    """In this process only `run_jobs` runs jobs, however slow a test is."""
    import_module("annotator.jobs.worker").PATIENCE_S = math.inf


@pytest.fixture
def linger():
    """Runs a command in this process: `linger("score", a, b, "--json").stdout`."""
    return lambda *args, **options: CliRunner().invoke(
        main, [str(arg) for arg in args], catch_exceptions=False, **options
    )


@pytest.fixture(scope="session")
def outside_data():
    """Other people's test data, which is not ours to ship."""
    folder = os.environ.get("LINGER_TEST_DATA")
    if not folder:
        pytest.skip("LINGER_TEST_DATA does not name a folder of outside test data")
    return Path(folder)


@pytest.fixture(scope="session")
def program():
    """Finds a program by any of its names. If it is missing, the test is skipped, except in CI."""

    def find(*names):
        path = program_path(*names)
        if not path:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{names[0]} is not installed")
        return path

    return find
