"""Which boxes a video's films blur."""

from collections.abc import Iterator

from annotator.studies.models import DrawnBox, FaceSearch, FoundBox, Video
from engine.intervals import Interval, Intervals
from engine.video.recipe import Cover


def search_of(video: Video) -> FaceSearch:
    """The video's search, or an unsaved one if none has begun."""
    return getattr(video, "face_search", None) or FaceSearch(video_id=video.pk)


def unsearched(video: Video) -> Intervals:
    return video.public - search_of(video).searched


def cover_version(video: Video) -> str | None:
    """The version of the boxes to blur. Empty if the study does not blur, and None if they are not ready."""
    if not video.study.blur_faces:
        return ""
    search = search_of(video)
    return None if unsearched(video) or search.is_following else str(search.version)


def boxes_in(video: Video, stretch: Interval, **of_found: bool) -> list[FoundBox | DrawnBox]:
    """The boxes in a stretch whose path has been worked out."""
    overlapping = {"start_ms__lt": stretch.end_ms, "end_ms__gt": stretch.start_ms, "path__isnull": False}
    return [*video.found_boxes.filter(**overlapping, **of_found), *video.drawn_boxes.filter(**overlapping)]


def load_cover(video: Video) -> Cover:
    import numpy as np

    from engine.faces.covering import Blur  # the web process never loads a decoder
    from engine.faces.tracks import BoxTrack

    def tracks_in(stretch: Interval) -> Iterator[BoxTrack]:
        for box in boxes_in(video, stretch, blurred=True):
            yield BoxTrack(box.frames(video.fps).start, np.array(box.path))

    return Blur(tracks_in, video.fps)
