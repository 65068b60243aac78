"""The pages on annotators."""

from typing import Any

from django.core.paginator import Paginator
from django.db.models import F
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from annotator.results.truth import queries
from annotator.results.truth.flags import chunk_flags
from annotator.results.truth.jobs import UPDATE_STUDY
from annotator.results.truth.models import Profile
from annotator.results.truth.peers import stored_comparisons
from annotator.studies.access import member
from annotator.studies.models import Study
from annotator.work import people
from annotator.work.counting import submitted
from annotator.work.privacy import public_marks

PAGE_SIZE = 50
ORDERS = {
    "name": F("annotator__name").asc(),
    "chunks": F("chunks").desc(),
    **{
        name: F(name).asc(nulls_last=True)
        for name in ("agreement", "bias", "pace", "watched_share", "check_score")
    },
}


@member
def annotators(request: HttpRequest, study: Study) -> HttpResponse:
    order = ORDERS.get(request.GET.get("order", ""), ORDERS["name"])
    profiles = (
        Profile.objects.filter(annotator__study=study).select_related("annotator").order_by(order, "pk")
    )
    if request.GET.get("flagged"):
        profiles = profiles.exclude(flags=[])
    page = Paginator(profiles, PAGE_SIZE).get_page(request.GET.get("page"))
    return render(request, "truth/annotators.html", status_of(study) | {"page": page})


@member
def annotator(request: HttpRequest, study: Study, annotator_id: int) -> HttpResponse:
    person = get_object_or_404(study.annotators.select_related("profile"), pk=annotator_id)
    if request.method == "POST":
        people.set_excluded(person, request.POST.get("excluded") == "yes")
        return redirect(request.path)
    work = submitted(person.assignments.all()).select_related("video")
    page = Paginator(work.order_by("-pk"), PAGE_SIZE).get_page(request.GET.get("page"))
    comparisons, profile = stored_comparisons(page), getattr(person, "profile", None)
    rows = [
        {
            "assignment": assignment,
            "marks": len(public_marks(assignment.marks, assignment.video)),
            "comparison": (comparison := comparisons.get(assignment.pk)),
            "flags": chunk_flags(study, assignment, comparison),
        }
        for assignment in page
    ]
    compared = profile.labels if profile and not study.scheme.only else {}
    context = {
        **status_of(study),
        "person": person,
        "profile": profile,
        "labels": [(label, compared[label.key]) for label in study.scheme if label.key in compared],
        "page": page,
        "rows": rows,
    }
    return render(request, "truth/annotator.html", context)


def status_of(study: Study) -> dict[str, Any]:
    """What `truth/status.html` needs."""
    behind = not queries.is_current(study)
    return {
        "study": study,
        "behind": behind,
        "job": UPDATE_STUDY.jobs(study=study.pk).first() if behind else None,
    }
