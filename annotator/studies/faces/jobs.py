from collections.abc import Iterable
from typing import TYPE_CHECKING

from annotator.jobs.models import Job, Lane, Urgency
from annotator.jobs.queue import JobKind, Unloaded
from annotator.studies.models import Video
from annotator.studies.videos.covering import search_of, unsearched

if TYPE_CHECKING:
    from annotator.studies.faces import searching
else:
    searching = Unloaded("annotator.studies.faces.searching")

SEARCH = JobKind(searching.search_video, "Finding faces", Lane.LONG, Urgency.BULK)
FOLLOW = JobKind(SEARCH.function, SEARCH.title, Lane.LONG, Urgency.AWAITED)


def request_search(video: Video) -> None:
    """Request a search if one is needed. It waits until newly public time is back in the proxy."""
    if not video.study.blur_faces or video.state != Video.State.READY:
        return
    to_search = unsearched(video) - video.black
    if to_search or search_of(video).is_following:
        (SEARCH if to_search else FOLLOW).request(video.study_id, subject=video.name, video_id=video.pk)


def search_jobs(videos: Iterable[Video]) -> dict[int, Job]:
    """By video, the jobs that are waiting, running, failed or cancelled."""
    return SEARCH.open_jobs("video_id", [video.pk for video in videos if video.study.blur_faces])
