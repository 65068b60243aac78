"""The pages on agreement and on annotators."""

from typing import Any

from django.core.paginator import Paginator
from django.db.models import F
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from annotator.results.truth import queries
from annotator.results.truth.flags import flags
from annotator.results.truth.jobs import UPDATE_STUDY, request_study_update
from annotator.results.truth.models import Profile
from annotator.results.truth.places import bounds, savings
from annotator.results.truth.standing import standings_of
from annotator.studies.access import member
from annotator.studies.models import Study
from annotator.work import people
from annotator.work.models import Assignment
from engine.labels.tables import agreement_tables

PAGE_SIZE = 50
MAX_PEOPLE_IN_TABLE = 200
ORDERS = {
    "name": F("annotator__name").asc(),
    "chunks": F("chunks").desc(),
    **{
        name: F(name).asc(nulls_last=True)
        for name in ("agreement", "bias", "pace", "watched_share", "check_score")
    },
}


@member
def agreement(request: HttpRequest, study: Study) -> HttpResponse:
    if request.method == "POST":
        request_study_update(study.pk)
        return redirect(request.path)
    figures = queries.stored_agreement(study)
    tables = agreement_tables(figures) if figures else {}
    if figures and len(figures["people"]) > MAX_PEOPLE_IN_TABLE:
        del tables["people"]
    context = {"figures": figures, "tables": tables, "savings": savings(study), "bounds": bounds(study)}
    return render(request, "truth/agreement.html", _status(study) | context)


@member
def annotators(request: HttpRequest, study: Study) -> HttpResponse:
    order = ORDERS.get(request.GET.get("order", ""), ORDERS["name"])
    profiles = (
        Profile.objects.filter(annotator__study=study).select_related("annotator").order_by(order, "pk")
    )
    if request.GET.get("flagged"):
        profiles = profiles.exclude(flags=[])
    page = Paginator(profiles, PAGE_SIZE).get_page(request.GET.get("page"))
    return render(request, "truth/annotators.html", _status(study) | {"page": page})


@member
def annotator(request: HttpRequest, study: Study, annotator_id: int) -> HttpResponse:
    person = get_object_or_404(study.annotators.select_related("profile"), pk=annotator_id)
    if request.method == "POST":
        people.set_excluded(person, request.POST.get("excluded") == "yes")
        return redirect(request.path)
    submitted = person.assignments.filter(state=Assignment.State.SUBMITTED).select_related("video")
    page = Paginator(submitted.order_by("-pk"), PAGE_SIZE).get_page(request.GET.get("page"))
    standings, raised = standings_of(page), flags(study, page)
    rows = [(assignment, standings.get(assignment.pk), raised[assignment.pk]) for assignment in page]
    return render(
        request, "truth/annotator.html", {"study": study, "person": person, "page": page, "rows": rows}
    )


def _status(study: Study) -> dict[str, Any]:
    """What `truth/status.html` needs."""
    behind = not queries.is_current(study)
    return {
        "study": study,
        "behind": behind,
        "job": UPDATE_STUDY.jobs(study=study.pk).first() if behind else None,
    }
