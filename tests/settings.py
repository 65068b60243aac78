"""The product's settings, on a data folder and a database of the test run's own."""

import atexit
import os
import shutil
import tempfile

from tests.support.services import POSTGRES_NAMES, Postgres

for variable in [name for name in os.environ if name.startswith("LINGER_") and "_TEST_" not in name]:
    del os.environ[variable]
os.environ.pop("REDIS_URL", None)
os.environ["DATABASE_URL"] = ""
# Each core has a test of its own, so further threads only spin.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
if os.environ.get("LINGER_TEST_POSTGRES"):
    postgres = Postgres(next(filter(None, map(shutil.which, POSTGRES_NAMES))), durable=False)
    os.environ["DATABASE_URL"] = postgres.start().wait_until_ready().url
    atexit.register(postgres.remove)
os.environ["LINGER_DATA"] = tempfile.mkdtemp(prefix="linger-test-")
atexit.register(shutil.rmtree, os.environ["LINGER_DATA"], ignore_errors=True)

from annotator.settings import *  # noqa: E402, F403
from annotator.settings import ALLOWED_HOSTS, DATABASES  # noqa: E402

ALLOWED_HOSTS.append("testserver")
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
DATABASES["default"]["CONN_MAX_AGE"] = 0  # server threads must let go of a database that is to be dropped
if not os.environ["DATABASE_URL"]:
    DATABASES["default"]["TEST"] = {"NAME": DATABASES["default"]["NAME"]}  # a file, which threads can share
    DATABASES["default"]["OPTIONS"]["init_command"] += (
        "; PRAGMA synchronous=OFF"  # tests need not survive a crash
    )
