"""A form that arrives after its session has expired is kept, and sent again once the user has signed in."""

from django.contrib.auth.forms import AuthenticationForm
from django.core import signing
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render

from annotator.web.access import Access
from annotator.web.errors import asks_to_sign_in, refusal, typed_texts
from annotator.web.middleware import Middleware

HELD = "held"
TOKEN = "csrfmiddlewaretoken"
STALE = "This page is out of date, and nothing was changed. Reload it, with cookies allowed for this site."


class HeldForms(Middleware):
    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        response = self.get_response(request)
        return _hold(request) if asks_to_sign_in(response) and _can_hold(request) else response


def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    """Answer a failed CSRF check.

    This is usually harmless: signing in invalidates the forms in other tabs.
    """
    return _hold(request) if _can_hold(request) else refusal(request, 403, STALE)


def offer_again(request: HttpRequest, held: str) -> HttpResponse:
    try:
        action, fields = signing.loads(held, salt=HELD)
    except signing.BadSignature:
        return refusal(request, 403, STALE)
    context = {"action": action, "fields": fields, "typed": typed_texts(fields)}
    return render(request, "held.html", context)


def _can_hold(request: HttpRequest) -> bool:
    """Never hold a form from another site. Offering to send it again would complete a CSRF attack."""
    if request.method != "POST" or TOKEN not in request.POST or not request.resolver_match:
        return False
    is_ours = getattr(request, "csrf_processing_done", False) or _is_from_here(request)
    needs_account = getattr(request.resolver_match.func, "access", None) not in (Access.PUBLIC, Access.TOKEN)
    has_password = any("password" in name for name in request.POST)
    return is_ours and needs_account and not has_password and not request.FILES


def _is_from_here(request: HttpRequest) -> bool:
    return request.headers.get("Origin") == f"{request.scheme}://{request.get_host()}"


def _hold(request: HttpRequest) -> HttpResponse:
    fields = [(name, value) for name, values in request.POST.lists() for value in values if name != TOKEN]
    held = signing.dumps([request.get_full_path(), fields], salt=HELD, compress=True)
    if request.user.is_authenticated:
        response = offer_again(request, held)
    else:
        response = render(request, "accounts/sign_in.html", {"form": AuthenticationForm(), HELD: held})
    response.status_code = 403
    return response
