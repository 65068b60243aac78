"""The pages on which the researcher marks intervals: corrections and references."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse

from annotator.results.truth import queries
from annotator.results.truth.models import Correction
from annotator.results.truth.reconciling import describe_coders
from annotator.studies.access import owner
from annotator.studies.models import Audience, Chunk, Study, Video
from annotator.studies.videos.clips import chunk_clip, video_clip
from annotator.work.marks import StoredMark, in_order, lenient
from annotator.work.models import Reference
from annotator.work.privacy import public_marks
from annotator.work.references import version_of
from annotator.work.spans import to_labelled_spans
from annotator.work.tasks import describe_rules
from engine.intervals import Intervals


@owner
def correct(request: HttpRequest, study: Study, video_id: int) -> HttpResponse:
    video = get_object_or_404(study.videos, pk=video_id)
    if "clip" in request.GET:  # an open page asks often, as addresses expire and time can become private
        return JsonResponse({"clip": video_clip(video, Audience.MEMBERS)})
    # Read the correction before the truth. If a save comes in between, this page counts as stale and loses
    # nothing.
    correction = Correction.objects.filter(video=video).first() or Correction()
    results = queries.stored_truth([video]).get(video.pk, {})
    overruled, marks = correction.time_by_label, public_marks(correction.marks, video)
    # The correction's own marks come as stored, so that the next save keeps all that is in them.
    others = [
        mark
        for key, result in results.items()
        for mark in queries.stored_marks(key, result.truth.outside(overruled.get(key, Intervals())))
    ]
    labels = [label for label in study.scheme if not label.retired or label.key in results]
    task = {
        "url": reverse("api_correction", args=[study.pk, video.pk]),
        "clip": video_clip(video, Audience.MEMBERS),
        **describe_rules([lenient(label.spec) for label in labels]),
        "marks": in_order(marks + others),
        "known": to_labelled_spans({key: result.track.seen for key, result in results.items()}),
        "stretches": correction.stretches,
        "version": correction.version,
        "settled": correction.settled,
        **describe_coders(study, video, [label.key for label in labels]),
    }
    return _editor(request, "truth/correct.html", task, video, results, study=study)


@owner
def reference(request: HttpRequest, study: Study, chunk_id: int) -> HttpResponse:
    chunk = get_object_or_404(Chunk.objects.select_related("video"), video__study=study, pk=chunk_id)
    if "clip" in request.GET:
        return JsonResponse({"clip": chunk_clip(chunk, Audience.MEMBERS)})
    stored = Reference.objects.filter(chunk=chunk).first()
    results = queries.stored_truth([chunk.video]).get(chunk.video_id, {})
    labels, marks = study.scheme.active, list[StoredMark]()
    elsewhere = Intervals([(0, chunk.video.duration_ms)]) - Intervals([chunk.interval])
    given = public_marks(stored.marks, chunk.video) if stored else []
    for key in (label.key for label in labels):
        if stored and key in stored.labels:
            marks += [mark for mark in given if mark["label"] == key]
        elif key in results:  # the truth so far is a good start
            marks += [
                mark | {"answers": {}}
                for mark in queries.stored_marks(key, results[key].truth.outside(elsewhere))
            ]
    task = {
        "url": reverse("api_reference", args=[study.pk, chunk.pk]),
        "clip": chunk_clip(chunk, Audience.MEMBERS),
        **describe_rules([replace(lenient(label.spec), questions=[]) for label in labels]),
        "marks": in_order(marks),
        "version": version_of(stored),
    }
    context = {
        "study": study,
        "chunk": chunk,
        "stored": stored,
        "uses": Reference.Use.choices,
    }
    return _editor(request, "truth/reference.html", task, chunk.video, results, **context)


def _editor(
    request: HttpRequest,
    template: str,
    task: dict[str, Any],
    video: Video,
    results: Mapping[str, queries.LabelResult],
    **context: Any,
) -> HttpResponse:
    """The page, with the crowd's consensus to show under the researcher's marks."""
    task["seen"] = to_labelled_spans({key: result.seen_by_crowd for key, result in results.items()})
    task["consensus"] = [
        {"label": key, "start_ms": agreed.start_ms, "end_ms": agreed.end_ms}
        for key, result in results.items()
        for agreed in result.agreed
    ]
    return render(request, template, context | {"task": task, "video": video})
