from typing import Any

from django import forms
from django.contrib import messages
from django.core.files.uploadedfile import UploadedFile
from django.core.paginator import Paginator
from django.db import transaction
from django.db.models import Q, prefetch_related_objects
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse

from annotator.studies.access import member, owner
from annotator.studies.faces.jobs import search_jobs
from annotator.studies.locking import lock_study
from annotator.studies.models import Audience, Study, Video
from annotator.studies.videos import describing
from annotator.studies.videos.clips import video_clip
from annotator.studies.videos.columns import MAX_NAME_CHARACTERS, Filter
from annotator.studies.videos.jobs import JOIN_UPLOAD, preparing_jobs
from annotator.studies.videos.joining import join_videos, offered_recordings
from annotator.studies.videos.library import delete_video
from annotator.studies.videos.releasing import release_videos
from annotator.web.middleware import frees_space
from annotator.web.shown import posted_ids, require_shown
from engine.errors import InputError
from engine.formats.values import listed
from engine.video import VIDEO_SUFFIXES

JOINED_AT_ONCE = 8
VIDEOS_PER_PAGE = 50


class TableForm(forms.Form):
    table = forms.FileField(
        label="From a table",
        help_text="A CSV or Excel file with a column “video”, and any others. Empty cells change nothing.",
    )


class ColumnForm(forms.Form):
    name = forms.CharField(
        label="Or type into a new column", max_length=MAX_NAME_CHARACTERS, help_text="Such as “condition”."
    )


class JoinForm(forms.Form):
    def __init__(self, data: QueryDict | None, study: Study) -> None:
        super().__init__(data)
        choices = [("", ""), *study.videos.exclude(state=Video.State.AWAITED).values_list("pk", "name")]
        for number in range(1, JOINED_AT_ONCE + 1):
            self.fields[f"part_{number}"] = forms.TypedChoiceField(
                label=f"Part {number}", choices=choices, coerce=int, required=False
            )


@member
def videos(request: HttpRequest, study: Study) -> HttpResponse:
    action = request.POST.get("action", "release") if request.method == "POST" else ""
    table_form = TableForm(request.POST, request.FILES) if action == "table" else TableForm()
    column_form = ColumnForm(request.POST if action == "add_column" else None)
    try:
        if action == "release":
            _release(request, study)
        elif action == "remove_column":
            describing.remove_column(study, request.POST.get("column", "").replace("\0", ""))
        elif table_form.is_valid():
            _read_table(request, study, table_form.cleaned_data["table"])
        elif column_form.is_valid():
            describing.add_column(study, column_form.cleaned_data["name"])
    except InputError as error:
        (table_form if table_form.is_bound else column_form).add_error(None, str(error))
    if action and not table_form.errors and not column_form.errors:
        return redirect(request.get_full_path() if action == "release" else request.path)
    context = {"table_form": table_form, "column_form": column_form}
    return render(request, "videos/list.html", context | _listing(request, study))


def _release(request: HttpRequest, study: Study) -> None:
    shown = study.videos.filter(pk__in=posted_ids(request, "videos"))
    count = release_videos(request, study, shown if "videos" in request.POST else study.videos.all())
    messages.success(request, f"Annotators can now be given {count} more of the videos.")


def _read_table(request: HttpRequest, study: Study, file: UploadedFile) -> None:
    count, unknown = describing.apply_file(study, file)
    messages.success(request, f"The table describes {count} of the videos.")
    if unknown:
        messages.warning(request, f"The study has no video {listed(unknown)}, so that was left out.")


def _listing(request: HttpRequest, study: Study) -> dict[str, Any]:
    all_videos = list(study.videos.all())
    found = Filter(study, all_videos, request.GET)
    columns, sought = found.columns, request.GET.get("name", "").strip()
    rows = [video for video in found.videos if sought.casefold() in video.name.casefold()]
    if len(rows) > VIDEOS_PER_PAGE:  # whoever has just added a video should not have to look for it
        rows.sort(key=lambda video: video.state != Video.State.PREPARING)
    page = Paginator(rows, VIDEOS_PER_PAGE).get_page(request.GET.get("page"))
    prefetch_related_objects(list(page), "chapters")
    uploads = list(study.uploads.filter(Q(video=None) | ~Q(refusal="")).defer("pieces"))
    jobs = search_jobs(page) | preparing_jobs(page)
    checks = JOIN_UPLOAD.open_jobs("upload_id", [each.pk for each in uploads])
    return {
        "study": study,
        "filter": found,
        "sought": sought,
        "columns": columns,
        "page": page,
        "recordings": offered_recordings(all_videos),
        "videos": [
            (video, jobs.get(video.pk), [(name, video.detail(name)) for name in columns]) for video in page
        ],
        "uploads": [(upload, checks.get(upload.pk)) for upload in uploads],
        "duration_ms": sum(video.duration_ms for video in rows),
        "unreleased": [video.pk for video in rows if video.state == Video.State.READY and not video.released],
        "suggestions": [found.facets.get(name, []) for name in (*Video.BUILT_IN_DETAILS, *columns)],
        "suffixes": sorted(VIDEO_SUFFIXES),
    }


@owner
def join(request: HttpRequest, study: Study) -> HttpResponse:
    form = JoinForm(request.POST or None, study)
    if form.is_valid():
        try:
            video = join_videos(study, list(filter(None, form.cleaned_data.values())))
        except InputError as error:
            form.add_error(None, str(error))
        else:
            messages.success(request, f"They are now one video, {video.name}.")
            return redirect("videos", study.pk)
    return render(request, "videos/join.html", {"study": study, "form": form})


@owner
def private(request: HttpRequest, study: Study, video_id: int) -> HttpResponse:
    video = get_object_or_404(study.videos, pk=video_id)
    job = preparing_jobs([video]).get(video.pk)
    task = {
        "clip": None if job and job.unfinished else video_clip(video, Audience.MEMBERS),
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
