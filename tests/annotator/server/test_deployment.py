import json
import os
import shutil
import subprocess

import pytest

from tests.support.installation import COMPOSE_FILE, Installation

SECRET = "s" * 32


@pytest.mark.parametrize(
    ("setting", "value", "remedy"),
    [
        ("DATABASE_URL", "mysql://host/linger", "must look like postgres://"),
        ("DATABASE_URL", "postgres://linger:hunter2@127.0.0.1:9/linger", "Start PostgreSQL"),
        ("LINGER_PUBLIC_URL", "http://linger.example.org", "must look like https://"),
        ("LINGER_S3_BUCKET", "media", "one LINGER_SECRET_KEY"),
        ("LINGER_SECRET_KEY", "short", "openssl rand"),
    ],
)
def test_a_bad_setting_stops_start_up_with_its_name_and_the_remedy(tmp_path, setting, value, remedy):
    done = Installation(tmp_path, **{setting: value}).run("serve", check=False, timeout=60)
    assert done.returncode == 1
    assert setting in done.stderr
    assert remedy in done.stderr
    assert "Traceback" not in done.stderr
    assert "hunter2" not in done.stderr


def test_a_public_address_turns_on_secure_cookies_and_hsts(tmp_path):
    script = """
import json
from django.test import Client
from annotator.server.schema import migrate
migrate()
hosts = ("linger.example.org", "other.example.org")
ours, other = (Client().get("/sign-in/", secure=True, headers={"host": host}) for host in hosts)
print(json.dumps([ours.cookies["csrftoken"]["secure"], ours["Strict-Transport-Security"], other.status_code]))
"""
    installation = Installation(tmp_path, LINGER_PUBLIC_URL="https://linger.example.org")
    done = installation.run("manage", "shell", "-v", "0", "-c", script)
    assert json.loads(done.stdout) == [True, "max-age=31536000", 400]


def test_the_compose_file_is_valid_and_has_no_default_secrets(tmp_path, program):
    def validate(settings):
        (tmp_path / ".env").write_text(settings)
        command = [program("docker-compose"), "--profile", "https", "config"]
        return subprocess.run(command, cwd=tmp_path, env={"PATH": os.defpath}, capture_output=True, text=True)

    shutil.copy(COMPOSE_FILE, tmp_path)
    assert "caddy" in validate(f"LINGER_SECRET_KEY={SECRET}\nPOSTGRES_PASSWORD={SECRET}\n").stdout
    assert "openssl rand" in validate(f"LINGER_SECRET_KEY={SECRET}\n").stderr
    assert "openssl rand" in validate(f"POSTGRES_PASSWORD={SECRET}\n").stderr


def test_resetting_a_password_in_the_wrong_folder_asks_for_the_right_one(tmp_path):
    done = Installation(tmp_path).run("manage", "changepassword", "ann@example.org", check=False)
    assert (done.returncode, "--data" in done.stderr, "Traceback" in done.stderr) == (1, True, False)
