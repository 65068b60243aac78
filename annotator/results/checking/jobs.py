"""Keeping the queue and the estimate up to date."""

from typing import TYPE_CHECKING

from django.db.models import QuerySet

from annotator.jobs.models import Urgency
from annotator.jobs.queue import JobKind, Unloaded
from annotator.results.checking.models import Checking
from annotator.storage.prepared import prepared
from annotator.studies.models import Study, Video

if TYPE_CHECKING:
    from annotator.results.checking import updating
else:
    updating = Unloaded("annotator.results.checking.updating")

UPDATE = JobKind(updating.update, "Choosing what to check", urgency=Urgency.AWAITED)
LEAST_DELAY_S = 2
REST = 4
"""The next update waits this many times as long as the last one took, so updates never fill a worker."""


def request_update(study_id: int, at_once: bool = False) -> None:
    for took_s in _last_cost_s(study_id):
        UPDATE.request(study_id, delay_s=0 if at_once else max(LEAST_DELAY_S, REST * took_s), study=study_id)


@prepared
def _last_cost_s(study_id: int) -> "QuerySet[Checking, float]":
    return Checking.objects.filter(pk=study_id).values_list("took_s", flat=True)


def is_updating(study: Study) -> bool:
    return UPDATE.is_unfinished(study=study.pk)


def on_video_changed(video: Video) -> None:
    request_update(video.study_id)


def on_study_changed(study: Study) -> None:
    request_update(study.pk)
