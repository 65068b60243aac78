"""The page that tells how checking stands, and the page on which people check."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from annotator.accounts.views import researcher
from annotator.jobs import queue
from annotator.results.checking import handout, status
from annotator.results.checking.handout import Checker
from annotator.results.checking.jobs import is_updating, request_update
from annotator.results.checking.models import Checking
from annotator.results.detection.jobs import TRAIN
from annotator.results.detection.queries import choice_of
from annotator.studies.access import member, owner
from annotator.studies.models import Audience, Study, Video
from annotator.work import people
from annotator.work.briefing import briefing
from annotator.work.tokens import ticket_for, ticket_path
from annotator.work.views import annotator_page


@member
def checking(request: HttpRequest, study: Study) -> HttpResponse:
    if request.method == "POST":
        changes = {
            name: request.POST[name] == "yes" for name in ("running", "coders_too") if name in request.POST
        }
        handout.change_checking(study, **changes)
        return redirect("check" if changes.get("running") else "checking", study.pk)
    ready = study.videos.filter(state=Video.State.READY)
    context = {
        "study": study,
        "checking": Checking.of(study),
        "updating": is_updating(study),
        "choice": choice_of(study),
        "training": queue.needing_attention(study.pk).filter(function=TRAIN.path).first(),
        "has_videos": ready.exists(),
        "has_coders": study.annotators.filter(is_coder=True, user=None, excluded=False).exists(),
        "unreleased": ready.filter(released=False).count(),
        **status.describe(study),
    }
    return render(request, "checking/checking.html", context)


@owner
def check(request: HttpRequest, study: Study) -> HttpResponse:
    setup = {
        "next": reverse("api_next_checks", args=[study.pk]),
        "home": reverse("checking", args=[study.pk]),
    }
    return _editor(request, Checker(study, user=researcher(request)), setup)


@annotator_page
def coder_page(request: HttpRequest, token: str) -> HttpResponse:
    ticket = ticket_for(token)
    if ticket.annotator.is_coder and people.owes_consent(ticket.annotator):
        return redirect(ticket_path(ticket))
    setup = {"next": reverse("coder_next_checks", args=[token]), "home": ticket_path(ticket), "by_link": True}
    return _editor(request, Checker.of(ticket), setup)


def _editor(request: HttpRequest, checker: Checker, setup: dict[str, Any]) -> HttpResponse:
    checker.require_allowed()
    request_update(checker.study.pk)  # what others left unanswered returns to the queue
    context = briefing(checker.study, Audience.NAMED) | {"setup": setup}
    return render(request, "checking/check.html", context)
