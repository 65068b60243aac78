"""Real PostgreSQL and Redis, and an S3 server (moto), each on a loopback port of its own."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

CHROMIUM_NAMES = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
POSTGRES_NAMES = ("postgres", *map(str, Path("/usr/lib/postgresql").glob("*/bin/postgres")))


def program_path(*names):
    return next(filter(None, map(shutil.which, names)), None)


def chromium_path():
    return program_path(*CHROMIUM_NAMES)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def wait_for(condition, what="the condition", timeout_s=90):
    """The first true value of `condition()`."""
    deadline = time.monotonic() + timeout_s
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Gave up waiting for {what}")
        time.sleep(0.1)
    return value


class Service:
    """A process that can be stopped, killed and started again."""

    stop_signal = signal.SIGTERM

    def __init__(self, command, log=os.devnull, port=None, **options):
        self.command, self.log, self.port, self.options = list(map(str, command)), Path(log), port, options

    def start(self):
        with self.log.open("a") as log:
            self.process = subprocess.Popen(self.command, stdout=log, stderr=log, **self.options)
        return self

    def wait_until_ready(self):
        wait_for(lambda: self.process.poll() is not None or self.is_ready(), self.command[0])
        assert self.process.poll() is None, f"{self.command} ended: {self.log.read_text()}"
        return self

    def is_ready(self):
        with socket.socket() as probe:
            return self.port is None or probe.connect_ex(("127.0.0.1", self.port)) == 0

    def stop(self):
        self.process.send_signal(self.stop_signal)
        self.process.wait(60)

    def kill(self):
        self.process.kill()
        self.process.wait()

    def kill_with_children(self):
        if self.process.poll() is None:
            children = psutil.Process(self.process.pid).children(recursive=True)
            self.kill()
            for child in children:
                with suppress(psutil.NoSuchProcess):
                    child.kill()


class Postgres(Service):
    stop_signal = signal.SIGINT

    def __init__(self, program, durable=True):
        self.programs, port = Path(program).resolve().parent, free_port()
        self.folder = tempfile.mkdtemp(prefix="linger-postgres-")
        options = {"cwd": self.folder}
        if os.geteuid() == 0:  # it refuses to run as root
            options["user"] = "nobody"
            shutil.chown(self.folder, "nobody")
        initdb = [self.programs / "initdb", "-D", self.folder, "-U", "linger", "-E", "UTF8", "--no-sync"]
        subprocess.run(initdb, check=True, capture_output=True, **options)
        command = [program, "-D", self.folder, "-h", "127.0.0.1", "-p", port, "-k", ""]
        super().__init__(command if durable else [*command, "-F"], port=port, **options)
        self.url = f"postgres://linger@127.0.0.1:{port}/postgres"

    def is_ready(self):
        ask = [self.programs / "pg_isready", "-q", "-h", "127.0.0.1", "-p", str(self.port)]
        return subprocess.run(ask).returncode == 0

    def kill(self):
        """An immediate shutdown: the next start recovers as from a crash."""
        self.process.send_signal(signal.SIGQUIT)
        self.process.wait()

    def remove(self):
        self.stop()
        shutil.rmtree(self.folder)


class Redis(Service):
    def __init__(self, program):
        port = free_port()
        super().__init__([program, "--bind", "127.0.0.1", "--port", port, "--save", ""], port=port)
        self.url = f"redis://127.0.0.1:{port}/0"


class S3(Service):
    def __init__(self):
        port = free_port()
        super().__init__([sys.executable, "-m", "moto.server", "-H", "127.0.0.1", "-p", port], port=port)
        self.url = f"http://127.0.0.1:{port}"
        self.environment = {
            "LINGER_S3_BUCKET": "linger",
            "LINGER_S3_ENDPOINT": self.url,
            "AWS_ACCESS_KEY_ID": "dummy",
            "AWS_SECRET_ACCESS_KEY": "dummy",
            "AWS_EC2_METADATA_DISABLED": "true",
        }

    def create_bucket(self):
        import httpx

        httpx.put(f"{self.url}/linger").raise_for_status()


class HttpsProxy(Service):
    """Caddy, as in docker-compose.yml, but with a certificate of its own making and only on loopback."""

    HOST = "linger.localhost"  # browsers take any such name for this machine

    def __init__(self, program, folder, port, behind):
        self.url = f"https://{self.HOST}:{port}"
        certificate = ["-subj", f"/CN={self.HOST}", "-addext", f"subjectAltName=DNS:{self.HOST}"]
        files = ["-newkey", "rsa:2048", "-nodes", "-keyout", "key.pem", "-out", "certificate.pem"]
        subprocess.run(
            ["openssl", "req", "-x509", *certificate, *files], cwd=folder, check=True, capture_output=True
        )
        site = f"bind 127.0.0.1\ntls certificate.pem key.pem\nreverse_proxy {behind}"
        (folder / "Caddyfile").write_text(f"{{\nadmin off\nauto_https off\n}}\n{self.url} {{\n{site}\n}}\n")
        command = [program, "run", "--config", "Caddyfile"]
        super().__init__(command, folder / "proxy.log", port, cwd=folder, env={"HOME": str(folder)})
