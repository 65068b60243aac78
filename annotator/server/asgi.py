"""The web server's router. Whatever a slow client can hold up is async; Django gets the rest."""

from typing import cast

from django.conf import settings
from starlette.applications import Starlette
from starlette.datastructures import MutableHeaders
from starlette.middleware import Middleware
from starlette.middleware.gzip import GZipMiddleware
from starlette.requests import Request
from starlette.responses import FileResponse, PlainTextResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from annotator.server.gateway import DjangoGateway
from annotator.storage import URL_LIFETIME_S, media
from annotator.storage.folder import FolderStorage
from annotator.studies.videos.routes import ROUTES
from annotator.web.access import public, token_holder
from annotator.web.middleware import content_policy


@token_holder
async def signed_media(request: Request) -> Response:
    storage = cast(object, media)
    granted = isinstance(storage, FolderStorage) and storage.granted(request.path_params["grant"])
    if not granted:
        return PlainTextResponse("This address has expired. Reload the page that gave it.", 403)
    path, download_as = granted
    if not path.is_file():
        return PlainTextResponse("This file has been withdrawn.", 404)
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


def application() -> Starlette:
    static = CheckedStaticFiles(
        directory=settings.FRONTEND_DIR / "static", packages=[("drf_spectacular_sidecar", "static")]
    )
    return Starlette(
        middleware=[Middleware(with_browser_policy)],
        routes=[
            Route("/media/{grant}/{name}", signed_media),
            *ROUTES,
            Mount("/static", public(GZipMiddleware(static, compresslevel=6))),
            Mount("", DjangoGateway()),
        ],
    )
