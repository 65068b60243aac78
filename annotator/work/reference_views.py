"""Practice and tests: the study's references, and the people whom the entry test has stopped."""

from django.contrib import messages
from django.db.models import Avg, Count, Prefetch, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from annotator.studies.access import owner
from annotator.studies.models import Study, Video
from annotator.work import entry
from annotator.work.handout import CHECK_EVERY
from annotator.work.models import Assignment, Reference

MOST_PEOPLE_SHOWN = 200


@owner
def references(request: HttpRequest, study: Study) -> HttpResponse:
    videos = study.videos.filter(state=Video.State.READY).only("name", "study", "state")
    chosen = next((video for video in videos if str(video.pk) == request.GET.get("video")), None)
    rows = Reference.objects.filter(chunk__video__study=study).select_related("chunk__video").defer("marks")
    scored = Count("chunk__assignments", filter=Q(chunk__assignments__score__isnull=False))
    rows = rows.annotate(scored=scored, score=Avg("chunk__assignments__score"))
    tests = entry.tests_taken(Assignment.objects.only("annotator", "state", "score")).prefetch_related(
        "problems"
    )
    stopped = study.annotators.filter(failed_test=True, excluded=False).order_by("-pk")[:MOST_PEOPLE_SHOWN]
    context = {
        "study": study,
        "references": [
            (row, [label.name for label in study.scheme.active if label.key not in row.labels])
            for row in rows.order_by("chunk__video__name", "chunk__start_ms")
        ],
        "stopped": [
            (person, entry.mean_score(person.tests))
            for person in stopped.prefetch_related(Prefetch("assignments", tests, to_attr="tests"))
        ],
        "videos": videos,
        "chosen": chosen or next(iter(videos), None),
        "check_every": CHECK_EVERY,
    }
    return render(request, "work/references.html", context)


@owner
@require_POST
def let_in(request: HttpRequest, study: Study, annotator_id: int) -> HttpResponse:
    person = get_object_or_404(study.annotators, pk=annotator_id)
    entry.let_in(person)
    messages.success(request, f"{person.name} can go on by their link. Linger sends them no message.")
    return redirect("references", study.pk)
