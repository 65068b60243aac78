"""Serving waveforms. They pass through the server, as a page's script may not read files from a bucket."""

from django.core import signing
from django.http import Http404, HttpRequest, HttpResponse
from django.urls import reverse
from django.views.decorators.http import require_GET

from annotator.storage import URL_LIFETIME_S, media
from annotator.web.access import token_holder

_SALT = "waveform"


def waveform_token(key: str) -> str:
    return signing.dumps(key, salt=_SALT)


def waveform_url(key: str) -> str:
    return reverse("waveform", args=[waveform_token(key)])


@token_holder
@require_GET
def waveform(request: HttpRequest, token: str) -> HttpResponse:
    try:
        with media.fetched(signing.loads(token, salt=_SALT, max_age=URL_LIFETIME_S)) as path:
            return HttpResponse(path.read_bytes(), content_type="application/octet-stream")
    except (signing.BadSignature, FileNotFoundError) as error:
        raise Http404 from error
