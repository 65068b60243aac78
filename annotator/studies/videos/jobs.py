from collections.abc import Iterable
from typing import TYPE_CHECKING

from annotator.jobs.models import Job, Lane, Urgency
from annotator.jobs.queue import JobKind, Unloaded
from annotator.studies.models import Study, Video
from engine.errors import InputError

if TYPE_CHECKING:
    from annotator.studies.videos import files, preparing, uploads
else:
    files = Unloaded("annotator.studies.videos.files")
    preparing = Unloaded("annotator.studies.videos.preparing")
    uploads = Unloaded("annotator.studies.videos.uploads")

PREPARE = JobKind(preparing.prepare, "Preparing", Lane.LONG, Urgency.BULK)
REMAKE = JobKind(PREPARE.function, PREPARE.title, Lane.LONG, Urgency.AWAITED)
WITHDRAW = JobKind(files.withdraw, "Withdrawing a film", urgency=Urgency.AWAITED)
JOIN_UPLOAD = JobKind(uploads.join, "Checking an upload", Lane.LONG, Urgency.AWAITED)
EXPIRE_UPLOADS = JobKind(uploads.expire, "Clearing old uploads")


def request_preparing(video: Video, awaited: bool = False) -> Job:
    """Request the video's films.

    After a change of private time this is urgent, as people are waiting to watch.
    """
    if video.state == Video.State.AWAITED:
        raise InputError(f"The study has only marks for {video.name}. Add the video's file first.")
    awaited = awaited or bool(video.withdrawn_key) or video.blacked_out != video.private_stretches
    kind = REMAKE if awaited else PREPARE
    return kind.request(video.study_id, subject=video.name, video_id=video.pk)


def preparing_jobs(videos: Iterable[Video]) -> dict[int, Job]:
    """By video, the jobs that are waiting, running, failed or cancelled."""
    return PREPARE.open_jobs("video_id", [video.pk for video in videos])


def stalled_blackouts(study: Study) -> list[Video]:
    """Videos that nobody can watch, and that no job is making again."""
    withdrawn = list(study.videos.exclude(withdrawn_key=""))
    jobs = preparing_jobs(withdrawn)
    return [video for video in withdrawn if video.pk not in jobs or not jobs[video.pk].unfinished]
