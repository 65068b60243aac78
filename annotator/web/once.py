"""Makes every form safe to send twice, with no code in its view.

A form is identified by its values, one of which is new each time its page is shown. The first request stores
a `Receipt`. A form that changes something ends in a redirect, which the receipt records. A repeat gets the
same redirect, and never reaches the view.
"""

import json
import time
from datetime import timedelta
from hashlib import sha256

from django.contrib import messages
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.http import HttpRequest, HttpResponse, HttpResponseBase, HttpResponseRedirect
from django.middleware.csrf import CSRF_TOKEN_LENGTH
from django.utils import timezone
from django.utils.crypto import salted_hmac

from annotator.web.errors import asks_to_sign_in, is_api, refusal
from annotator.web.middleware import Middleware
from annotator.web.models import Receipt

PAGE_ID = "page_id"  # stands in for the CSRF token on pages that use no cookie
DOUBLE_CLICK = timedelta(minutes=1)
LIFETIME = timedelta(days=7)
PATIENCE_S = 20
POLL_S = 0.05

REPEATED = "You had already sent that form, so it was not carried out again."
UNFINISHED = "This form was already sent, and has no answer yet. Reload its page to see what became of it."


def repeat_key(request: HttpRequest) -> str | None:
    """A key that is the same for every repeat of one form.

    None if the request did not come from a page's form.
    """
    if request.method != "POST" or is_api(request):
        return None
    # A page's CSRF token is masked, and differs on each showing. A script sends the unmasked value.
    is_masked = len(request.POST.get("csrfmiddlewaretoken", "")) == CSRF_TOKEN_LENGTH
    if not is_masked and PAGE_ID not in request.POST:
        return None
    files = [
        (name, file.name, _digest(file)) for name in request.FILES for file in request.FILES.getlist(name)
    ]
    sent = json.dumps([request.get_full_path(), sorted(request.POST.lists()), files])
    return salted_hmac("a form as sent", sent, algorithm="sha256").hexdigest()


def _digest(file: UploadedFile) -> str:
    """Hash the file's content, because a corrected file often has the same name and size."""
    digest = sha256()
    for block in file.chunks():
        digest.update(block)
    file.seek(0)
    return digest.hexdigest()


class SentOnce(Middleware):
    """Gives a repeated form the first one's answer.

    It wraps the middleware that sets cookies, to record those too.
    """

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        response = self.get_response(request)
        if key := getattr(request, "receipt_key", None):
            _settle(key, response)
        return response

    def process_view(self, request: HttpRequest, *view: object) -> HttpResponse | None:
        if not (key := repeat_key(request)):
            return None
        deadline = time.monotonic() + PATIENCE_S
        while time.monotonic() < deadline:
            receipt, is_first = Receipt.objects.get_or_create(key=key)
            if is_first:
                request.receipt_key = key  # type: ignore[attr-defined]
                return None
            if receipt.location:
                return _answer_again(request, receipt)
            time.sleep(POLL_S)
        return refusal(request, 409, UNFINISHED)


@transaction.atomic
def _settle(key: str, response: HttpResponseBase) -> None:
    now, receipt = timezone.now(), Receipt.objects.filter(key=key)
    Receipt.objects.filter(sent_at__lt=now - LIFETIME).delete()
    Receipt.objects.filter(sent_at__lt=now - DOUBLE_CLICK).exclude(cookies=[]).update(cookies=[])
    if isinstance(response, HttpResponseRedirect) and not asks_to_sign_in(response):
        cookies = [cookie.OutputString() for cookie in response.cookies.values()]
        receipt.update(location=response.url, cookies=cookies, sent_at=now)
    else:
        receipt.delete()  # nothing was changed, so the form may be tried again


def _answer_again(request: HttpRequest, receipt: Receipt) -> HttpResponse:
    response = HttpResponseRedirect(receipt.location)
    if timezone.now() - receipt.sent_at < DOUBLE_CLICK:
        for cookie in receipt.cookies:  # the browser dropped the first answer, with its session and messages
            response.cookies.load(cookie)
    elif PAGE_ID not in request.POST:
        messages.warning(request, REPEATED)
    return response
