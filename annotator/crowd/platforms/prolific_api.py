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
    refusal_text,
)

if TYPE_CHECKING:
    import httpx

LIVE_URL = "https://api.prolific.com/api/v1/"
PAGE_SIZE = 100
WAITS_S = (0.5, 2.0)  # before the second and the third try
SMALLEST_FULL_PAGE = 20  # Prolific's default, which it may use whatever was asked
MISSING = {
    "projects": "Prolific has no project with this id that your token can see. Copy the id from the "
    "project's address there.",
    "workspaces": "Your Prolific token cannot see the funds of this project's workspace. Ask its owner.",
    "studies": "Prolific no longer has this study. If it was deleted there, make a new recruitment.",
    "submissions": "Prolific has no record of this submission or its study. Look for it on Prolific's site.",
}


class NotFoundError(RefusedError):
    pass


def base_url() -> str:
    return (os.environ.get("PROLIFIC_API_URL") or LIVE_URL).rstrip("/") + "/"


def call(method: str, path: str, **request: Any) -> Any:
    """Send a request, with retries. Use it only for one that does no harm when it is repeated."""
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
        raise _refusal(response, path)
    if not response.is_success:
        raise UnavailableError("Prolific is busy or down.")
    try:
        return response.json() if response.content else {}
    except ValueError:
        raise UnavailableError("Prolific's answer could not be read.") from None


def pay_once(path: str) -> None:
    """Send a payment once and never retry, because Prolific pays again each time it is asked."""
    response = _send("POST", path)
    if response is not None and response.is_client_error:
        raise _refusal(response, path)
    if response is None or not response.is_success:
        raise UnclearError("Prolific did not confirm the payment.")


def results(path: str, **query: str) -> Iterator[dict[str, Any]]:
    """The rows of all pages. Prolific does not promise links between pages, so this works without."""
    seen: set[str] = set()
    for page in itertools.count(1):
        try:
            body = call("GET", path, params={**query, "page": page, "page_size": PAGE_SIZE})
        except NotFoundError:
            if page == 1:
                raise
            return  # the list ended exactly at the end of a page
        rows = [row for row in body["results"] if row["id"] not in seen]  # a list may ignore the paging
        seen.update(row["id"] for row in rows)
        yield from rows
        link = (body.get("_links") or {}).get("next")
        if not rows or not (link.get("href") if link else len(body["results"]) >= SMALLEST_FULL_PAGE):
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


def _refusal(response: "httpx.Response", path: str) -> RefusedError:
    if response.status_code == 404:
        return NotFoundError(MISSING.get(path.partition("/")[0], refusal_text("Prolific", "")))
    try:
        body = response.json()
        error = body.get("error") or body  # it comes wrapped or bare
        reason = _in_words(error.get("detail") or error.get("message") or error.get("title") or "")
    except (ValueError, AttributeError):
        reason = ""
    return RefusedError(refusal_text("Prolific", reason.replace(credential("PROLIFIC_API_TOKEN"), "[token]")))


def _in_words(detail: Any) -> str:
    if isinstance(detail, dict):
        return " ".join(
            f"{name.replace('_', ' ').capitalize()}: {_in_words(value)}" for name, value in detail.items()
        )
    if isinstance(detail, list):
        return " ".join(map(_in_words, detail))
    return str(detail)
