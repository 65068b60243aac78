"""A table with a row for each frame and a column for each label, as statistics on frames want it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import repeat

import numpy as np

from engine.errors import InputError
from engine.formats.bundle import Bundle
from engine.formats.notices import FileError, Notice
from engine.formats.safe_csv import table_bytes
from engine.intervals import frame_to_ms, ms_to_frame
from engine.marks import Role, Viewing, last_times_ms
from engine.progress import Progress, counted, silent

MAX_CELLS = 200_000_000
UNSEEN, UNMARKED, MARKED = range(3)

_CELLS = np.array([None, 0, 1], object)
_FIRST_COLUMNS = ("video", "annotator", "role", "frame", "time")


def write(bundle: Bundle, progress: Progress = silent) -> bytes:
    """A cell is 1 where the label is marked, 0 where it is not, and empty where it was not looked for."""
    if not (fps := bundle.fps):
        raise FileError(Notice("A table of frames needs a frame rate.", "Give it with {fps}."))
    people = defaultdict(list)
    for viewing in bundle.filled():
        people[viewing.video, viewing.annotator, viewing.role].append(viewing)
    counts = {video: _frame_at(ms - 1, fps) + 1 for video, ms in last_times_ms(bundle.viewings).items()}
    counts |= {video: ms_to_frame(ms, fps) for video, ms in bundle.durations_ms.items()}
    has_roles = any(role != Role.CROWD for _, _, role in people)
    header = [name for name in _FIRST_COLUMNS if has_roles or name != "role"]
    header += [f"label:{name}" if name in _FIRST_COLUMNS else name or "marked" for name in bundle.labels]
    if len(header) * sum(counts[video] for video, _, _ in people) > MAX_CELLS:
        raise InputError(
            f"The table would have over {MAX_CELLS:,} cells. Write fewer videos, labels or frames a second."
        )

    def rows() -> Iterator[Sequence[object]]:
        for (video, annotator, role), viewings in counted(people.items(), progress):
            frames = range(counts[video])
            names = map(repeat, (video, annotator, role.value) if has_roles else (video, annotator))
            times_s = (frame_to_ms(frame, fps) / 1000 for frame in frames)
            cells = _CELLS[_states(viewings, bundle.labels, len(frames), fps)].tolist()
            yield from zip(*names, frames, times_s, *cells, strict=False)

    return table_bytes(header, rows())


def _states(viewings: list[Viewing], labels: Sequence[str], count: int, fps: float) -> np.ndarray:
    """The state of each label in each frame. A frame is marked if an interval covers its middle."""
    states = np.full((len(labels), count), UNSEEN, np.int8)
    rows = dict(zip(labels, states, strict=True))
    for viewing in viewings:
        seen = slice(*(ms_to_frame(ms, fps) for ms in viewing.seen)) if viewing.seen else slice(None)
        rows[viewing.label][seen] = UNMARKED
    for viewing in viewings:
        for mark in viewing.marks:
            rows[viewing.label][ms_to_frame(mark.start_ms, fps) : ms_to_frame(mark.end_ms, fps)] = MARKED
        for point in viewing.points if count else ():
            rows[viewing.label][min(count - 1, _frame_at(point.time_ms, fps))] = MARKED
    return states


def _frame_at(time_ms: int, fps: float) -> int:
    """The frame that is shown at that time."""
    nearest = ms_to_frame(time_ms, fps)
    return nearest - (frame_to_ms(nearest, fps) > time_ms)
