"""One recording, whether it is one file or a camera has cut it into chapters."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import BinaryIO

import av

from engine.intervals import Intervals
from engine.progress import Progress, part_of, silent
from engine.video.shape import Shaper
from engine.video.source import Source, Survey
from engine.video.timing import Picture

Files = Path | Sequence[Path]
"""A video, or its chapters in order."""


def as_chapters(files: Files) -> list[Path]:
    return [files] if isinstance(files, Path) else list(files)


def survey_chapters(files: Files, name: str | None = None) -> list[tuple[Path, Survey]]:
    """Survey each file. A chapter begins exactly where the last picture of the one before it ends."""
    paths, surveys = as_chapters(files), list[Survey]()
    for number, path in enumerate(paths, 1):
        chapter_name = f"Chapter {number} of {name}" if name and len(paths) > 1 else name
        with Source(path, chapter_name, start_s=surveys[-1].end_s if surveys else 0) as source:
            surveys.append(source.survey())
    return list(zip(paths, surveys, strict=True))


class Chapters:
    """Several files that read like one `Source`."""

    def __init__(self, files: Files, name: str | None = None) -> None:
        self._chapters = survey_chapters(files, name)
        surveys = [survey for _, survey in self._chapters]
        self.name = name or surveys[0].name
        self.warnings: list[str] = []
        self.nominal_fps = max(survey.nominal_fps for survey in surveys)
        self._are_alike = len({survey.geometry for survey in surveys}) == 1
        self.pixel_aspect = surveys[0].geometry.pixel_aspect if self._are_alike else 1.0

    def pictures(
        self, rates: Sequence[float] = (), within: Intervals | None = None, progress: Progress = silent
    ) -> Iterator[Picture]:
        pictures = chain.from_iterable(self._read(*each, rates, within, progress) for each in self._chapters)
        shown = next(pictures)
        for picture in pictures:  # at a seam, neither chapter knows the other's picture times
            yield replace(shown, end_s=picture.start_s)
            shown = replace(picture, before_s=shown.start_s)
        yield shown

    def edges_s(self) -> list[float]:
        edges_s: list[float] = []
        for path, survey in self._chapters:
            with Source(path, survey.name, survey.start_s) as source:
                edges_s[-1:] = source.edges_s()
        return edges_s

    def _read(
        self, path: Path, survey: Survey, rates: Sequence[float], within: Intervals | None, progress: Progress
    ) -> Iterator[Picture]:
        total_s = self._chapters[-1][1].end_s
        chapter_progress = part_of(progress, survey.start_s / total_s, survey.end_s / total_s)
        with Source(path, survey.name, survey.start_s) as source:
            shape = Shaper(source.pixel_aspect, "yuv420p")
            for picture in source.pictures(rates, within, chapter_progress):
                yield picture if self._are_alike else replace(picture, frame=_untagged(shape(picture.frame)))
        self.warnings += source.warnings


def _untagged(upright: av.VideoFrame) -> av.VideoFrame:
    """Remove the frame's rotation tag, or the picture would be rotated a second time."""
    frame = av.VideoFrame.from_ndarray(upright.to_ndarray(), "yuv420p")
    frame.colorspace, frame.color_range = upright.colorspace, upright.color_range
    return frame


def open_recording(
    files: Files | BinaryIO, name: str | None = None
) -> AbstractContextManager[Source | Chapters]:
    if not isinstance(files, Sequence):
        return Source(files, name)
    return Source(files[0], name) if len(files) == 1 else nullcontext(Chapters(files, name))
