"""Label files and a table of videos, read together so that their names agree."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from operator import itemgetter
from typing import Any

from engine.errors import InputError
from engine.formats.names import KnownVideos
from engine.formats.notices import Notice
from engine.formats.options import ReadOptions
from engine.formats.reading import File, collector_paused, read_sets
from engine.formats.values import listed, name_key, quoted
from engine.intervals import Interval
from engine.marks import Point, VideoInfo, Viewing, last_times_ms
from engine.scheme import LabelSpec

log = logging.getLogger(__name__)

# Tools disagree about where a video ends by a few frames. A mark further out than this is a mistake.
END_TOLERANCE_MS = 1000


@dataclass(frozen=True)
class LoadedLabels:
    """Label files and their videos, read together.

    `labels` has a list of viewings for each set of files, and `label_names` all their labels. `videos` and
    `durations_ms` cover every video of the table and the labels, by the name that the viewings use. The
    durations of the videos in `guessed` are only the last time mentioned.
    """

    labels: list[list[Viewing]]
    videos: dict[str, VideoInfo]
    durations_ms: dict[str, int]
    guessed: list[str]
    label_names: list[str]
    definitions: list[LabelSpec]
    warnings: list[Notice]

    @property
    def viewings(self) -> list[Viewing]:
        """The viewings of the first set of files."""
        return self.labels[0]

    @property
    def known_durations_ms(self) -> dict[str, int]:
        """The durations that were not guessed.

        Write only these to a file, where a guess would look like a fact.
        """
        guessed = set(self.guessed)
        return {video: ms for video, ms in self.durations_ms.items() if video not in guessed}

    def warn_of_guesses(self) -> None:
        """Warn of guessed durations. Call this if a figure depends on how much time was left unmarked."""
        open_ended = {viewing.video for viewings in self.labels for viewing in viewings if not viewing.seen}
        if names := [name for name in self.guessed if name in open_ended]:
            finding = (
                f"The duration of {listed(names, most=3)} is unknown, so the last mark's end stands in, "
                "which can move the result."
            )
            log_warnings([Notice(finding, "Give a table of videos with a 'duration' column ({videos}).")])


def log_warnings(warnings: Iterable[Notice]) -> None:
    for notice in warnings:
        log.warning("%s", notice.worded())


@collector_paused()
def read_labels(paths: File | Iterable[File], **options: Any) -> list[Viewing]:
    """Reads files of any format with `ReadOptions`, keeps their times as written, and logs any warnings."""
    file_sets = read_sets([[paths] if isinstance(paths, File) else list(paths)], ReadOptions(**options))
    log_warnings(file_sets.warnings)
    return file_sets.viewings()


@collector_paused()
def load_labels(
    *sets: Sequence[File],
    videos: Sequence[VideoInfo] = (),
    subset: str | None = None,
    only_marked: bool = False,
    **options: Any,
) -> LoadedLabels:
    """Reads sets of files, such as predictions and truth, and cuts each mark to the time that was seen.

    A duration comes from `videos`, else from the video's file, else from the labels.
    `subset` keeps the videos of that part of a data set. For `only_marked`, see `FileSets.viewings`.
    """
    table = {info.name: info for info in videos}
    file_sets = read_sets(sets, ReadOptions(videos=known_videos(videos), **options))
    labels, warnings = (
        [file_sets.viewings(number, only_marked) for number in range(len(sets))],
        list(file_sets.warnings),
    )
    last_ms = last_times_ms(viewing for viewings in labels for viewing in viewings)
    if table and (unlisted := [name for name in last_ms if name not in table]):
        warnings.append(Notice(f"The table of videos does not list {listed(unlisted, most=3)}."))
    table |= {name: VideoInfo(name) for name in last_ms if name not in table}
    for file in file_sets.files:
        for name in file.subsets.keys() & table.keys():
            table[name] = replace(table[name], columns={"subset": file.subsets[name], **table[name].columns})
    if subset:
        table = _within_subset(table, subset)
        labels = [[viewing for viewing in viewings if viewing.video in table] for viewings in labels]
    stated_ms = file_sets.durations_ms
    known_ms = {name: _duration_ms(info) or stated_ms.get(name) for name, info in table.items()}
    durations_ms = {name: known_ms[name] or last_ms.get(name, 0) for name in table}
    return LoadedLabels(
        labels=[cut_to_seen(viewings, durations_ms, warnings) for viewings in labels],
        videos={name: replace(info, duration_ms=durations_ms[name]) for name, info in table.items()},
        durations_ms=durations_ms,
        guessed=[name for name in last_ms if name in table and not known_ms[name]],
        label_names=file_sets.label_names,
        definitions=file_sets.definitions,
        warnings=warnings,
    )


def known_videos(videos: Iterable[VideoInfo]) -> KnownVideos:
    return KnownVideos({video.name: video.duration_ms for video in videos})


def subset_of(video: VideoInfo) -> str:
    return next((text for name, text in video.columns.items() if name_key(name) in ("subset", "split")), "")


def _within_subset(videos: dict[str, VideoInfo], subset: str) -> dict[str, VideoInfo]:
    if kept := {
        name: video for name, video in videos.items() if name_key(subset_of(video)) == name_key(subset)
    }:
        return kept
    if known := sorted(set(filter(None, map(subset_of, videos.values())))):
        raise InputError(f"No video is in the subset {quoted(subset)}. Pick from {listed(known)}.")
    raise InputError("The files name no subsets. Give a table of videos with a column 'subset'.")


def _duration_ms(video: VideoInfo) -> int | None:
    if video.duration_ms or not video.path:
        return video.duration_ms
    from engine.video.decode import duration_ms

    return duration_ms(video.path)


def excess_ms(viewing: Viewing, duration_ms: int) -> int:
    """How far a viewing reaches outside its video, or its marks outside the stretch seen."""
    start_ms, end_ms = viewing.seen or (0, duration_ms)
    after_points_ms = viewing.points[-1].time_ms + 1 if viewing.points else 0
    last_ms = max(after_points_ms, max(map(itemgetter(1), viewing.marks), default=0))
    early_ms = start_ms - viewing.marks[0].start_ms if viewing.marks else 0
    early_ms = max(early_ms, start_ms - viewing.points[0].time_ms if viewing.points else 0)
    late_ms = last_ms - min(end_ms, duration_ms)
    return max(0, early_ms, late_ms, end_ms - duration_ms)


def cut_to_seen(
    viewings: Iterable[Viewing], durations_ms: dict[str, int], warnings: list[Notice] | None = None
) -> list[Viewing]:
    """Cuts off what lies outside the stretch seen or the video, and warns if that is more than a sliver."""
    kept, overshot = [], []
    for viewing in viewings:
        duration_ms = durations_ms[viewing.video]
        if not (outside_ms := excess_ms(viewing, duration_ms)):
            kept.append(viewing)
            continue
        if outside_ms > END_TOLERANCE_MS:
            overshot.append(viewing.video)
        start_ms, end_ms = viewing.seen or (0, duration_ms)
        if start_ms < duration_ms:
            stretch = Interval(start_ms, min(end_ms, duration_ms))
            inside = replace(viewing, points=tuple(_moved_inside(point, stretch) for point in viewing.points))
            kept.append(replace(inside.within(stretch), seen=viewing.seen and stretch))
    if overshot and warnings is not None:
        names = listed(dict.fromkeys(overshot), most=3)
        finding = f"Labels of {names} lie outside the video or the stretch seen, and were cut off there."
        warnings.append(Notice(finding, "If the times are not in seconds, give {time_unit}."))
    return kept


def _moved_inside(point: Point, stretch: Interval) -> Point:
    """Keep a point just past the end, such as "trial ends", by moving it inside the stretch."""
    is_just_past = 0 <= point.time_ms - stretch.end_ms < END_TOLERANCE_MS
    return point._replace(time_ms=stretch.end_ms - 1) if is_just_past else point
