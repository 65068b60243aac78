"""Marks that were made on the separate files of a recording, which the study has joined into one video."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from annotator.studies.models import Chapter, Study, Video
from engine.errors import InputError
from engine.formats import match_names
from engine.formats.loading import END_TOLERANCE_MS
from engine.formats.values import quoted
from engine.intervals import Interval
from engine.marks import Viewing


def on_joined_videos(study: Study, viewings: list[Viewing], stated_ms: Mapping[str, int]) -> list[Viewing]:
    """Move each chapter's marks to its place in the joined video.

    Linger does not store where a chapter begins, so that comes from the lengths that the files state.
    """
    chapters = defaultdict(list)
    for chapter in Chapter.objects.filter(video__study=study).select_related("video"):
        chapters[chapter.video].append(chapter.name)
    if not chapters:
        return viewings
    marked = {viewing.video for viewing in viewings}
    unknown = {*marked, *stated_ms} - set(study.videos.values_list("name", flat=True))
    matched = match_names(unknown, [name for names in chapters.values() for name in names[1:]])
    spellings = {name: spelling for spelling, name in matched.items()}
    places: dict[str, tuple[str, Interval]] = {}
    for video, names in chapters.items():
        in_files = [video.name, *(spellings.get(name, "") for name in names[1:])]
        places |= _places(video, in_files, marked, stated_ms)
    return [_moved(each, *places[each.video]) if each.video in places else each for each in viewings]


def _places(
    video: Video, names: Sequence[str], marked: set[str], stated_ms: Mapping[str, int]
) -> dict[str, tuple[str, Interval]]:
    """For each chapter that has marks, the video's name and the chapter's stretch of it."""
    is_about_whole = stated_ms.get(video.name, video.duration_ms) >= video.duration_ms - END_TOLERANCE_MS
    if is_about_whole and marked.isdisjoint(names[1:]):
        return {}
    lengths_ms, places = [stated_ms.get(name, 0) for name in names], {}
    for number, name in enumerate(names):
        if name not in marked:
            continue
        if not all(lengths_ms[: number + 1]):
            raise InputError(
                f"{quoted(video.name)} was joined from several files, and these marks do not say how long "
                "each is. Count the times from the start of the joined video, and give them its name."
            )
        places[name] = video.name, Interval(sum(lengths_ms[:number]), sum(lengths_ms[: number + 1]))
    return places


def _moved(viewing: Viewing, video: str, chapter: Interval) -> Viewing:
    by_ms = chapter.start_ms
    return replace(
        viewing,
        video=video,
        seen=Interval(*(ms + by_ms for ms in viewing.seen)) if viewing.seen else chapter,
        marks=tuple(m._replace(start_ms=m.start_ms + by_ms, end_ms=m.end_ms + by_ms) for m in viewing.marks),
        points=tuple(point._replace(time_ms=point.time_ms + by_ms) for point in viewing.points),
    )
