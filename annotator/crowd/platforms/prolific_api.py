"""HTTP to Prolific: the token, retries, paging and errors."""

import itertools
import os
import time
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING, Any

from annotator.crowd.platforms.base import (
    TIMEOUT_S,
    RefusedError,
    UnavailableError,
    UnclearError,
    credential,
)

if TYPE_CHECKING:
    import httpx

LIVE_URL = "https://api.prolific.com/api/v1/"
PAGE_SIZE = 100
WAITS_S = (0.5, 2.0)  # before the second and the third try


class NotFoundError(RefusedError):
    pass


def base_url() -> str:
    return (os.environ.get("PROLIFIC_API_URL") or LIVE_URL).rstrip("/") + "/"


def call(method: str, path: str, **request: Any) -> Any:
    """For a request that does no harm when it is repeated."""
    for wait_s in WAITS_S:
        try:
            return call_once(method, path, **request)
        except UnavailableError:
            time.sleep(wait_s)
    return call_once(method, path, **request)


def call_once(method: str, path: str, **request: Any) -> Any:
    response = _send(method, path, **request)
    if response is None:
        raise UnavailableError("Prolific did not answer.")
    if response.status_code == 401:
        raise UnavailableError("Prolific does not accept PROLIFIC_API_TOKEN. Set a valid one, and restart.")
    if response.is_client_error and response.status_code != 429:
        raise _refusal(response)
    if not response.is_success:
        raise UnavailableError(f"Prolific is busy or down (HTTP {response.status_code}).")
    try:
        return response.json() if response.content else {}
    except ValueError:
        raise UnavailableError("Prolific's answer could not be read.") from None


def pay_once(path: str) -> None:
    """Prolific pays again each time it is asked, so no failure here invites another try."""
    response = _send("POST", path)
    if response is not None and response.is_client_error:
        raise _refusal(response)
    if response is None or not response.is_success:
        raise UnclearError("Prolific did not confirm the payment.")


def results(path: str, **query: str) -> Iterator[dict[str, Any]]:
    for page in itertools.count(1):
        try:
            body = call("GET", path, params={**query, "page": page, "page_size": PAGE_SIZE})
        except NotFoundError:
            if page == 1:
                raise
            return  # the list ended exactly at the end of a page
        yield from body["results"]
        if not ((body.get("_links") or {}).get("next") or {}).get("href"):
            return


@cache
def _client() -> "httpx.Client":
    import httpx

    return httpx.Client(timeout=TIMEOUT_S)


def _send(method: str, path: str, **request: Any) -> "httpx.Response | None":
    import httpx

    headers = {"Authorization": f"Token {credential('PROLIFIC_API_TOKEN')}"}
    try:
        return _client().request(method, base_url() + path, headers=headers, **request)
    except httpx.RequestError:
        return None


def _refusal(response: "httpx.Response") -> RefusedError:
    try:
        error = response.json()["error"]
        cause = _flattened(error.get("detail") or error["title"])
    except (ValueError, KeyError, TypeError, AttributeError):
        cause = f"HTTP {response.status_code}"
    kind = NotFoundError if response.status_code == 404 else RefusedError
    return kind(f"Prolific refused: {cause}".replace(credential("PROLIFIC_API_TOKEN"), "[token]"))


def _flattened(detail: Any) -> str:
    if isinstance(detail, dict):
        return "; ".join(f"{name}: {_flattened(value)}" for name, value in detail.items())
    if isinstance(detail, list):
        return " ".join(map(_flattened, detail))
    return str(detail)
