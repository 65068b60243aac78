"""A change brings its own video up to date at once, and the whole study a little later."""

from typing import TYPE_CHECKING

from django.db.models import F, QuerySet

from annotator.jobs.models import Lane, Urgency
from annotator.jobs.queue import JobKind, Unloaded
from annotator.results.truth.models import Analysis, VideoConsensus
from annotator.results.truth.wanted import reset_wanted
from annotator.storage.prepared import RowUpdate, prepared, prepared_update
from annotator.studies.models import Chunk, Study, Video

if TYPE_CHECKING:
    from annotator.results.truth import updating
else:
    updating = Unloaded("annotator.results.truth.updating")

UPDATE_VIDEO = JobKind(updating.update_video, "Consensus")
UPDATE_STUDY = JobKind(updating.update_study, "Weights and agreement", Lane.LONG, Urgency.AWAITED)


def on_marks_changed(video: Video) -> None:
    changes = _count_change(video.study_id)
    if not _note_change(video.pk, changes):
        VideoConsensus.objects.update_or_create(pk=video.pk, defaults={"changed_at": changes})
    UPDATE_VIDEO.request(video.study_id, subject=video.name, video_id=video.pk)


def on_study_changed(study: Study) -> None:
    reset_wanted(study, Chunk.objects.filter(video__study=study))
    Analysis.objects.filter(pk=study.pk).update(all_changed_at=_count_change(study.pk))
    request_study_update(study.pk)


def on_video_ready(video: Video) -> None:
    reset_wanted(video.study, video.chunks.all())


def request_study_update(study: int, delay_s: float = 0) -> None:
    UPDATE_STUDY.request(study, delay_s=delay_s, study=study)


def _count_change(study_id: int) -> int:
    if not _add_change(study_id):
        Analysis.objects.get_or_create(pk=study_id)
        _add_change(study_id)
    return _changes(study_id)[0]


@prepared_update
def _add_change(study_id: int) -> RowUpdate:
    return Analysis.objects.filter(pk=study_id), {"changes": F("changes") + 1}


@prepared
def _changes(study_id: int) -> "QuerySet[Analysis, int]":
    return Analysis.objects.filter(pk=study_id).values_list("changes", flat=True)


@prepared_update
def _note_change(video_id: int, changes: int) -> RowUpdate:
    return VideoConsensus.objects.filter(pk=video_id), {"changed_at": changes}
