"""A video, or a folder of images, as its own frames with their times."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import cv2
import numpy as np

from engine.errors import InputError
from engine.intervals import Interval, Intervals
from engine.progress import Progress, silent
from engine.saliency.maps import resized
from engine.video.decode import nominal_fps
from engine.video.shape import Shaper
from engine.video.source import Source

IMAGE_SUFFIXES = (".bmp", ".jpeg", ".jpg", ".png", ".tif", ".tiff", ".webp")
LONGEST_SIDE = 640


@dataclass(frozen=True)
class GazeFilm:
    """`folder_fps` is the rate at which a folder's images were taken. A video is black while `hidden`."""

    path: Path
    folder_fps: float = 15
    hidden: Intervals = field(default_factory=Intervals)

    @property
    def name(self) -> str:
        return self.path.resolve().name if self.path.is_dir() else self.path.stem

    @property
    def fps(self) -> float:
        return self.folder_fps if self.path.is_dir() else nominal_fps(self.path)

    def pictures(
        self, progress: Progress = silent, within: Intervals | None = None
    ) -> Iterator[tuple[float, np.ndarray]]:
        """Each frame's time in seconds, and its RGB picture of at most LONGEST_SIDE."""

        def is_wanted(time_s: float) -> bool:
            return within is None or within.holds(round(1000 * time_s))

        if self.path.is_dir():
            paths = _images_in(self.path)
            for number, path in enumerate(paths):
                if is_wanted(number / self.folder_fps):
                    yield number / self.folder_fps, read_image(path)
                progress((number + 1) / len(paths))
            return
        with Source(self.path) as video:
            shape = Shaper(video.pixel_aspect, "rgb24", longest_side=LONGEST_SIDE)
            for picture in video.pictures(within=within, progress=progress):
                if not is_wanted(picture.start_s):
                    continue
                rgb = np.ascontiguousarray(shape(picture.frame).to_ndarray())
                shown = Interval(round(1000 * picture.start_s), round(1000 * picture.end_s))
                yield picture.start_s, np.zeros_like(rgb) if any(self.hidden.overlapping(shown)) else rgb


def _images_in(folder: Path) -> list[Path]:
    paths = [
        path for path in folder.glob("[!.]*") if path.suffix.lower() in IMAGE_SUFFIXES and path.is_file()
    ]
    if not paths:
        raise InputError(
            f"{folder} holds no images ({', '.join(IMAGE_SUFFIXES)}). Name a folder of frames, or a video."
        )
    return sorted(paths, key=_name_order)


def _name_order(path: Path) -> tuple[str, str]:
    """Puts 2.png before 10.png."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), path.name.casefold()), path.name


def read_image(path: Path) -> np.ndarray:
    try:
        bgr = cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_COLOR)
    except cv2.error:
        bgr = None
    if bgr is None:
        raise InputError(
            f"{path} is not an image that can be read. Replace it, so later frames keep their numbers."
        )
    height, width = bgr.shape[:2]
    scale = min(1, LONGEST_SIDE / max(width, height))
    return cv2.cvtColor(
        resized(bgr, (max(1, round(width * scale)), max(1, round(height * scale)))), cv2.COLOR_BGR2RGB
    )
