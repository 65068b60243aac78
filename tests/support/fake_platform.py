"""What the fake platforms share: a loopback server with a clock, a ledger, and faults on request."""

import json
import re
import secrets
import threading
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

LOST = "lost"  # the request takes effect, and the connection drops before the answer
DROPPED = "dropped"  # the connection drops before the request takes effect


@dataclass(frozen=True)
class Paid:
    participant: str
    kind: str
    cents: int


@dataclass
class Request:
    method: str
    path: str
    query: dict
    headers: dict
    body: bytes

    @property
    def json(self):
        return json.loads(self.body or "{}")


class ApiError(Exception):
    def __init__(self, detail, status=400):
        self.detail, self.status = detail, status


def require(condition, detail, status=400):
    if not condition:
        raise ApiError(detail, status)


def new_id():
    return secrets.token_hex(12)


@cache
def _server_for(platform):
    """One server for all fakes of a kind, since making a boto3 client for a new address is slow."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return server


class FakePlatform:
    """A subclass gives `name_of(request)`, `answer(request) -> (status, body)` and `error_body(error)`."""

    def __init__(self):
        self.ledger = []
        self.calls = []
        self.balance_cents = 1_000_000
        self.lock = threading.RLock()
        self._ahead = timedelta()
        self._faults = []
        self._server = _server_for(type(self))
        self.origin = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        self._server.fake = self
        return self

    def __exit__(self, *exception):
        self._server.fake = None

    @property
    def now(self):
        return datetime.now(UTC) + self._ahead

    def advance(self, **span):
        with self.lock:
            self._ahead += timedelta(**span)
            self.pass_time()

    def fail(self, pattern, fault, times=1):
        """The next calls whose name matches meet `fault`: LOST, DROPPED or an HTTP status."""
        self._faults += [(pattern, fault)] * times

    def count(self, pattern):
        return sum(bool(re.search(pattern, name)) for name in self.calls)

    def spend(self, cents):
        require(cents <= self.balance_cents, "Insufficient funds.")
        self.balance_cents -= cents

    def respond(self, request):
        """The status and body, or None to drop the connection."""
        with self.lock:
            name = self.name_of(request)
            self.calls.append(name)
            fault = self._take_fault(name)
            if fault == DROPPED:
                return None
            try:
                require(not isinstance(fault, int), "Try again later.", fault)
                response = self.answer(request)
            except ApiError as error:
                response = error.status, self.error_body(error)
            return None if fault == LOST else response

    def _take_fault(self, name):
        for planned in self._faults:
            if re.search(planned[0], name):
                self._faults.remove(planned)
                return planned[1]
        return None


class _Handler(BaseHTTPRequestHandler):
    def serve(self):
        url = urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        response = self.server.fake.respond(
            Request(self.command, url.path, dict(parse_qsl(url.query)), self.headers, body)
        )
        if response is None:
            return
        status, content = response
        is_page = isinstance(content, str)
        payload = (content if is_page else json.dumps(content)).encode()
        self.send_response(status)
        self.send_header("Content-Type", "text/html" if is_page else "application/json")
        self.send_header("Content-Length", str(len(payload)))
        self.end_headers()
        self.wfile.write(payload)

    do_GET = do_POST = do_PATCH = serve  # noqa: N815

    def log_message(self, *line):
        pass
