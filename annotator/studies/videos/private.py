"""Stretches of a video that nobody may see."""

from collections.abc import Iterable
from math import ceil

from django.db import transaction

from annotator.studies import events
from annotator.studies.locking import lock_study
from annotator.studies.models import Video
from annotator.studies.videos import films
from engine.errors import InputError
from engine.intervals import Intervals

MAX_STRETCHES = 500

Stretches = Iterable[tuple[int, int]]


@transaction.atomic
def change_private(video: Video, add: Stretches = (), remove: Stretches = ()) -> None:
    """Change the private time. Films that show it are withdrawn at once and made again. Marks are kept.

    It takes changes and not a whole list, so a page that has gone stale cannot undo what a recorder hid.
    """
    lock_study(video.study_id)
    video.refresh_from_db()
    if video.state != Video.State.READY:
        raise InputError(f"{video.name} is still being prepared. Mark private stretches once it is ready.")
    private = (video.private - _whole_seconds(remove, video)) | _whole_seconds(add, video)
    if len(private) > MAX_STRETCHES:
        raise InputError(f"A video can have {MAX_STRETCHES} private stretches. Join some that lie close.")
    if private == video.private:
        return
    if video.private - private:
        events.MADE_PUBLIC.announce(video)
    video.private_stretches = [list(stretch) for stretch in private]
    video.save(update_fields=["private_stretches"])
    films.refresh(video)
    events.PRIVATE_CHANGED.announce(video)


def _whole_seconds(stretches: Stretches, video: Video) -> Intervals:
    """The stretches rounded outward to seconds, since a film can be changed only a second at a time."""
    rounded = []
    for start_ms, end_ms in stretches:
        if not 0 <= start_ms < min(end_ms, video.duration_ms):
            raise InputError(
                f"A private stretch must end after it starts, and start within {video.name}, which lasts "
                f"{video.duration_ms / 1000:g} s. This is from {start_ms / 1000:g} to {end_ms / 1000:g} s."
            )
        rounded.append((start_ms // 1000 * 1000, min(ceil(end_ms / 1000) * 1000, video.duration_ms)))
    return Intervals(rounded)
