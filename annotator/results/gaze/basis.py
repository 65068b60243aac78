"""Which true gaze a study's adaptation was fitted to.

An adaptation that is out of date is not used or shown.
"""

from collections.abc import Iterable
from typing import Any

from django.db.models import Max

from annotator.results.gaze.models import GazeAdaptation, TrueGaze

MAX_VIDEOS = 30


def teaching_truths(study_id: int) -> list[TrueGaze]:
    """The newest true-gaze files in use, except those of videos whose film is being made again."""
    readable = TrueGaze.objects.filter(video__study_id=study_id).exclude(proxy_frames_key="")
    in_use = readable.order_by().values("video").annotate(newest=Max("pk")).values("newest")
    truths = TrueGaze.objects.filter(pk__in=in_use).exclude(video__proxy_key="")
    return list(truths.select_related("video").order_by("-pk")[:MAX_VIDEOS])


def adaptation_basis(truths: Iterable[TrueGaze]) -> list[list[Any]]:
    return [[truth.pk, truth.video.proxy_key, truth.video.private_stretches] for truth in truths]


def current_adaptation(study_id: int) -> GazeAdaptation | None:
    stored = GazeAdaptation.objects.filter(study_id=study_id).defer("weights").first()
    return stored if stored and stored.basis == adaptation_basis(teaching_truths(study_id)) else None
