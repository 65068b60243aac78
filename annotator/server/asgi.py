"""The web server's router. Routes that a slow client could hold up are async; Django gets the rest."""

from typing import Any, cast

from django.conf import settings
from starlette.applications import Starlette
from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.gzip import GZipMiddleware
from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from annotator.server.gateway import DjangoGateway, refusal
from annotator.storage import URL_LIFETIME_S, media
from annotator.storage.folder import FolderStorage
from annotator.studies.videos.routes import ROUTES
from annotator.web.access import public, token_holder
from annotator.web.errors import BY_STATUS
from annotator.web.middleware import content_policy


@token_holder
async def signed_media(request: Request) -> Response:
    storage = cast(object, media)
    granted = isinstance(storage, FolderStorage) and storage.granted(request.path_params["grant"])
    if not granted:
        return refusal(request, 403, "This address has expired. Reload the page that gave it.")
    path, download_as = granted
    if not path.is_file():
        return refusal(request, 404, "This file has been withdrawn.")
    headers = {
        "Cache-Control": f"private, max-age={URL_LIFETIME_S}",
        "Content-Security-Policy": f"{content_policy()}; sandbox",
    }
    return FileResponse(path, headers=headers, filename=download_as or None)


class CheckedStaticFiles(StaticFiles):
    """Browsers ask before they reuse a file, so an upgrade never mixes old and new modules."""

    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        response.headers["Cache-Control"] = "no-cache"
        return response


def with_browser_policy(app: ASGIApp) -> ASGIApp:
    """Files and refusals that Django never sees get the same protection as its pages."""

    async def protected(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_policy(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                if "Content-Security-Policy" not in headers:
                    headers["Content-Security-Policy"] = content_policy()
                headers.setdefault("Referrer-Policy", settings.SECURE_REFERRER_POLICY)
                headers.setdefault("X-Content-Type-Options", "nosniff")
            await send(message)

        await app(scope, receive, send_with_policy)

    return protected


async def answer_routing_error(request: Request, error: Any) -> Response:
    return refusal(request, error.status_code, BY_STATUS.get(error.status_code, BY_STATUS[400]))


def application() -> Starlette:
    static = CheckedStaticFiles(
        directory=settings.FRONTEND_DIR / "static",
        packages=[("drf_spectacular_sidecar", "static"), ("engine.report", "static")],
    )
    return Starlette(
        middleware=[Middleware(with_browser_policy)],
        exception_handlers={HTTPException: answer_routing_error},
        routes=[
            Route("/media/{grant}/{name}", signed_media),
            *ROUTES,
            Mount("/static", public(GZipMiddleware(static, compresslevel=6))),
            Mount("", DjangoGateway()),
        ],
    )
