"""Linger as its users run it: real processes, reached only by commands and HTTP."""

import json
import os
import re
import secrets
import shlex
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path

import httpx
import pytest
import yaml

from tests.support.services import POSTGRES_NAMES, S3, Postgres, Redis, Service, free_port, wait_for

LINGER = [sys.executable, "-P", "-m", "annotator.cli"]
ROOT = Path(__file__).parents[2]
COMPOSE_FILE = ROOT / "docker-compose.yml"
EMAIL, PASSWORD = "owner@example.org", "a long enough password"


class Installation:
    """The default: one `linger serve`, on SQLite and a folder."""

    def __init__(self, folder, **environment):
        self.folder, self.port, self.services = folder, free_port(), {}
        self.url = f"http://127.0.0.1:{self.port}"
        ours = ("DJANGO_", "LINGER_DATA", "DATABASE_URL")
        self.environment = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
        self.environment |= {"LINGER_DATA": str(folder / "data"), "PYTHONPATH": str(ROOT), **environment}
        self.exits = ExitStack()
        folder.mkdir(exist_ok=True)

    def run(self, *arguments, check=True, **options):
        """Run a `linger` command on this installation."""
        command = [*LINGER, *map(str, arguments)]
        done = subprocess.run(command, env=self.environment, capture_output=True, text=True, **options)
        assert not (check and done.returncode), done.stderr
        return done

    def call(self, function, *arguments):
        """Run a function of tests/support/inside.py in this installation's Django."""
        call = f"json.dumps(inside.{function}(*{arguments!r}), default=str)"
        script = f"import json; from tests.support import inside; print({call})"
        return json.loads(self.run("manage", "shell", "--no-imports", "-c", script).stdout)

    def start(self):
        self._launch("web", ["serve", "--port", self.port], self.port).wait_until_ready()
        return self

    def sign_up(self):
        """Follow the printed link. Gives an API client; `sign_in` then works in a browser."""
        link = wait_for(lambda: re.search(r"first account: (\S+)", self.services["web"].log.read_text()))[1]
        with httpx.Client(base_url=self.url, timeout=60) as browser:
            browser.get(link)
            post_form(browser, link, email=EMAIL, password1=PASSWORD, password2=PASSWORD)
            page = post_form(browser, "/account/", action="token").text
            token = re.search(r'readonly value="([^"]+)"', page)[1]
            headers = {"Authorization": f"Bearer {token}"}
            client = httpx.Client(base_url=self.url, headers=headers, cookies=browser.cookies, timeout=60)
        self.exits.callback(client.close)
        return client

    def sign_in(self, page):
        page.goto(f"{self.url}/sign-in/")
        page.get_by_label("Email").fill(EMAIL)
        page.get_by_label("Password").fill(PASSWORD)
        page.get_by_role("button", name="Sign in").click()
        page.wait_for_url(f"{self.url}/")

    def logs(self):
        return "".join(path.read_text() for path in self.folder.glob("*.log"))

    def __enter__(self):
        return self

    def __exit__(self, *error):
        for name, service in self.services.items():
            if name not in ("postgres", "redis"):
                service.kill_with_children()  # an orderly stop waits for Celery for seconds
        self.exits.close()
        print(self.logs())  # shown if the test failed

    def _launch(self, name, arguments, port=None, **environment):
        log = self.folder / f"{name}.log"
        service = Service([*LINGER, *arguments], log, port, env=self.environment | environment).start()
        self.services[name] = service
        self.exits.callback(service.stop)
        return service


class ScaledOut(Installation):
    """The commands of docker-compose.yml as plain processes: PostgreSQL, Redis, S3, and no shared disk."""

    def __init__(self, folder, postgres_program, redis_program):
        postgres, redis, s3 = Postgres(postgres_program).start(), Redis(redis_program).start(), S3().start()
        addresses = {"DATABASE_URL": postgres.url, "REDIS_URL": redis.url, **s3.environment}
        super().__init__(folder, LINGER_SECRET_KEY=secrets.token_hex(32), **addresses)
        self.services |= {"postgres": postgres, "redis": redis}
        for stop in (postgres.remove, redis.stop, s3.stop):
            self.exits.callback(stop)
        for service in (postgres, redis, s3):
            service.wait_until_ready()
        s3.create_bucket()

    def start(self):
        compose = yaml.safe_load(COMPOSE_FILE.read_text())["services"]
        for name in ("short-worker", "long-worker"):
            self._launch(name, shlex.split(compose[name]["command"]), LINGER_DATA=str(self.folder / name))
        web = [*shlex.split(compose["web"]["command"]), "--host", "127.0.0.1", "--port", self.port]
        self._launch("web", web, self.port, LINGER_DATA=str(self.folder / "web")).wait_until_ready()
        return self


def post_form(client, url, **fields):
    return client.post(url, data={"csrfmiddlewaretoken": client.cookies["csrftoken"], **fields})


@contextmanager
def installed(kind, folder, program):
    """An installation, "embedded" or "scaled-out", that is not started yet."""
    programs = () if kind == "embedded" else (program(*POSTGRES_NAMES), program("redis-server"))
    with (ScaledOut if programs else Installation)(folder, *programs) as installation:
        yield installation


@pytest.fixture(params=["embedded", "scaled-out"])
def installation(request, tmp_path, program):
    """A running installation of each kind, with no account yet."""
    with installed(request.param, tmp_path / "installation", program) as installation:
        yield installation.start()
