"""The pages on which the researcher marks intervals: corrections and references."""

from typing import Any

from django.db.models import Avg, Count, Q
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse

from annotator.results.truth import queries
from annotator.results.truth.models import Correction
from annotator.studies.access import owner
from annotator.studies.models import Chunk, Study, Video
from annotator.studies.videos.clips import chunk_clip, video_clip
from annotator.work.handout import CHECK_EVERY
from annotator.work.models import Reference
from annotator.work.spans import to_intervals, to_spans
from engine.intervals import Intervals


@owner
def correct(request: HttpRequest, study: Study, video_id: int) -> HttpResponse:
    video = get_object_or_404(study.videos, pk=video_id)
    # Read before the truth: if a save comes between the two, this page is the one that is stale.
    correction = Correction.objects.filter(video=video).first() or Correction()
    truth = queries.stored_truth([video]).get(video.pk)
    overruled = to_intervals(correction.stretches)
    # The correction's own marks come as stored, so that the next save keeps all that is in them.
    others = [
        piece._asdict() | {"answers": dict(mark.answers)}
        for mark in (truth.marks(queries.open_questions(study)) if truth else [])
        for piece in Intervals([mark.interval]) - overruled
    ]
    task = {
        "url": reverse("api_correction", args=[study.pk, video.pk]),
        "clip": video_clip(video),
        "questions": [question | {"optional": True} for question in study.questions],
        "marks": correction.marks + others,
        "known": to_spans(truth.track.seen) if truth else [],
        "stretches": correction.stretches,
        "version": correction.version,
    }
    return _editor(request, "truth/correct.html", task, truth, study=study, video=video)


@owner
def reference(request: HttpRequest, study: Study, chunk_id: int) -> HttpResponse:
    chunk = get_object_or_404(Chunk.objects.select_related("video"), video__study=study, pk=chunk_id)
    stored = Reference.objects.filter(chunk=chunk).first()
    truth = queries.stored_truth([chunk.video]).get(chunk.video_id)
    suggested = to_spans(truth.track.marked & Intervals([chunk.interval])) if truth else []
    task = {
        "url": reverse("api_reference", args=[study.pk, chunk.pk]),
        "clip": chunk_clip(chunk),
        "marks": stored.marks if stored else suggested,
    }
    context = {
        "study": study,
        "video": chunk.video,
        "chunk": chunk,
        "stored": stored,
        "uses": Reference.Use.choices,
    }
    return _editor(request, "truth/reference.html", task, truth, **context)


@owner
def references(request: HttpRequest, study: Study) -> HttpResponse:
    videos = study.videos.filter(state=Video.State.READY).only("name", "study")
    chosen = next((video for video in videos if str(video.pk) == request.GET.get("video")), None)
    scored = Q(chunk__assignments__score__isnull=False)
    rows = Reference.objects.filter(chunk__video__study=study).select_related("chunk__video")
    context = {
        "study": study,
        "references": rows.annotate(
            scored=Count("chunk__assignments", filter=scored), score=Avg("chunk__assignments__score")
        ).order_by("chunk__video__name", "chunk__start_ms"),
        "videos": videos,
        "chosen": chosen or next(iter(videos), None),
        "check_every": CHECK_EVERY,
    }
    return render(request, "truth/references.html", context)


def _editor(
    request: HttpRequest, template: str, task: dict[str, Any], truth: queries.Truth | None, **context: Any
) -> HttpResponse:
    """The page or, when its script asks again because the video's address has expired, just the clip."""
    if "clip" in request.GET:
        return JsonResponse({"clip": task["clip"]})
    task["consensus"] = to_spans(truth.consensus.marked) if truth else []
    task["seen"] = to_spans(truth.consensus.seen) if truth else []
    return render(request, template, context | {"task": task})
