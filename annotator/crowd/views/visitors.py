"""The two pages that recruited people see: the way in and the way back."""

from datetime import timedelta
from http import HTTPStatus
from urllib.parse import urlsplit

from django.core.cache import cache
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.encoding import iri_to_uri
from django.views.decorators.http import require_safe

from annotator.crowd import arrivals, submissions
from annotator.crowd.models import Recruitment, Submission
from annotator.crowd.platforms.base import RefusedError, Status, UnavailableError
from annotator.web.middleware import content_policy
from annotator.work import handout
from annotator.work.tokens import ticket_for, ticket_path
from annotator.work.views import annotator_page, preview

THANKS_S = 2  # how long the thanks are shown before people are sent back
MAX_UNKNOWN_A_MINUTE = 30  # arrivals from one network address whom the platform does not know
REMEMBERED_FOR = timedelta(days=7)


@annotator_page
@require_safe
def join(request: HttpRequest, token: str) -> HttpResponse:
    recruitment = get_object_or_404(Recruitment, key=token)
    try:
        return _admit(request, recruitment)
    except RefusedError as error:
        return _notice(request, str(error), HTTPStatus.FORBIDDEN)
    except UnavailableError:
        message = "We could not check your place just now. Wait a moment, then reload this page."
        return _notice(request, message, HTTPStatus.SERVICE_UNAVAILABLE)


def _admit(request: HttpRequest, recruitment: Recruitment) -> HttpResponse:
    if not recruitment.launched_at and not recruitment.remote_id:
        raise RefusedError("This study has not opened yet.")
    participation = recruitment.platform.read_arrival(recruitment.offer, request.GET.dict())
    if participation is None:
        return preview(request, recruitment.study)
    # Limit only unknown arrivals, which each cost a call to the platform. Known people may share an address,
    # as in a lab.
    counter = f"unknown-arrivals:{request.META.get('REMOTE_ADDR')}"
    unknown = cache.get(counter, 0)
    if (
        unknown >= MAX_UNKNOWN_A_MINUTE
        and not submissions.submissions_for(recruitment, participation).exists()
    ):
        return _notice(request, "Too many tries. Wait a minute, then reload.", HTTPStatus.TOO_MANY_REQUESTS)
    if not recruitment.launched_at and not recruitment.platform.report(recruitment.offer, participation):
        return preview(request, recruitment.study)  # the researcher, trying out a draft
    tokens = [*request.COOKIES.values(), *request.GET.getlist(arrivals.PASS)]
    try:
        submission = arrivals.arrive(recruitment, participation, tokens)
    except arrivals.UnknownToPlatformError:
        cache.set(counter, unknown + 1, 60)
        raise
    if submissions.finish(submission):
        # Shown here, as a redirect would put their ticket in the address bar.
        return _farewell(request, submission)
    response = redirect(ticket_path(submission.ticket))
    if not recruitment.terms.has_api:
        response.set_cookie(
            f"ticket-{submission.pk}",
            submission.ticket.token,
            max_age=REMEMBERED_FOR,
            path="/join/",
            secure=request.is_secure(),
            httponly=True,
            samesite="Lax",
        )
    return response


@annotator_page
@require_safe
def finish(request: HttpRequest, token: str) -> HttpResponse:
    ticket = ticket_for(token)
    submission = get_object_or_404(Submission, ticket=ticket)
    if submissions.finish(submission):
        return _farewell(request, submission)
    if handout.has_work(ticket):
        return redirect(ticket_path(ticket))
    message = arrivals.EXCLUDED if ticket.annotator.excluded else arrivals.NO_CLIP
    return _notice(request, message, HTTPStatus.OK)


def _farewell(request: HttpRequest, submission: Submission) -> HttpResponse:
    submission.refresh_from_db()
    recruitment = submission.recruitment
    farewell = recruitment.platform.farewell(recruitment.offer, submission.participation)
    is_received = recruitment.terms.has_api and submission.status in (Status.SUBMITTED, Status.APPROVED)
    context = {"submission": submission, "farewell": farewell, "is_received": is_received}
    response = render(request, "crowd/finish.html", context)
    if farewell.fields:
        site = urlsplit(farewell.url)
        policy = content_policy(frame_ancestors="*", form_action=f"{site.scheme}://{site.netloc}")
        response["Content-Security-Policy"] = policy
    elif farewell.url and not is_received and not submission.is_gone:
        response["Refresh"] = f"{THANKS_S}; url={iri_to_uri(farewell.url)}"
    return response


def _notice(request: HttpRequest, message: str, status: HTTPStatus) -> HttpResponse:
    return render(request, "crowd/notice.html", {"message": message}, status=status)
