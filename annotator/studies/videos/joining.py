"""Making one video of the files into which a camera cut a recording."""

import re
from collections.abc import Iterable, Sequence
from math import ceil

from django.db import transaction
from django.db.models import Q, prefetch_related_objects

from annotator.studies.locking import lock_study
from annotator.studies.models import Chapter, Study, Video
from annotator.studies.videos.jobs import request_preparing
from annotator.studies.videos.library import check_chapter_count, delete_video, joined_hash
from engine.errors import InputError
from engine.formats.values import listed
from engine.intervals import Intervals
from engine.video import MAX_HOURS
from engine.video.chapters import Part, find_recordings

_ATTACHED = ("assignments", "duties", "chunks__reference", "examples", "true_gaze", "drawn_boxes")
_IN_USE = (
    *(Q(**{f"{what}__isnull": False}) for what in _ATTACHED),
    Q(correction__isnull=False) & ~Q(correction__stretches=[]),
    Q(spot_checks__version__gt=0),  # one that was only handed out holds no work
)


def offered_recordings(videos: Iterable[Video]) -> list[list[Video]]:
    """Of a study's videos, those that seem to continue one another and can be joined."""
    named_like_chapters = [
        video
        for video in videos
        if re.search("DJI_|G[HXSOP]", video.name, re.IGNORECASE)
        and video.source_key
        and not video.stands_alone
    ]
    prefetch_related_objects(named_like_chapters, "chapters")
    parts = {
        video: Part(video.name, video.began_at, video.duration_ms / 1000, video.source_files[-1].name)
        for video in named_like_chapters
    }
    recordings = find_recordings(parts)
    used = _in_use([video for recording in recordings for video in recording])
    return [recording for recording in recordings if used.isdisjoint(recording)]


def keep_apart(study: Study, video_ids: Sequence[int]) -> None:
    study.videos.filter(pk__in=video_ids).update(stands_alone=True)


@transaction.atomic
def join_videos(study: Study, video_ids: Sequence[int]) -> Video:
    """Replaces the videos by one that plays them in this order, and that is not released.

    It gets the first video's name, each detail from the first video that has it, and all their private time.
    """
    lock_study(study.pk)
    parts = _joinable(study, video_ids)
    files = [file for part in parts for file in part.source_files]
    check_chapter_count(len(files))
    video = Video(
        study=study,
        name=parts[0].name,
        began_at=parts[0].began_at,
        content_hash=joined_hash([file.content_hash for file in files]),
        source_key=files[0].key,
        private_stretches=[list(stretch) for stretch in _private_time(parts)],
        columns={name: text for part in reversed(parts) for name, text in part.columns.items()},
        **{
            name: next(filter(None, (part.detail(name) for part in parts)), "")
            for name in Video.BUILT_IN_DETAILS
        },
    )
    for part in parts:
        delete_video(part, keep_source=True)
    video.save()
    Chapter.objects.bulk_create(
        Chapter(video=video, name=file.name, content_hash=file.content_hash, key=file.key) for file in files
    )
    request_preparing(video)
    return video


def _joinable(study: Study, video_ids: Sequence[int]) -> list[Video]:
    if len(video_ids) < 2 or len(set(video_ids)) < len(video_ids):
        raise InputError("Choose at least two videos to join, and each only once.")
    found = study.videos.in_bulk(video_ids)
    if len(found) < len(video_ids):
        raise InputError("One of these videos is no longer in the study. It may be joined already.")
    parts = [found[pk] for pk in video_ids]
    if used := _in_use(parts) | {part for part in parts if part.state == Video.State.AWAITED}:
        raise InputError(
            f"Work has begun on {listed(sorted(part.name for part in used), most=3)}, and joining would lose "
            "it. Videos can be joined until they have marks, coders, references, examples, true gaze "
            "or boxes that you drew."
        )
    if len({part.recorder for part in parts} - {""}) > 1:
        raise InputError(
            "These videos have different recorders, who may not see each other's. Correct that first."
        )
    if sum(part.duration_ms for part in parts) > MAX_HOURS * 3_600_000:
        raise InputError(f"Together these videos last over {MAX_HOURS} hours. Join fewer.")
    return parts


def _in_use(videos: list[Video]) -> set[Video]:
    rows = Video.objects.filter(pk__in=[video.pk for video in videos])
    return {video for is_used in _IN_USE for video in rows.filter(is_used).distinct()}


def _private_time(parts: list[Video]) -> Intervals:
    """The parts' private time on the joined video's clock.

    A part's length is known only to a frame, so each seam widens the later stretches by one frame.
    """
    stretches, start_ms, doubt_ms, unmeasured = [], 0, 0.0, None
    for part in parts:
        if unmeasured and part.private:
            raise InputError(f"{unmeasured.name} is still being prepared. Join the videos once it is ready.")
        for first_ms, last_ms in part.private:
            first_s, last_s = (
                (start_ms + first_ms - doubt_ms) // 1000,
                ceil((start_ms + last_ms + doubt_ms) / 1000),
            )
            stretches.append((1000 * max(0, int(first_s)), 1000 * last_s))
        start_ms, doubt_ms = start_ms + part.duration_ms, doubt_ms + 1000 / part.fps
        unmeasured = part if part.state != Video.State.READY else unmeasured
    return Intervals(stretches)
