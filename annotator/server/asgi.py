"""The web server's router. Whatever a slow client can hold up is async; Django gets the rest."""

from typing import cast

from django.conf import settings
from starlette.applications import Starlette
from starlette.middleware.gzip import GZipMiddleware
from starlette.requests import Request
from starlette.responses import FileResponse, PlainTextResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import Scope

from annotator.server.gateway import DjangoGateway
from annotator.storage import URL_LIFETIME_S, media
from annotator.storage.folder import FolderStorage
from annotator.studies.videos.routes import ROUTES
from annotator.web.access import token_holder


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
        "Content-Security-Policy": "sandbox",
        "X-Content-Type-Options": "nosniff",
    }
    return FileResponse(path, headers=headers, filename=download_as or None)


class CheckedStaticFiles(StaticFiles):
    """Browsers ask before they reuse a file, so an upgrade never mixes old and new modules."""

    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        response.headers["Cache-Control"] = "no-cache"
        return response


def application() -> Starlette:
    static = CheckedStaticFiles(
        directory=settings.FRONTEND_DIR / "static", packages=[("drf_spectacular_sidecar", "static")]
    )
    return Starlette(
        routes=[
            Route("/media/{grant}/{name}", signed_media),
            *ROUTES,
            Mount("/static", GZipMiddleware(static, compresslevel=6)),
            Mount("", DjangoGateway()),
        ]
    )
