"""Giving the second study a walk that the first has prepared, which is quicker than preparing it again."""

import shutil
from functools import cache

from django.db import transaction

from annotator.storage import media
from annotator.storage.scratch import scratch_folder
from annotator.studies import events
from annotator.studies.models import Study, Video
from annotator.studies.videos import films


@transaction.atomic
def copy_video(original: Video, study: Study) -> None:
    """Copy a video with its files, so that either study can be deleted. It must have no private time."""
    video, chunks = Video.objects.get(pk=original.pk), list(original.chunks.all())
    video.pk, video.study, video.released = None, study, True
    video.save(force_insert=True)

    @cache
    def copied(key: str) -> str:
        if not key:
            return key
        new_key = key.replace(original.folder, video.folder).replace(
            original.study.folder + "/", study.folder + "/"
        )
        with media.fetched(key) as path, scratch_folder() as scratch:
            media.put(shutil.copyfile(path, scratch / "copy"), new_key)
        return new_key

    for name in ("source_key", "proxy_key", "motion_key", "sound_key"):
        setattr(video, name, copied(getattr(video, name)))
    video.save()
    for chunk in chunks:
        video.chunks.create(**chunk.interval._asdict(), wanted=study.annotators_per_chunk)
    for film in original.films.all():
        film.pk, film.video, film.key = None, video, copied(film.key)
        film.waveform_key = copied(film.waveform_key)
        film.thumbnails = film.thumbnails | {"sheets": list(map(copied, film.sheets))}
        film.save(force_insert=True)
    films.refresh(video)  # a visitor may have changed the first study's settings
    events.VIDEO_READY.announce(video)
