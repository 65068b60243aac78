"""Label files and a table of videos, read together so that their names agree."""

import gc
import logging
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from operator import itemgetter
from pathlib import Path

from engine.formats import choice
from engine.formats.found import Found
from engine.formats.names import match_names
from engine.formats.registry import read_file
from engine.formats.source import Source
from engine.formats.values import listed
from engine.intervals import Interval
from engine.marks import VideoInfo, Viewing, last_times_ms

log = logging.getLogger(__name__)

File = Source | Path | str

# Tools disagree about where a video ends by a few frames. A mark further out than this is a mistake.
END_TOLERANCE_MS = 1000


@dataclass(frozen=True)
class Corpus:
    """`labels` has a list of viewings for each set of files.

    `videos` and `durations_ms` cover every video of the table and the labels, by the name that the
    viewings use. The durations of the videos in `guessed` are only the last time mentioned.
    """

    labels: list[list[Viewing]]
    videos: dict[str, VideoInfo]
    durations_ms: dict[str, int]
    guessed: list[str]

    @property
    def viewings(self) -> list[Viewing]:
        """The first set's."""
        return self.labels[0]

    @property
    def known_durations_ms(self) -> dict[str, int]:
        """The only ones to write in a file, where a guess would pass for a fact."""
        guessed = set(self.guessed)
        return {video: ms for video, ms in self.durations_ms.items() if video not in guessed}

    def warn_of_guesses(self) -> None:
        """For callers whose figures depend on how much time was left unmarked."""
        open_ended = {viewing.video for viewings in self.labels for viewing in viewings if not viewing.seen}
        if names := [name for name in self.guessed if name in open_ended]:
            log.warning(
                "The duration of %s is unknown, so the last mark's end stands in, which can move the result. "
                "Give a table of videos with a 'duration' column (--videos).",
                listed(names, most=3),
            )


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Marks form no cycles, yet searching millions of them for some would take a third of the time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@_collector_paused()
def read_labels(
    paths: File | Iterable[File],
    *,
    label: str | None = None,
    video: str | None = None,
    annotator: str | None = None,
    fps: float | None = None,
    all_labels: bool = False,
) -> list[Viewing]:
    """Reads files of any format, with times just as they are written.

    Several labels are refused, unless `label` picks one or `all_labels` keeps them.
    """
    files = [paths] if isinstance(paths, File) else list(paths)
    [found] = read_sets(
        [files], [], label=label, video=video, annotator=annotator, fps=fps, all_labels=all_labels
    )
    return viewings_of(found)


@_collector_paused()
def read_corpus(
    *sets: Sequence[File],
    videos: Sequence[VideoInfo] = (),
    label: str | None = None,
    video: str | None = None,
    annotator: str | None = None,
    fps: float | None = None,
) -> Corpus:
    """Reads sets of files, such as predictions and truth, and cuts each mark to the time that was seen.

    A duration comes from `videos`, else from the video's file, else from the labels.
    """
    table = {info.name: info for info in videos}
    found = read_sets(sets, table, label=label, video=video, annotator=annotator, fps=fps)
    labels = [viewings_of(files) for files in found]
    last_ms = last_times_ms(viewing for viewings in labels for viewing in viewings)
    if table and (unlisted := [name for name in last_ms if name not in table]):
        log.warning("The table of videos does not list %s.", listed(unlisted, most=3))
    table |= {name: VideoInfo(name) for name in last_ms if name not in table}
    stated_ms = stated_durations_ms(file for files in found for file in files)
    known_ms = {name: _duration_ms(info) or stated_ms.get(name) for name, info in table.items()}
    durations_ms = {name: known_ms[name] or last_ms.get(name, 0) for name in table}
    return Corpus(
        labels=[cut_to_seen(viewings, durations_ms) for viewings in labels],
        videos={name: replace(info, duration_ms=durations_ms[name]) for name, info in table.items()},
        durations_ms=durations_ms,
        guessed=[name for name in last_ms if not known_ms[name]],
    )


