"""The real server, against slow, large and stale requests."""

import logging
import socket
import time
from contextlib import ExitStack
from urllib.parse import urlsplit

import httpx
import pytest

from annotator.server.gateway import THREADS
from annotator.storage import URL_LIFETIME_S, media
from annotator.web.logs import Redacted
from tests.support.installation import Installation


@pytest.fixture
def film(live, study, tmp_path):
    (tmp_path / "film").write_bytes(bytes(range(256)) * 2**16)
    media.put(tmp_path / "film", f"{study.folder}/film.mp4")
    return media.signed_url(f"{study.folder}/film.mp4")


def test_a_signed_address_serves_ranges_until_it_expires(live, film, monkeypatch):
    part = httpx.get(live + film, headers={"Range": "bytes=1-3"})
    assert (part.status_code, part.content) == (206, b"\1\2\3")
    assert httpx.get(live + film.replace("/media/", "/media/x")).status_code == 403
    later_s = time.time() + URL_LIFETIME_S + 1
    monkeypatch.setattr(time, "time", lambda: later_s)
    assert httpx.get(live + film).status_code == 403


def test_stalled_viewers_and_senders_do_not_hold_up_the_api(live, film, study):
    upload = study.uploads.create(name="walk.mp4", size=10**8)
    post = "POST /sign-in/ HTTP/1.1\r\nHost: localhost\r\nCookie: csrftoken={}\r\nContent-Type: {}\r\n"
    form, file = "application/x-www-form-urlencoded", "multipart/form-data; boundary=b"
    stalls = [
        f"GET {film} HTTP/1.1\r\nHost: localhost\r\n\r\n",
        f"PUT /uploads/{upload.token} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {10**8}\r\n\r\na",
        post.format("a" * 32, form) + "Content-Length: 1000\r\n\r\na",
        post.format("a" * 32, file) + "Content-Length: 100000000\r\n\r\n--b",
    ]
    with ExitStack() as connections:
        for request in stalls * 2 * THREADS:
            connection = socket.create_connection(("127.0.0.1", urlsplit(live).port))
            connections.enter_context(connection).sendall(request.encode())
        assert httpx.get(f"{live}/healthz", timeout=30).json() == {"status": "ok", "job_wait_s": 0}


@pytest.mark.parametrize("kind", ["application/json", "multipart/form-data; boundary=b"])
def test_an_oversized_body_is_refused_before_it_is_sent(live, kind):
    head = f"POST / HTTP/1.1\r\nHost: a\r\nContent-Type: {kind}\r\nContent-Length: {10**12}\r\n\r\n"
    with socket.create_connection(("127.0.0.1", urlsplit(live).port), timeout=30) as connection:
        connection.sendall(head.encode())
        assert connection.recv(100).startswith(b"HTTP/1.1 413")


@pytest.mark.parametrize(("path", "status"), [("/sign-in/", b"403"), ("/api/studies/1/imports/", b"401")])
def test_a_strangers_large_file_is_refused_unread(live, path, status):
    head = f"POST {path} HTTP/1.1\r\nHost: localhost\r\nCookie: csrftoken={'a' * 32}\r\n"
    head += f"Content-Type: multipart/form-data; boundary=b\r\nContent-Length: {10**8}\r\n\r\n"
    with socket.create_connection(("127.0.0.1", urlsplit(live).port), timeout=30) as connection:
        connection.sendall(head.encode())
        assert connection.recv(100).split()[1] == status


def test_a_cookie_that_no_database_can_hold_is_refused(client, db):
    assert client.get("/", headers={"Cookie": r'sessionid="abcdefgh\000"'}).status_code == 400


def test_deeply_nested_json_is_refused(owner):
    response = owner.post("/api/studies/", "[" * 100_000, content_type="application/json")
    assert (response.status_code, response.json()) == (400, {"detail": "This JSON is nested too deeply."})


def test_half_a_character_is_refused(owner, study):
    body = '{"method": "\\ud800"}'
    response = owner.post(f"/api/studies/{study.pk}/models/", body, content_type="application/json")
    assert (response.status_code, "surrogate" in response.text) == (400, True)


def test_logs_hold_no_tokens():
    token = "0123456789abcdef" * 2
    record = logging.makeLogRecord({"msg": f"Not Found: /a/{token}/next/?t={token}"})
    assert Redacted().format(record).endswith("Not Found: /a/…/next/?t=…")


def test_the_api_loads_none_of_its_optional_libraries_but_others_can(tmp_path):
    script = "import sys; print(*{'psycopg', 'pygments'} & sys.modules.keys()); import pygments"
    assert Installation(tmp_path).run("manage", "shell", "--no-imports", "-c", script).stdout.split() == []


def test_the_web_process_loads_no_video_or_learning_library(tmp_path):
    script = (
        "import sys; from annotator.server import serve; serve.web_server(); "
        "import annotator.urls, annotator.pipeline; "
        "print(*{'av', 'cv2', 'onnxruntime', 'scipy', 'sklearn'} & sys.modules.keys())"
    )
    assert Installation(tmp_path).run("manage", "shell", "--no-imports", "-c", script).stdout.split() == []
