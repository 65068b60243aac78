"""The pages that annotators, coders and recorders see. They use no cookie, so they work in a frame."""

from collections.abc import Callable
from functools import wraps
from http import HTTPStatus
from typing import Any

from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.csrf import csrf_exempt

from annotator.storage import media
from annotator.studies.design.examples import shown_examples
from annotator.studies.models import Audience, Study
from annotator.studies.videos.clips import video_clip
from annotator.web.access import token_holder
from annotator.web.errors import GoneError
from annotator.web.middleware import content_policy
from annotator.web.shown import is_as_shown
from annotator.work import arrivals, entry, handout, people, recorders, references, tasks
from annotator.work.briefing import briefing
from annotator.work.coding import duties
from annotator.work.coding.duty_list import duty_list
from annotator.work.models import Assignment, Ticket
from annotator.work.tokens import open_link_for, ticket_for, ticket_path

Page = Callable[..., HttpResponse]
NOT_READY = "This video is being prepared. Please reload this page in a minute."
NO_LONGER_THERE = "What it led to is no longer there. Open the link that you were first given."


def annotator_page(view: Page) -> Page:
    """Decorate a page for annotators. It may be framed, sends no Referer, and explains a dead link."""

    @token_holder
    @csrf_exempt  # no cookie is involved: the token is the proof
    @wraps(view)
    def page(request: HttpRequest, *args: Any, **parameters: Any) -> HttpResponse:
        try:
            response = view(request, *args, **parameters)
        except (Http404, PermissionDenied) as error:
            status = HTTPStatus.NOT_FOUND if isinstance(error, Http404) else HTTPStatus.FORBIDDEN
            text = str(error) if isinstance(error, GoneError | PermissionDenied) else NO_LONGER_THERE
            response = _message(request, "This link does not work", text, status=status)
        except arrivals.NoRoomError as error:
            response = _message(request, "No place is free", str(error), status=HTTPStatus.CONFLICT)
        response.headers.setdefault("Content-Security-Policy", content_policy(frame_ancestors="*"))
        response["Referrer-Policy"] = "no-referrer"
        response["X-Robots-Tag"] = "noindex"
        return response

    return page


def preview(request: HttpRequest, study: Study) -> HttpResponse:
    """The instructions alone, for someone who has not accepted the task and so may see no video."""
    return render(request, "work/welcome.html", briefing(study, Audience.CROWD, []))


@annotator_page
def open_link(request: HttpRequest, token: str) -> HttpResponse:
    link = open_link_for(token)
    if request.method != "POST" or (link.study.consent and not _agrees(request, link.study)):
        return _welcome(request, link.study, bool(link.study.consent), open_token=token)
    ticket = arrivals.arrive(link, request.META.get("REMOTE_ADDR", ""))
    if link.study.consent:
        people.record_consent(ticket.annotator)
    return redirect(ticket_path(ticket))


@annotator_page
def home(request: HttpRequest, token: str) -> HttpResponse:
    """Whatever this person should see now: instructions, their chunk, their videos, or the end."""
    ticket = ticket_for(token)
    annotator = ticket.annotator
    if request.method == "POST":
        return _begin(request, ticket)
    if practised := _practice_before_reload(request, ticket):
        return _editor(request, ticket, *practised)
    if annotator.is_coder and annotator.excluded:
        return _message(request, "Thank you", "Your part in this study has ended.")
    if not annotator.has_list and not handout.has_work(ticket):
        return _closing(request, ticket)
    if people.owes_consent(annotator):
        return _welcome(request, annotator.study, ask_consent=True)
    if annotator.recorder:
        return _recorders_videos(request, ticket)
    if annotator.is_coder:
        context = briefing(annotator.study, Audience.NAMED) | duty_list(annotator)
        return render(request, "coding/duty_list.html", context | {"ticket": ticket})
    if assignment := handout.current(ticket):
        return _editor(request, ticket, assignment)
    return _welcome(request, annotator.study, ask_consent=False)


@annotator_page
def stop(request: HttpRequest, token: str) -> HttpResponse:
    """Stop working. A GET leads back to the work instead, because people bookmark this address."""
    ticket = ticket_for(token)
    if request.method != "POST":
        return redirect(ticket_path(ticket))
    handout.release(ticket)
    text = "Your work is saved. You can close this page, and come back by this link."
    return _message(request, "Thank you", text, back=ticket_path(ticket))


@annotator_page
def example(request: HttpRequest, token: str, example_id: int) -> HttpResponse:
    """Redirect to an example's film.

    Unlike the film's address, this one does not expire during a long sitting.
    """
    annotator = ticket_for(token).annotator
    for shown, film in shown_examples(annotator.study, tasks.audience_of(annotator)).items():
        if shown.pk == example_id:
            return redirect(media.signed_url(film.key))
    raise Http404


@annotator_page
def recorder_video(request: HttpRequest, token: str, video_id: int) -> HttpResponse:
    ticket = ticket_for(token)
    video = get_object_or_404(recorders.recorded_by(ticket.annotator), pk=video_id)
    if blocked := _page_if_blocked(request, ticket):
        return blocked
    if request.method == "POST" and "reopen" in request.POST:
        recorders.reopen(ticket, video)
        return redirect("recorder_video", token, video_id)
    assignment = recorders.open_video(ticket, video)
    if assignment.state == Assignment.State.SUBMITTED:
        return redirect(ticket_path(ticket))
    return _editor(request, ticket, assignment)


