"""Where the eyes looked: `frame,x,y`, or an export of Pupil Core, Pupil Neon, Tobii Pro Lab or Ego4D."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.formats.input_file import InputFile
from engine.formats.notices import Notice
from engine.formats.table import (
    Table,
    describe_beginning,
    find_table,
    header_key,
    refuse_header_past_limits,
    require_table,
    stated_unit,
)
from engine.formats.values import listed, parse_number, ungrouped

MIN_PUPIL_CONFIDENCE = 0.6
MAX_FRAME = 2**31
# Trackers take 5 to 2,000 samples a second, so a step is under this in ms and over it in microseconds.
LEAST_STEP_US = 450

_WORDS = {"": None, "true": 1.0, "false": 0.0}  # `worn` may be a word
_PUPIL = {"x": ["norm pos x"], "y": ["norm pos y"], "confidence": ["confidence"]}
PLAIN = {"when": ["frame", "frame index", "frame number"], "x": ["x", "gaze x"], "y": ["y", "gaze y"]}
PUPIL_CORE = _PUPIL | {"when": ["world index", "index"]}
EGO4D = _PUPIL | {"when": ["canonical timestamp"]}
NEON = {
    "when": ["timestamp ns"],
    **{axis: [f"gaze {axis} px"] for axis in "xy"},
    "confidence": ["worn"],
    "blink": ["blink id"],
    "recording": ["recording id"],
}
TOBII = {
    "when": [f"recording timestamp{unit}" for unit in ("", " μs", " us")],
    **{axis: [f"gaze point {axis}{unit}" for unit in ("", " mcs px", " px")] for axis in "xy"},
    **{side: [f"recording media {side}{unit}" for unit in ("", " px")] for side in ("width", "height")},
    "recording": ["recording name"],
}
# Tables that trackers export beside their gaze, by a column that gives each away.
NOT_SCENE_GAZE = {
    "eye id": "positions of the pupil in the eye camera's picture",
    "on surf": "gaze on a surface",
    "gaze detected on surface": "gaze on a surface",
    "gaze detected in reference image": "gaze on a reference image",
    "presented stimulus name": "gaze on a screen",
    "fixation x px": "fixations",
    "start frame index": "fixations or blinks",
}


class ViewedVideo(NamedTuple):
    """The video that was looked at. `edges_ms` has each frame's start, and then the last one's end."""

    edges_ms: NDArray[np.float64]
    width: int
    height: int


@dataclass(frozen=True)
class Gaze:
    """Any number of points a frame, in frame order. `points[i]` is (x, y) in 0..1 from the top left.

    `rows` counts all that the file had, also those that were left out.
    """

    frames: NDArray[np.int64]
    points: NDArray[np.float64]
    rows: int = 0
    warnings: tuple[Notice, ...] = ()

    def at(self, frame: int) -> NDArray[np.float64]:
        """The points of one of the source's frames, counted from 0."""
        first, last = np.searchsorted(self.frames, [frame, frame + 1])
        return self.points[first:last]


class _Samples(NamedTuple):
    """A file's usable samples. `when`, the `first` row's time and the usual `step` are in its own unit."""

    when: NDArray[np.float64]
    points: NDArray[np.float64]
    first: float
    step: float
    size: tuple[float, float] | None
    rows: int


def read_gaze(path: InputFile | Path | str, scene: Callable[[], ViewedVideo] | None = None) -> Gaze:
    """Leaves out gaze that was lost, unsure or outside the picture.

    `scene` is called only for exports that count time or pixels.
    """
    source = InputFile.of(path)
    headers, table = _find(source)
    samples = _samples(table, counts_frames=headers in (PLAIN, PUPIL_CORE), is_whole=headers is TOBII)
    frames, points = samples.when, samples.points
    if headers in (PUPIL_CORE, EGO4D):
        points[:, 1] = 1 - points[:, 1]  # Pupil counts from the bottom
    if headers not in (PLAIN, PUPIL_CORE):
        if scene is None:
            raise source.error("it counts time, and this needs a table of `frame,x,y`.")
        video = scene()
        if headers is NEON:
            frames = _neon_frames(samples, video, source, None if isinstance(path, InputFile) else Path(path))
        else:
            frames = _frames_at(
                samples.when * (1000 if headers is EGO4D else _tobii_unit_ms(table, samples)), video
            )
        points = points if headers is EGO4D else points / (samples.size or (video.width, video.height))
    inside = ((points >= 0) & (points <= 1)).all(axis=1)
    if headers in (NEON, TOBII) and inside.mean() < 0.5:
        raise source.error("most of its pixels lie outside the video. Give the scene video at its own size.")
    if inside.mean() < 0.1:
        raise source.error("nearly all its points are outside 0..1. Divide pixels by the picture's size.")
    if outside := int((~inside).sum()):
        source.warn(f"left out {outside:,} gaze point{'s' if outside > 1 else ''} outside the picture.")
    kept = np.flatnonzero(inside & (frames >= 0))
    if not len(kept):
        raise source.error("all its gaze is from before the video. Check that they belong together.")
    kept = kept[np.argsort(frames[kept], kind="stable")]
    return Gaze(frames[kept].astype(np.int64), points[kept], samples.rows, tuple(source.warnings))