def read_sets(
    sets: Sequence[Sequence[File]],
    known_videos: Iterable[str],
    *,
    label: str | None,
    video: str | None,
    annotator: str | None,
    fps: float | None,
    all_labels: bool = False,
) -> list[list[Found]]:
    """What each set's files hold, with the user's choices applied and one name for each video."""
    found = [
        [_read(source, fps) for file in files for source in _unpacked(Source.of(file))] for files in sets
    ]
    choice.settle_names([file for files in found for file in files], video, annotator)
    known = dict.fromkeys(known_videos)
    for files in found:
        names = match_names(choice.names_in(files, "video"), known)
        known |= dict.fromkeys(names.values())
        changed = {old: new for old, new in names.items() if old != new}
        for file in files:
            choice.rename(file, "video", changed)
        choice.unify_spellings(files, "annotator")
        if label is not None:
            choice.pick_label(files, label)
        elif not all_labels:
            choice.unify_spellings(files, "label")
            choice.require_one_label(files)
    return found


def _unpacked(source: Source) -> list[Source]:
    if not source.is_zip:
        return [source]
    from engine.formats.workbook import is_workbook

    if is_workbook(source):
        return [source]
    if not source.members or any(
        member.is_zip or member.name.endswith("/mimetype") for member in source.members
    ):
        raise source.error("it is neither an .xlsx workbook nor an archive of text files. Save it as CSV.")
    return source.members


def _read(source: Source, fps: float | None) -> Found:
    found = read_file(source, fps)
    if found.skipped:
        log.warning("%s: skipped %d point events or zero-length segments.", source.name, found.skipped)
    if not found.marks:
        log.warning("%s holds no labels.", source.name)
    return found


def viewings_of(files: Sequence[Found]) -> list[Viewing]:
    joined = files[0].marks.copy() if files else {}
    for file in files[1:]:
        for viewing, marks in file.marks.items():
            joined[viewing] = joined.get(viewing, []) + marks
    unlabelled = [viewing for viewing, marks in joined.items() if not (marks or viewing.label)]
    if unlabelled:
        # An empty viewing without a label says nothing more once the person has one with a label.
        for viewing in {replace(other, label="") for other in joined if other.label}.intersection(unlabelled):
            del joined[viewing]
    by_time = itemgetter(0, 1)
    return [
        Viewing(key.video, key.annotator, tuple(sorted(marks, key=by_time)), key.seen, key.role, key.label)
        for key, marks in joined.items()
    ]


def stated_durations_ms(files: Iterable[Found]) -> dict[str, int]:
    return {video: duration_ms for file in files for video, duration_ms in file.durations_ms.items()}


def _duration_ms(video: VideoInfo) -> int | None:
    if video.duration_ms or not video.path:
        return video.duration_ms
    from engine.video.decode import duration_ms

    return duration_ms(video.path)


def excess_ms(viewing: Viewing, duration_ms: int) -> int:
    """How far a viewing reaches outside its video, or its marks outside the stretch seen."""
    start_ms, end_ms = viewing.seen or (0, duration_ms)
    early_ms = start_ms - viewing.marks[0].start_ms if viewing.marks else 0
    late_ms = max(map(itemgetter(1), viewing.marks), default=0) - min(end_ms, duration_ms)
    return max(0, early_ms, late_ms, end_ms - duration_ms)


def cut_to_seen(viewings: Iterable[Viewing], durations_ms: dict[str, int]) -> list[Viewing]:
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
            kept.append(replace(viewing.within(stretch), seen=viewing.seen and stretch))
    if overshot:
        log.warning(
            "Labels of %s lie outside the video or the stretch seen, and were cut off there. "
            "Check that the times are in seconds.",
            listed(dict.fromkeys(overshot), most=3),
        )
    return kept
