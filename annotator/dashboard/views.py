from dataclasses import replace
from typing import Any

from django.db.models import Count, Max, Sum
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.utils.http import urlencode

from annotator.dashboard import listing
from annotator.dashboard.forms import FilterForm
from annotator.dashboard.models import MotionLevels
from annotator.dashboard.overview import overview_context
from annotator.dashboard.report import report_context
from annotator.dashboard.search import Search
from annotator.jobs import queue
from annotator.results.detection.jobs import TRAIN
from annotator.results.detection.predictions import chosen_predictions
from annotator.results.detection.queries import choice_of
from annotator.results.gaze.panel import gaze_panel
from annotator.results.highlights.panel import highlights_panel
from annotator.results.truth.models import Correction, VideoConsensus
from annotator.results.truth.queries import stored_truth
from annotator.studies.access import member
from annotator.studies.models import Audience, Study, Video
from annotator.studies.videos.clips import video_clip
from annotator.studies.videos.columns import Filter
from annotator.studies.videos.jobs import preparing_jobs
from annotator.work.counting import answered
from engine.intervals import Intervals

MOMENTS_PER_VIDEO = 4
MOMENTS_OF_A_LONE_VIDEO = 1000


@member
def overview(request: HttpRequest, study: Study) -> HttpResponse:
    return render(request, "dashboard/overview.html", overview_context(study, request.GET.get("page")))


@member
def report(request: HttpRequest, study: Study) -> HttpResponse:
    return render(request, "dashboard/report.html", report_context(study, listing.VIDEOS_PER_PAGE))


@member
def timelines(request: HttpRequest, study: Study) -> HttpResponse:
    videos = listing.listed_videos(study)
    form = FilterForm(request.GET, videos, study.scheme)
    search = Search(study, form.chosen("q") or "", form.labels)
    columns = Filter(study, videos, request.GET)
    admitted = [video for video in columns.videos if form.admits(video)]
    page = listing.page_of(
        search.among(admitted), form.labels, form.order, form.limits, request.GET.get("page")
    )
    moments = search.moments([line.video for line in page])
    context = {
        "study": study,
        "form": form,
        "columns": [choice for choice in columns.choices if choice.name not in Video.BUILT_IN_DETAILS],
        "total": len(videos),
        "page": page,
        "lines": [replace(line, moments=moments.get(line.video.pk, ())) for line in page],
        "opened": f"?{urlencode({'label': key})}" if (key := form.chosen("label")) else "",
        "searching": bool(search.words),
        "most_moments": MOMENTS_PER_VIDEO if page.paginator.count > 1 else MOMENTS_OF_A_LONE_VIDEO,
        **listing.explanations(page, form.labels),
    }
    return render(request, "dashboard/timelines.html", context)


@member
def timeline(request: HttpRequest, study: Study, video_id: int) -> HttpResponse:
    """The page around the player.

    Its script fetches the rows separately, so that refreshing them is cheap.
    """
    video = get_object_or_404(study.videos, pk=video_id)
    clip, truth = video_clip(video, Audience.MEMBERS), stored_truth([video]).get(video.pk)
    best = truth or chosen_predictions([video]).get(video.pk, {})
    marked = Intervals(part for prediction in best.values() for part in prediction.track.marked)
    consensus = VideoConsensus.objects.filter(video=video).defer("peer_comparisons", "labels").first()
    training = queue.needing_attention(study.pk).filter(function=TRAIN.path).exclude(state="failed")[:1]
    others = study.videos.filter(state=Video.State.READY).only("study", "name")
    context = {
        "study": study,
        "video": video,
        "facts": listing.facts(video) + listing.column_facts(video),
        "before": others.filter(name__lt=video.name).last(),
        "after": others.filter(name__gt=video.name).first(),
        "clip": clip,
        "consensus": consensus,
        "jobs": [*preparing_jobs([video]).values(), *training],
        "version": _version(video, clip is not None, consensus),
        "has_model": bool(training) or video.predictions.exists(),
        "may_train": truth is not None,
        "gaze": gaze_panel(video, marked),
        "highlights": highlights_panel(video),
        "setup": {
            "name": video.name,
            "url": reverse("api_timeline", args=[study.pk, video.pk]),
            "clip": clip,
            "clip_url": reverse("api_video_clip", args=[study.pk, video.pk]),
            "several_labels": len(study.scheme) > 1,
        },
    }
    return render(request, "dashboard/timeline.html", context)


def _version(video: Video, has_film: bool, consensus: VideoConsensus | None) -> list[Any]:
    """Changes whenever an open page should fetch its rows again."""
    return [
        has_film,
        video.private_stretches,
        consensus and (consensus.made_from, consensus.fitted_from),
        *Correction.objects.filter(video=video).values_list("version"),
        answered(video.spot_checks.all()).aggregate(Sum("version")),
        video.predictions.aggregate(Count("pk"), Max("pk")),
        choice_of(video.study).model_id,
        [(label.key, label.name, label.colour, label.group) for label in video.study.scheme],
        MotionLevels.objects.filter(video=video).exists(),
    ]
