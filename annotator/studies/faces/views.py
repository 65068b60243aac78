from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_POST

from annotator.studies.access import owner
from annotator.studies.design.settings import save_design
from annotator.studies.faces.guards import awaits_blurring
from annotator.studies.faces.jobs import search_jobs
from annotator.studies.locking import lock_study
from annotator.studies.models import Audience, Study
from annotator.studies.videos.clips import video_clip
from annotator.studies.videos.jobs import preparing_jobs


@owner
def review(request: HttpRequest, study: Study, video_id: int) -> HttpResponse:
    video = get_object_or_404(study.videos, pk=video_id)
    searching = search_jobs([video]).get(video.pk)
    task = {
        "clip": video_clip(video, Audience.MEMBERS),
        "url": reverse("api_video", args=[study.pk, video.pk]),
    }
    context = {
        "study": study,
        "video": video,
        "task": task,
        "is_searching": bool(searching),
        "job": searching or preparing_jobs([video]).get(video.pk),
        "awaits_blurring": awaits_blurring(video),
    }
    return render(request, "faces/review.html", context)


@owner
@require_POST
def choose(request: HttpRequest, study: Study) -> HttpResponse:
    """Store the owner's first choice.

    Later ones are ignored, so that a stale page cannot turn blurring off.
    """
    with transaction.atomic():
        lock_study(study.pk)
        study.refresh_from_db()
        if study.blur_faces is None and request.POST.get("blur") in ("yes", "no"):
            study.blur_faces = request.POST["blur"] == "yes"
            save_design(study)
    back = request.POST.get("next", "")
    is_ours = back.startswith("/") and url_has_allowed_host_and_scheme(back, allowed_hosts=None)
    return redirect(back if is_ours else reverse("settings", args=[study.pk]))
