"""Changing a study that may be running. Assignments keep the rules that they were handed out with."""

from django.db import transaction

from annotator.jobs.events import Event, announce
from annotator.studies.models import Chunk, Study, Video
from annotator.studies.videos.files import discard, sheets
from annotator.studies.videos.jobs import request_preparing
from engine.chunks import plan_chunks


@transaction.atomic
def save_design(study: Study) -> int:
    """Returns how many videos keep their old chunks, because work on them has begun."""
    study.save()
    videos = study.videos.filter(state=Video.State.READY).prefetch_related("chunks")
    kept = sum(not _cut_anew(video, study) for video in videos)
    announce(Event.STUDY_CHANGED, study)
    return kept


def _cut_anew(video: Video, study: Study) -> bool:
    """Whether the video's chunks are now the ones that the study asks for."""
    plan = plan_chunks(video.duration_ms, study.chunk_s, study.overlap_s)
    if plan == [chunk.interval for chunk in video.chunks.all()]:
        return True
    old = list(video.chunks.select_for_update())  # so that none is handed out meanwhile
    if video.chunks.exclude(assignments=None, reference=None).exists():
        return False
    discard(*(key for chunk in old for key in (chunk.media_key, *sheets(chunk))))
    Chunk.objects.filter(video=video).delete()
    Chunk.objects.bulk_create(
        Chunk(video=video, **interval._asdict(), wanted=study.annotators_per_chunk, withdrawn=True)
        for interval in plan
    )
    request_preparing(video)
    return True