@annotator_page
def coder_duty(request: HttpRequest, token: str, number: int) -> HttpResponse:
    ticket = ticket_for(token)
    get_object_or_404(ticket.annotator.duties, number=number)
    if blocked := _page_if_blocked(request, ticket):
        return blocked
    assignment = duties.open_duty(ticket, number, reopen="reopen" in request.POST)
    if assignment is None or assignment.state == Assignment.State.SUBMITTED:
        return redirect(ticket_path(ticket))
    return redirect(request.path) if request.method == "POST" else _editor(request, ticket, assignment)


def _page_if_blocked(request: HttpRequest, ticket: Ticket) -> HttpResponse | None:
    """The response for someone who cannot begin yet, as consent or labels are missing. Otherwise None."""
    if people.owes_consent(ticket.annotator):
        return redirect(ticket_path(ticket))
    if ticket.annotator.study.scheme.active:
        return None
    text = "The researcher has not said yet what to mark. Please come back later."
    return _message(request, "Nothing to mark", text, back=ticket_path(ticket))


@annotator_page
def recorder_private(request: HttpRequest, token: str, video_id: int) -> HttpResponse:
    ticket = ticket_for(token)
    video = get_object_or_404(recorders.recorded_by(ticket.annotator), pk=video_id)
    clip = video_clip(video, Audience.NAMED)
    if clip is None:
        return _message(request, "One moment", NOT_READY, back=ticket_path(ticket))
    data = {
        "clip": clip,
        "clip_url": reverse("recorder_clip", args=[token, video_id]),
        "hide_url": reverse("recorder_hide", args=[token, video_id]),
        "home": ticket_path(ticket),
    }
    return render(request, "work/private.html", {"video": video, "data": data})


def _begin(request: HttpRequest, ticket: Ticket) -> HttpResponse:
    annotator = ticket.annotator
    if people.owes_consent(annotator):
        if not _agrees(request, annotator.study):
            return _welcome(request, annotator.study, ask_consent=True)
        people.record_consent(annotator)
    if not annotator.has_list:
        arrivals.take(ticket)
    return redirect(ticket_path(ticket))


def _agrees(request: HttpRequest, study: Study) -> bool:
    """Whether the box was ticked under the text as it is now."""
    return "consent" in request.POST and is_as_shown(request, study.consent)


def _welcome(request: HttpRequest, study: Study, ask_consent: bool, open_token: str = "") -> HttpResponse:
    context = {"can_begin": True, "ask_consent": ask_consent, "open_token": open_token}
    context["consent_changed"] = ask_consent and not is_as_shown(request, study.consent)
    return render(request, "work/welcome.html", briefing(study, Audience.CROWD) | context)


def _practice_before_reload(request: HttpRequest, ticket: Ticket) -> tuple[Assignment, object] | None:
    """After a reload, the practice chunk whose feedback was on screen, and that feedback.

    `after` is its task's key.
    """
    number = request.GET.get("after", "").partition("@")[0]
    if not number.isdecimal() or ticket.annotator.excluded:
        return None
    assignment = ticket.annotator.assignments.filter(pk=number).first()
    feedback = assignment and references.feedback(assignment)
    return (assignment, feedback) if assignment and feedback else None


def _editor(
    request: HttpRequest, ticket: Ticket, assignment: Assignment, feedback: object = None
) -> HttpResponse:
    task = tasks.describe_task(assignment, ticket, handout.ticket_counts(ticket))
    if task is None:
        return _message(request, "One moment", NOT_READY, back=ticket_path(ticket))
    study = ticket.annotator.study
    shown = shown_examples(study, audience := tasks.audience_of(ticket.annotator))
    examples = [(reverse("example", args=[ticket.token, each.pk]), each) for each in shown]
    open_token = ticket.open_link.token if ticket.open_link else ""
    data = {"task": task, "home": ticket_path(ticket), "open_token": open_token, "feedback": feedback}
    context = briefing(study, audience, examples, assignment.scheme) | {"ticket": ticket, "data": data}
    return render(request, "work/annotate.html", context)


def _recorders_videos(request: HttpRequest, ticket: Ticket) -> HttpResponse:
    study = ticket.annotator.study
    by_video = {assignment.video_id: assignment for assignment in ticket.annotator.assignments.order_by("pk")}
    videos = [(video, by_video.get(video.pk)) for video in recorders.recorded_by(ticket.annotator)]
    context = briefing(study, Audience.NAMED) | {"ticket": ticket, "videos": videos}
    return render(request, "work/videos.html", context)


def _closing(request: HttpRequest, ticket: Ticket) -> HttpResponse:
    if ticket.finish_route:
        return redirect(ticket.finish_route, ticket.token)
    so_far = handout.ticket_counts(ticket)
    if ticket.annotator.failed_test:
        text = entry.why_stopped(ticket.annotator)
    elif so_far.done:
        text = (
            f"Your work on {so_far.done} chunk{'s' * (so_far.done > 1)} is saved. There are no more for you."
        )
    else:
        return _message(request, "Nothing to mark", "There are no chunks for you at the moment.")
    return _message(request, "Thank you", text)


def _message(
    request: HttpRequest, heading: str, text: str, back: str = "", status: int = 200
) -> HttpResponse:
    return render(
        request, "work/message.html", {"heading": heading, "text": text, "back": back}, status=status
    )
