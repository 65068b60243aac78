"""Requests to a Linger server."""

import time
from collections.abc import Iterator
from itertools import count
from typing import Any

import httpx

RETRY_WAITS_S = (0.5, 1, 2, 5, 10, 20, 30)
"""These add up to over a minute, which is when the server's limit on requests resets."""
PASSING_STATUSES = (408, 429, 502, 503, 504)
PAGE_SIZE = 1000


class ServerError(Exception):
    """The server refused, could not be reached, or a job failed. `status` is HTTP's, if there was one."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


class Connection:
    def __init__(self, url: str, token: str) -> None:
        self.url, self._has_answered = url.rstrip("/"), False
        self._http = httpx.Client(
            base_url=self.url,
            headers={"Authorization": f"Bearer {token}"},
            timeout=httpx.Timeout(600, connect=10),  # a large import is read while its request waits
        )

    def close(self) -> None:
        self._http.close()

    def send(self, method: str, path: str, **options: Any) -> httpx.Response:
        """Send a request. GET and PUT are retried through a restart; others might be carried out twice."""
        is_safe = method in ("GET", "PUT") and self._has_answered
        for wait_s in RETRY_WAITS_S:
            try:
                return self._send_once(method, path, **options)
            except ServerError as error:
                if not (error.status == 429 or (is_safe and error.status in (None, *PASSING_STATUSES))):
                    raise
            time.sleep(wait_s)
        return self._send_once(method, path, **options)

    def _send_once(self, method: str, path: str, **options: Any) -> httpx.Response:
        try:
            # httpx keeps the token from any other host that a redirect leads to, such as a bucket.
            answer = self._http.request(method, path, follow_redirects=method == "GET", **options)
        except httpx.RequestError as error:
            raise ServerError(f"Linger does not answer at {self.url}: {error}") from None
        if not answer.is_success:
            raise ServerError(_refusal(answer), answer.status_code)
        self._has_answered = True
        return answer

    def rows(self, path: str, query: dict[str, Any]) -> Iterator[dict[str, Any]]:
        """The rows of all pages. It counts pages itself, as behind a proxy `next` may be unreachable."""
        for number in count(1):
            page = self.send("GET", path, params=query | {"page": number, "page_size": PAGE_SIZE}).json()
            yield from page["results"]
            if not page["next"]:
                return


def _refusal(answer: httpx.Response) -> str:
    try:
        return str(answer.json()["detail"])
    except (ValueError, LookupError, TypeError):
        onward = f", and leads to {answer.headers['Location']}" if answer.has_redirect_location else ""
        return f"The server answered {answer.status_code} {answer.reason_phrase}{onward}. Check its address."
