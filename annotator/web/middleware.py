from collections.abc import Callable

from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase, HttpResponseNotAllowed

from annotator.storage import media
from annotator.storage.reserve import make_room
from annotator.web.access import AnyView
from annotator.web.errors import BY_STATUS, answer_page_error, is_api, refusal

LARGEST_ID = 2**63 - 1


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


def frees_space(view: AnyView) -> AnyView:
    """Mark a view that must work on a full disk, because it helps to free space."""
    view.frees_space = True  # type: ignore[attr-defined]
    return view


class RoomToDelete(Middleware):
    def process_view(self, request: HttpRequest, view: object, args: object, ids: object) -> None:
        if request.method == "DELETE" or (request.method == "POST" and hasattr(view, "frees_space")):
            make_room()


class EarlyRefusals(Middleware):
    """Refuses harmful requests before they reach a view."""

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        if "\0" in request.COOKIES.get(settings.SESSION_COOKIE_NAME, ""):  # PostgreSQL cannot look it up
            return refusal(request, 400, "Clear this site's cookies, and try again.")
        # The CSRF check reads the whole form, so a stranger's large one could fill the disk or tie up a
        # thread. The API is safe, as it authenticates before it reads the body.
        is_large = int(request.META.get("CONTENT_LENGTH") or 0) > settings.DATA_UPLOAD_MAX_MEMORY_SIZE
        if is_large and not is_api(request) and not request.user.is_authenticated:
            return refusal(request, 403, "Sign in, and send this again.")
        return self.get_response(request)

    def process_view(self, request: HttpRequest, view: object, args: object, ids: dict[str, object]) -> None:
        if any(isinstance(value, int) and value > LARGEST_ID for value in ids.values()):
            raise Http404  # SQLite would raise an error, where it should find nothing


class ReadableErrors(Middleware):
    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        response = self.get_response(request)
        if isinstance(response, HttpResponseNotAllowed):  # Django's response has an empty body
            allowed, response = response["Allow"], refusal(request, 405, BY_STATUS[405])
            response["Allow"] = allowed
        return response

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        return answer_page_error(request, error)
