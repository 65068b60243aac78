"""The bodies of uploads. They are read here, outside Django, so that a slow sender holds no thread."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from django.db import connection
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from annotator.storage.scratch import scratch_folder
from annotator.studies.models import Upload
from annotator.studies.videos.uploads import MIN_PIECE_BYTES, PIECE_PATH, add_piece
from annotator.web.access import token_holder
from annotator.web.errors import explain
from annotator.web.timeouts import with_timeout

Result = TypeVar("Result")


@token_holder
async def receive_piece(request: Request) -> Response:
    """Store a piece of a file. `?offset=` must equal the number of bytes received so far."""
    token = request.path_params["token"].replace("\0", "")
    upload = await _in_thread(Upload.objects.filter(token=token).first)
    if upload is None:
        return _answer(None)
    if upload.complete or request.query_params.get("offset", "0") != str(upload.received):
        return _answer(upload, 409, f"{upload.received} bytes have arrived. Go on from there.")
    size, left = int(request.headers.get("content-length", 0)), upload.size - upload.received
    if not min(MIN_PIECE_BYTES, left) <= size <= left:
        return _answer(upload, 400, f"Send a Content-Length from {min(MIN_PIECE_BYTES, left)} to {left}.")
    try:
        with scratch_folder() as folder:
            piece = await _save(request, folder / "piece")
            return _answer(await _in_thread(lambda: add_piece(upload, piece)))
    except ClientDisconnect:
        return _answer(upload, 408, "The piece did not arrive in full. Send it again.")
    except Exception as error:
        if explanation := explain(error):
            return _answer(upload, *explanation)
        raise


async def _save(request: Request, path: Path) -> Path:
    with path.open("wb") as file:
        async for block in Request(request.scope, with_timeout(request.receive)).stream():
            await run_in_threadpool(file.write, block)
    return path


async def _in_thread(work: Callable[[], Result]) -> Result:
    def run() -> Result:
        try:
            return work()
        finally:
            connection.close()  # this runs outside Django's request cycle, which would close it

    return await run_in_threadpool(run)


def _answer(upload: Upload | None, status: int = 200, detail: str = "") -> Response:
    if upload is None:
        return JSONResponse({"detail": "This upload was removed or has expired. Begin it again."}, 404)
    return JSONResponse({"received": upload.received} | ({"detail": detail} if detail else {}), status)


ROUTES = [Route(PIECE_PATH, receive_piece, methods=["PUT"])]