def _find(source: InputFile) -> tuple[dict[str, list[str]], Table]:
    for column, content in NOT_SCENE_GAZE.items():
        if find_table(source, {column: [column]}, [column]):
            raise source.error(
                f"it holds {content}, not gaze in the scene video. "
                "Give the export that has a row for each gaze sample of a head-worn tracker."
            )
    for headers in (EGO4D, PUPIL_CORE, NEON, TOBII, PLAIN):
        if table := find_table(source, headers, list(PLAIN)):
            return headers, table
    refuse_header_past_limits(source, PLAIN, list(PLAIN))
    raise source.error(
        f"{describe_beginning(source)}. It needs a header row with 'frame', 'x' and 'y', "
        "or to be the gaze export of Pupil Core, Pupil Neon, Tobii Pro Lab or Ego4D."
    )


def _samples(table: Table, counts_frames: bool, is_whole: bool) -> _Samples:
    positions = [
        table.position(column) for column in ("when", "x", "y", "confidence", "blink", "width", "height")
    ]
    first, usable, recordings, size = np.inf, [], dict[str, None](), None
    count = 0
    with table.reading() as rows:
        for cells in rows:
            count += 1
            if is_whole:
                cells[positions[0]] = ungrouped(cells[positions[0]])
            when, x, y, confidence, blink, width, height = (
                _number(cells[position]) for position in positions
            )
            if when is None or (counts_frames and (when % 1 or not 0 <= when < MAX_FRAME)):
                problem = "the frame is not a whole number from 0" if counts_frames else "it has no timestamp"
                raise ValueError(f"{problem}. Correct it, or delete the row.")
            recordings[table.text(cells, "recording")] = None
            size = (width, height) if width and height else size
            first = min(first, when)
            is_sure = blink is None and (confidence is None or confidence >= MIN_PUPIL_CONFIDENCE)
            if is_sure and x is not None and y is not None:
                usable.append((when, x, y))
    if len(names := list(filter(None, recordings))) > 1:
        raise table.source.error(f"it holds the recordings {listed(names, most=3)}. Export one to a file.")
    if not usable:
        raise table.source.error("it holds no usable gaze point. Check that it is the right file.")
    values = np.array(usable)
    steps = np.diff(np.unique(values[:, 0]))
    step = float(np.median(steps)) if len(steps) else 0
    return _Samples(values[:, 0], values[:, 1:], first, step, size, count)


def _number(cell: str) -> float | None:
    return _WORDS[word] if (word := cell.lower()) in _WORDS else parse_number(cell)


def _frames_at(times_ms: NDArray[np.float64], video: ViewedVideo) -> NDArray[np.float64]:
    """The frame at each time. Exports round times, so one under a millisecond early counts as on time."""
    return video.edges_ms.searchsorted(times_ms + 1).astype(float) - 1


def _tobii_unit_ms(table: Table, samples: _Samples) -> float:
    """Pro Lab exports milliseconds or microseconds, and names the unit only if asked to."""
    header = table.header[table.position("when")]
    if stated_unit(header) == "ms":
        return 1
    return 0.001 if header_key(header) != "recording timestamp" or samples.step >= LEAST_STEP_US else 1


def _neon_frames(
    samples: _Samples, video: ViewedVideo, source: InputFile, path: Path | None
) -> NDArray[np.float64]:
    """Neon's timestamps are dates. The export has those of the scene's frames in a file of their own."""
    beside = path and path.with_name("world_timestamps.csv")
    if not beside or not beside.is_file():
        source.warn(
            "its first sample is taken to be at the video's first frame. `linger gaze` aligns the two "
            "exactly if the export's world_timestamps.csv is in the same folder."
        )
        return _frames_at((samples.when - samples.first) / 1e6, video)
    table = require_table(InputFile.of(beside), {"timestamp [ns]": NEON["when"]}, ["timestamp [ns]"])
    with table.reading() as rows:
        starts_ns = np.array([parse_number(table.text(cells, "timestamp [ns]")) for cells in rows], float)
    if not len(starts_ns) or samples.first > starts_ns[-1] or samples.when.max() < starts_ns[0]:
        raise table.source.error("it is of another recording than the gaze beside it. Move it away.")
    if len(starts_ns) != len(video.edges_ms) - 1:
        source.warn(
            f"the export lists {len(starts_ns):,} frames, and the video has {len(video.edges_ms) - 1:,}. "
            "The two are taken to start together."
        )
        return _frames_at((samples.when - starts_ns[0]) / 1e6, video)
    edges_ms = (starts_ns - starts_ns[0]) / 1e6
    edges_ms = np.append(edges_ms, edges_ms[-1] + video.edges_ms[-1] - video.edges_ms[-2])
    return _frames_at((samples.when - starts_ns[0]) / 1e6, video._replace(edges_ms=edges_ms))
