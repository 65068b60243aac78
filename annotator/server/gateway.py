"""Hands requests to Django's threads so that slow senders cannot occupy them."""

import asyncio
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http import HTTPStatus
from io import BytesIO
from typing import Any, cast

from a2wsgi.wsgi import WSGIMiddleware, build_environ
from django.conf import settings
from django.core.wsgi import get_wsgi_application
from starlette.background import BackgroundTask, BackgroundTasks
from starlette.requests import ClientDisconnect, Request
from starlette.responses import HTMLResponse, JSONResponse, Response, StreamingResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from annotator.downloads.api import RESPOND_ASYNC
from annotator.memory import clear_soon, cleared_if_large
from annotator.web.errors import refusal_page
from annotator.web.timeouts import with_timeout

THREADS = 8
FILE_THREADS = 4
ASKING_PERIOD_S = 0.25
LONGEST_WAIT_S = 300
STILL_AT_WORK = "This file is still being made. Ask for it again in a while, or fetch it from {}"


class DjangoGateway:
    """Reads each body in full before Django gets the request.

    Large uploads use a separate pool of threads.
    """

    def __init__(self) -> None:
        self._django = cast(Any, get_wsgi_application())
        self._threads = ThreadPoolExecutor(THREADS)
        self._files = cast(ASGIApp, WSGIMiddleware(self._django, workers=FILE_THREADS))

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, with_timeout(receive))
        answer: ASGIApp
        size = int(request.headers.get("content-length", 0))
        has_file = request.headers.get("content-type", "").startswith("multipart/form-data")
        limit = settings.MAX_FORM_FILE_BYTES if has_file else settings.DATA_UPLOAD_MAX_MEMORY_SIZE
        if "transfer-encoding" in request.headers:
            answer = refusal(request, 411, "Send a Content-Length header with this request.")
        elif size > limit:
            answer = refusal(
                request, 413, f"This request is over the limit of {limit // 2**20} MB. Send less at a time."
            )
        elif size > settings.DATA_UPLOAD_MAX_MEMORY_SIZE:
            answer, receive = self._files, request.receive
        else:
            try:
                body = await request.body()
            except ClientDisconnect:
                answer = refusal(request, 408, "The request did not arrive in full. Try again.")
            else:
                answer = await self._awaited(request, await self._in_thread(scope, body))
        await answer(scope, receive, send)

    async def _awaited(self, request: Request, answer: Response) -> Response:
        """Wait for a file that a job is making, unless the client has offered to do the waiting.

        Django answers 202 and says where the file will be. Asking again from here holds no thread meanwhile.
        """
        if request.method not in ("GET", "HEAD") or RESPOND_ASYNC in request.headers.get("prefer", ""):
            return answer
        deadline_s = time.monotonic() + LONGEST_WAIT_S
        while answer.status_code == HTTPStatus.ACCEPTED:
            location = answer.headers["location"]
            if time.monotonic() > deadline_s or await request.is_disconnected():
                return refusal(request, HTTPStatus.SERVICE_UNAVAILABLE, STILL_AT_WORK.format(location))
            await asyncio.sleep(ASKING_PERIOD_S)
            answer = await self._in_thread({**request.scope, "path": location, "query_string": b""}, b"")
        return answer

    async def _in_thread(self, scope: Scope, body: bytes) -> Response:
        return await asyncio.wrap_future(self._threads.submit(self._answer, scope, BytesIO(body)))

    def _answer(self, scope: Any, body: Any) -> Response:
        """Run the whole request in one thread.

        `WSGIMiddleware` switches threads for each part, which is slower.
        """
        headers: list[tuple[str, str]] = []
        with cleared_if_large():
            made = self._django(build_environ(scope, body), lambda status, given: headers.extend(given))
        answer: Response
        if made.streaming:
            afterwards = BackgroundTasks([BackgroundTask(made.close), BackgroundTask(clear_soon)])
            blocks = iter(made)  # used as an async iterator, Django's answer would read the whole file first
            answer = StreamingResponse(blocks, made.status_code, background=afterwards)
        else:
            with closing(made):
                answer = Response(made.content, made.status_code)
        answer.raw_headers = [
            (name.lower().encode(), text.strip().encode("latin-1")) for name, text in headers
        ]
        return answer


def refusal(request: Request, status: int, message: str) -> Response:
    """For a request that Django never sees: a page for a person, and JSON for a script."""
    if "text/html" in request.headers.get("accept", ""):
        return HTMLResponse(refusal_page(status, message), status)
    return JSONResponse({"detail": message}, status)
