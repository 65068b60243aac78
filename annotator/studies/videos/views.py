from django.contrib import messages
from django.db import transaction
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse

from annotator.studies.access import member, owner
from annotator.studies.locking import lock_study
from annotator.studies.models import Study, Video
from annotator.studies.videos.clips import video_clip
from annotator.studies.videos.jobs import JOIN_UPLOAD, open_jobs, preparing_jobs
from annotator.studies.videos.library import delete_video
from annotator.web.middleware import frees_space
from annotator.web.shown import posted_ids, require_shown
from engine.video import VIDEO_SUFFIXES


@member
def videos(request: HttpRequest, study: Study) -> HttpResponse:
    if request.method == "POST":
        waiting = study.videos.filter(state=Video.State.READY, released=False)
        shown = waiting.filter(pk__in=posted_ids(request, "videos")) if "videos" in request.POST else waiting
        count = shown.update(released=True)
        messages.success(request, f"Annotators can now be given {count} more of the videos.")
        return redirect("videos", study.pk)
    rows = list(study.videos.all())
    uploads = list(study.uploads.filter(Q(video=None) | ~Q(refusal="")).defer("pieces"))
    jobs, checks = preparing_jobs(rows), open_jobs(JOIN_UPLOAD, "upload_id", [each.pk for each in uploads])
    context = {
        "study": study,
        "videos": [(video, jobs.get(video.pk)) for video in rows],
        "uploads": [(upload, checks.get(upload.pk)) for upload in uploads],
        "duration_ms": sum(video.duration_ms for video in rows),
        "unreleased": [video.pk for video in rows if video.state == Video.State.READY and not video.released],
        "suggestions": {
            key: sorted({getattr(v, key) for v in rows} - {""}) for key in ("recorder", "scenario")
        },
        "suffixes": sorted(VIDEO_SUFFIXES),
    }
    return render(request, "videos/list.html", context)


@owner
def private(request: HttpRequest, study: Study, video_id: int) -> HttpResponse:
    video = get_object_or_404(study.videos, pk=video_id)
    job = preparing_jobs([video]).get(video.pk)
    task = {
        "clip": None if job and job.unfinished else video_clip(video),
        "stretches": video.private_stretches,
        "url": reverse("api_video", args=[study.pk, video.pk]),
    }
    return render(request, "videos/private.html", {"study": study, "video": video, "job": job, "task": task})


@frees_space
@owner
def delete(request: HttpRequest, study: Study, video_id: int) -> HttpResponse:
    video = get_object_or_404(study.videos, pk=video_id)
    if request.method == "POST":
        with transaction.atomic():
            lock_study(study.pk)
            require_shown(request, video.assignments.count(), message="Work on this video has changed.")
            delete_video(video)
        messages.success(request, f"{video.name} is deleted.")
        return redirect("videos", study.pk)
    context = {"study": study, "video": video, "pieces_of_work": video.assignments.count()}
    return render(request, "videos/delete.html", context)
