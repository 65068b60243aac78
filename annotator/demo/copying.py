"""Giving the second study a walk that the first has prepared, which is quicker than preparing it again."""

import shutil

from django.db import transaction

from annotator.jobs.events import Event, announce
from annotator.storage import media
from annotator.storage.scratch import scratch_folder
from annotator.studies.models import Study, Video
from annotator.studies.videos.files import sheets


@transaction.atomic
def copy_video(original: Video, study: Study) -> None:
    """With files of its own, so that either study can be deleted. The original has no private time."""
    video, chunks = Video.objects.get(pk=original.pk), list(original.chunks.all())
    video.pk, video.study, video.released = None, study, True
    video.save(force_insert=True)

    def copied(key: str) -> str:
        new_key = key.replace(original.folder, video.folder).replace(
            original.study.folder + "/", study.folder + "/"
        )
        with media.fetched(key) as path, scratch_folder() as scratch:
            media.put(shutil.copyfile(path, scratch / "copy"), new_key)
        return new_key

    for name in ("source_key", "proxy_key", "motion_key"):
        setattr(video, name, copied(getattr(video, name)))
    video.thumbnails = video.thumbnails | {"sheets": list(map(copied, sheets(video)))}
    video.save()
    for chunk in chunks:
        video.chunks.create(
            **chunk.interval._asdict(),
            media_key=copied(chunk.media_key),
            thumbnails=chunk.thumbnails | {"sheets": list(map(copied, sheets(chunk)))},
            wanted=study.annotators_per_chunk,
        )
    announce(Event.VIDEO_READY, video)
