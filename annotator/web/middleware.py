from collections.abc import Callable

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render

from annotator.storage import media
from annotator.web.errors import explain


def content_policy(**changes: str) -> str:
    """The content security policy. A view that needs more sets the header itself, naming only its changes."""
    sources = {
        "default_src": "'none'",
        "script_src": "'self'",
        "style_src": "'self'",
        "img_src": f"'self' data: {media.origin()}",
        "media_src": f"'self' blob: {media.origin()}",
        "connect_src": f"'self' {media.origin()}",
        "form_action": "'self'",
        "base_uri": "'none'",
        "frame_ancestors": "'none'",
    }
    return "; ".join(f"{name.replace('_', '-')} {value}" for name, value in (sources | changes).items())


class Middleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        return self.get_response(request)


class BrowserPolicy(Middleware):
    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        response = self.get_response(request)
        response.headers.setdefault("Content-Security-Policy", content_policy())
        response.headers.setdefault("Cache-Control", "private, no-cache")
        return response


class ReadableErrors(Middleware):
    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if explanation := explain(error):
            status, message = explanation
            return render(request, "refused.html", {"message": message}, status=status)
        return None
