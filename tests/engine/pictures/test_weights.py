import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread

import pytest
from huggingface_hub import constants

from engine.pictures.weights import NoWeightsError, Weights

CONTENT = b"weights " * 1000
TINY = Weights("someone/tiny", "a" * 40, sha256(CONTENT).hexdigest(), len(CONTENT))


class Hub(ThreadingHTTPServer):
    """Serves `content` at every address, and stops half-way through it while `flowing` is clear."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Answer)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.content, self.status, self.downloads = CONTENT, 200, 0
        self.begun, self.flowing = Event(), Event()
        self.flowing.set()


class Answer(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.send_response(self.server.status)
        self.send_header("X-Repo-Commit", TINY.revision)
        self.send_header("ETag", TINY.sha256)
        self.send_header("Content-Length", str(TINY.size))
        self.end_headers()

    def do_GET(self):
        self.server.downloads += 1
        self.do_HEAD()
        self.wfile.write(self.server.content[:4000])
        self.server.begun.set()
        self.server.flowing.wait()
        with suppress(ConnectionError):
            self.wfile.write(self.server.content[4000:])


@pytest.fixture
def hub(monkeypatch, tmp_path):
    with Hub() as server:
        Thread(target=server.serve_forever, args=[0.01]).start()
        monkeypatch.setenv("LINGER_MODELS", str(tmp_path))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", server.url + "/{repo_id}/{filename}")
        yield server
        server.flowing.set()
        server.shutdown()


def test_weights_are_downloaded_once_with_progress(hub):
    shares = []
    assert not TINY.are_here()
    assert TINY.fetch(shares.append).read_bytes() == CONTENT
    assert TINY.are_here()
    hub.status = 503
    assert TINY.fetch().read_bytes() == CONTENT
    assert (hub.downloads, shares[-1]) == (1, 1)


def test_a_file_put_anywhere_in_the_folder_serves_with_no_network(tmp_path, monkeypatch):
    monkeypatch.setenv("LINGER_MODELS", str(tmp_path))
    (tmp_path / "from a stick").mkdir()
    (tmp_path / "model.safetensors").write_bytes(CONTENT[::-1])
    with pytest.raises(NoWeightsError, match=r"someone/tiny are not in .*HF_HUB_OFFLINE.*LINGER_MODELS"):
        TINY.fetch()
    (tmp_path / "from a stick/model (1).safetensors").write_bytes(CONTENT)
    assert TINY.fetch().name == "model (1).safetensors"


def test_a_damaged_copy_is_replaced(hub):
    TINY.fetch().write_bytes(CONTENT[::-1])
    assert TINY.fetch().read_bytes() == CONTENT


def test_other_content_is_refused_and_not_kept(hub):
    hub.content = CONTENT[::-1]
    with pytest.raises(NoWeightsError, match="not the expected file"):
        TINY.fetch()
    assert not TINY.are_here()


def test_a_hub_that_refuses_is_named_as_the_cause(hub):
    hub.status = 403
    with pytest.raises(NoWeightsError, match="did not hand them out"):
        TINY.fetch()


def test_a_hub_that_is_away_is_named_as_the_cause(hub):
    hub.shutdown()
    hub.server_close()
    with pytest.raises(NoWeightsError, match="could not be reached"):
        TINY.fetch()


def test_a_folder_that_cannot_be_written_is_named_as_the_cause(hub, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("LINGER_MODELS", str(tmp_path / "file"))
    with pytest.raises(NoWeightsError, match="could not be saved"):
        TINY.fetch()


def test_those_who_wait_for_a_killed_download_fetch_it_once_between_them(hub):
    hub.flowing.clear()
    program = f"from engine.pictures.weights import Weights; {TINY!r}.fetch()"
    online = os.environ | {"HF_HUB_OFFLINE": "0", "HF_ENDPOINT": hub.url}
    with subprocess.Popen([sys.executable, "-c", program], env=online) as first, ThreadPoolExecutor() as pool:
        assert hub.begun.wait(60)
        assert not TINY.are_here()
        waiting = [pool.submit(TINY.fetch) for _ in range(2)]
        first.kill()
        hub.flowing.set()
    assert [each.result().read_bytes() for each in waiting] == [CONTENT] * 2
    assert hub.downloads == 2
