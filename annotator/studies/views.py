"""The list of studies, and a study's jobs."""

from typing import cast

from django import forms
from django.contrib import messages
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.db.models import Count, Min, Q, Sum
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from annotator.accounts.views import researcher
from annotator.jobs import queue
from annotator.jobs.models import Job, Lane
from annotator.studies.access import member, owner
from annotator.studies.design.starting import PRESET, read_start, starts_for
from annotator.studies.lifecycle import create_study, delete_study
from annotator.studies.locking import lock_study
from annotator.studies.models import Study, Video
from annotator.web.access import signed_in
from annotator.web.middleware import frees_space
from annotator.web.shown import require_shown
from engine.errors import InputError

MOST_NOTES = 8


class NewStudyForm(forms.Form):
    name = forms.CharField(label="Name of a new study", max_length=200)
    start = forms.ChoiceField(
        label="Start from", required=False, help_text="You can change the labels later, under Settings."
    )
    file = forms.FileField(
        label="Or from a file",
        required=False,
        max_length=255,
        help_text="A BORIS project, an ELAN template, or a scheme that Linger wrote.",
    )


@signed_in
def studies(request: HttpRequest) -> HttpResponse:
    form, user = NewStudyForm(request.POST or None, request.FILES or None), researcher(request)
    cast(forms.ChoiceField, form.fields["start"]).choices = starts_for(user)
    if form.is_valid():
        try:
            return _create(request, **form.cleaned_data)
        except InputError as error:
            form.add_error("file", str(error))
    mine = Study.objects.filter(members__user=researcher(request)).order_by("-created_at")
    totals = mine.annotate(
        video_count=Count("videos"),
        duration_ms=Sum("videos__duration_ms", default=0),
        first_video_id=Min("videos", filter=Q(videos__state=Video.State.READY)),
    )
    return render(request, "studies/list.html", {"form": form, "studies": totals})


def _create(request: HttpRequest, name: str, start: str, file: UploadedFile | None) -> HttpResponse:
    """Create a study. If its scheme is empty or came from a file, lead the user there first."""
    begun = read_start(researcher(request), start or PRESET, file)
    study = create_study(name, researcher(request), begun.labels, instructions=begun.instructions)
    if begun.notes:
        messages.warning(request, " ".join(begun.notes[:MOST_NOTES]))
    return redirect("settings" if file or not begun.labels else "overview", study.pk)


@frees_space
@owner
def delete(request: HttpRequest, study: Study) -> HttpResponse:
    typed = request.POST.get("name")
    if typed is not None and typed.strip() == study.name:
        with transaction.atomic():
            lock_study(study.pk)
            require_shown(request, _contents(study), message="The study has more or less in it by now.")
            delete_study(study)
        messages.success(request, f"“{study.name}” is deleted.")
        return redirect("studies")
    context = {"study": study, "contents": _contents(study), "mistyped": typed is not None}
    return render(request, "studies/delete.html", context)


def _contents(study: Study) -> dict[str, int]:
    return {"videos": study.videos.count(), "annotators": study.annotators.count()}


@member
def jobs(request: HttpRequest, study: Study) -> HttpResponse:
    finished = Job.objects.filter(study_id=study.pk, lane=Lane.LONG, state__in=["done", "cancelled"])
    context = {
        "study": study,
        "jobs": queue.needing_attention(study.pk)[:200],
        "finished": finished.order_by("-pk")[:20],
    }
    return render(request, "studies/jobs.html", context)


@owner
@require_POST
def steer_job(request: HttpRequest, study: Study, job_id: int) -> HttpResponse:
    job = get_object_or_404(Job, pk=job_id, study_id=study.pk)
    if request.POST.get("action") == "retry":
        queue.retry(job)
    else:
        queue.call_off(job)
    return redirect("jobs", study.pk)
