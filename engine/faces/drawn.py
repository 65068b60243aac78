"""Moving a hand-drawn box between its keyframes, by following the picture."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise

import numpy as np

from engine.faces.boxes import around, centre, extent, moved
from engine.faces.following import FrameView, match, step
from engine.faces.reel import Reel
from engine.faces.tracks import BoxTrack, through_keyframes
from engine.threads import one_thread

_BACKWARD_S = 4  # video is decoded forwards, so going backwards takes blocks of this length
_AS_DRAWN = 0.8  # above this correlation, a frame counts as the one that the box was drawn on
_GROWTH = 1.2  # the box is enlarged by this, since following is never exact


@one_thread()
def follow(reel: Reel, frames: range, keyframes: Mapping[int, Sequence[float]]) -> BoxTrack:
    """Follow the box's content between keyframes.

    Where that is lost, the box moves with the camera, so it never ends early. Changes of size and errors in
    following are spread evenly between the keyframes.
    """
    boxes = through_keyframes(frames, keyframes).boxes
    numbers = sorted(keyframes)
    back = _shifts(_backwards(reel, range(frames.start, numbers[0] + 1)), keyframes[numbers[0]])
    boxes[: len(back)] += np.tile(back[::-1], 2)
    for start, last in pairwise([*numbers, frames.stop - 1]):
        shifts = _shifts((view for _, view in reel.frames(range(start, last + 1))), keyframes[start])
        if last in keyframes:  # the straight line already brings it there
            shifts -= np.linspace(0, shifts[-1], len(shifts))
        boxes[start - frames.start :][: len(shifts)] += np.tile(shifts, 2)
    return BoxTrack(frames.start, around(centre(boxes), _GROWTH * extent(boxes)).clip(0, 1))


def _backwards(reel: Reel, frames: range) -> Iterator[np.ndarray]:
    length = _BACKWARD_S * reel.fps
    for stop in range(frames.stop, frames.start, -length):
        block = list(reel.frames(range(max(frames.start, stop - length), stop)))
        yield from (picture for _, picture in reversed(block))


def _shifts(pictures: Iterable[np.ndarray], drawn: Sequence[float]) -> np.ndarray:
    """How far what was drawn on the first picture has moved in each, in fractions of the picture."""
    views = map(FrameView, pictures)
    old = first = next(views)
    box, shifts, drift = np.array(drawn) * np.tile(first.size, 2), [np.zeros(2)], np.zeros(2)
    for new in views:
        here, turn = moved(box, shifts[-1]), old.turn_to(new)
        drift = step(here, old, new, turn, drift).shift if old.shows(here) else turn
        likeness, exact = match(box, first, new, shifts[-1] + drift)  # so that small errors do not add up
        shifts.append(exact if likeness >= _AS_DRAWN and new.shows(here) else shifts[-1] + drift)
        old = new
    return np.array(shifts) / first.size
