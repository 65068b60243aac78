"""Changing a study that may be running. Assignments keep the rules that they were handed out with."""

from collections.abc import Sequence

from django.db import transaction
from django.utils import timezone

from annotator.studies import events
from annotator.studies.design.labels import store_scheme
from annotator.studies.design.revising import Wish
from annotator.studies.locking import lock_study
from annotator.studies.models import Study, Video
from annotator.studies.videos import films
from annotator.studies.videos.library import recut


@transaction.atomic
def save_design(study: Study, wishes: Sequence[Wish] | None = None) -> int:
    """Returns how many videos keep their old chunks, because work on them has begun."""
    lock_study(study.pk)
    if Study.objects.filter(pk=study.pk).exclude(sound=study.sound).exists():
        study.sound_changed_at = timezone.now()
    study.save()
    if wishes is not None:
        store_scheme(study, wishes)
    ready = study.videos.filter(state=Video.State.READY)
    kept = sum(not recut(video, study) for video in ready.prefetch_related("chunks"))
    for video in ready.prefetch_related("chunks", "examples", "films"):
        films.refresh(video)
    events.STUDY_CHANGED.announce(study)
    return kept
