"""Joining single detections into trails, so that a face stays covered in every frame.

One frame cannot tell a small or smeared face from a hand, so the choice is made for a whole trail:

1. Anything faintly like a face is looked at closely, and may start a trail.
2. The trail follows it by its appearance, through frames in which the detector sees nothing.
3. One clear view makes all of the trail a face.
4. It is then followed back through the last seconds, to where it came into view.
"""

from collections import deque
from dataclasses import dataclass, field
from math import inf

import numpy as np

from engine.faces.boxes import around, centre, extent, moved, overlap, side
from engine.faces.following import FrameView, step
from engine.faces.judging import LIKELY, SURE, margin_over_threshold
from engine.faces.tracks import BoxTrack
from engine.faces.yunet import FaceDetector, Sighting

LOOK_BACK_S = 2

_SEEN = 0.5  # the least score that starts a trail, or keeps one going
_UNSEEN_S = 1.5  # how long a trail may go on by appearance alone, with no detection
_LOST_S = 0.25  # how long it may go on by guessing, once its appearance no longer matches
_MARGIN = 0.25  # on each side of a face, as a share of its size
_MARGIN_PX = 3
_LOST_MARGIN = 0.15  # more for each frame of guessing
_ZOOM_IN, _ZOOM_OUT = 1.6, 0.4
_ZOOM_EVERY_S = 0.5
_STEADY_PX = 3  # per frame
_TINY_PX, _LARGE_PX = 24, 100
_SAME_OVERLAP, _PLAINLY_SAME_OVERLAP = 0.35, 0.55


@dataclass(frozen=True)
class _Position:
    """Where a trail is in one frame, in pixels."""

    box: np.ndarray
    score: float = 0
    drift: np.ndarray = field(default_factory=lambda: np.zeros(2))
    unseen: int = 0
    """Frames since the detector saw it."""
    lost: int = 0
    """Frames since its appearance was last matched."""

    @property
    def padded(self) -> np.ndarray:
        margin = (_MARGIN + _LOST_MARGIN * min(self.lost, 4)) * side(self.box) + _MARGIN_PX
        return around(centre(self.box), extent(self.box) + 2 * margin + np.abs(self.drift) / 2)


@dataclass
class _Trail:
    first_frame: int
    positions: list[_Position]
    best_margin: float = -inf
    best_frame: int = 0
    is_face: bool = False

    @property
    def is_kept(self) -> bool:
        return self.is_face or self.best_margin >= LIKELY


class Tracker:
    """Takes a film's BGR frames in order, from `first_frame` on."""

    def __init__(self, detector: FaceDetector, fps: int, first_frame: int = 0) -> None:
        self.next_frame = first_frame
        self._detector, self._fps = detector, fps
        self._views: deque[FrameView] = deque(maxlen=LOOK_BACK_S * fps + 1)
        self._turns: deque[np.ndarray] = deque(maxlen=LOOK_BACK_S * fps + 1)
        self._zoom_due, self._zoomed_at_speed = 0.0, 0.0
        self._going: list[_Trail] = []
        self._ended: list[_Trail] = []

    def add(self, picture: np.ndarray) -> None:
        view = FrameView(picture)
        self._turns.append(self._views[-1].turn_to(view) if self._views else np.zeros(2))
        self._views.append(view)
        sightings = self._scan(picture)
        # Faces go first, so that when two trails meet, the one that is not a face ends.
        trails, self._going = sorted(self._going, key=lambda trail: not trail.is_face), []
        for trail in trails:
            self._continue(trail, sightings)
        for sighting in sightings:
            self._start(sighting)
        self._judge()
        self.next_frame += 1

    def take(self, frames: range) -> list[BoxTrack]:
        """Return the faces in these frames, and forget everything up to their end.

        Call it only after adding `LOOK_BACK_S` more frames, as a face found in those may extend back.
        """
        tracks = []
        for trail in self._ended + self._going:
            start, stop = (max(0, frame - trail.first_frame) for frame in (frames.start, frames.stop))
            if trail.is_kept and (positions := trail.positions[start:stop]):
                boxes = np.array([position.padded for position in positions]) / np.tile(
                    self._views[-1].size, 2
                )
                clearest = trail.best_frame if trail.best_frame in frames else None
                tracks.append(
                    BoxTrack(trail.first_frame + start, boxes.clip(0, 1), not trail.is_face, clearest)
                )
            forgotten = min(stop, len(trail.positions) - 1)  # keep the last, to continue from
            trail.first_frame, trail.positions = trail.first_frame + forgotten, trail.positions[forgotten:]
        self._ended = [trail for trail in self._ended if trail.first_frame >= frames.stop]
        return sorted(tracks, key=lambda track: track.first_frame)

    def _scan(self, picture: np.ndarray) -> list[Sighting]:
        """Detect faces. Now and then, also zoom in and out for those that a plain scan would miss."""
        speed = float(np.hypot(*self._turns[-1]))
        # Small faces show only while the camera is steady, which in a turn may be for a frame or two.
        has_slowed = _STEADY_PX + 2 * speed < self._zoomed_at_speed
        if self.next_frame < self._zoom_due and not has_slowed:
            return self._detector.scan(picture)
        self._zoom_due, self._zoomed_at_speed = self.next_frame + _ZOOM_EVERY_S * self._fps, speed
        large = [each for each in self._detector.scan(picture, _ZOOM_OUT) if side(each.box) > _LARGE_PX]
        return sorted(self._detector.scan(picture, _ZOOM_IN) + large, key=lambda sighting: -sighting.score)

    def _continue(self, trail: _Trail, sightings: list[Sighting]) -> None:
        position = self._advance(
            trail.positions[-1], self._views[-2], self._views[-1], self._turns[-1], sightings
        )
        if not self._is_over(position) and not self._is_taken(position.box, _PLAINLY_SAME_OVERLAP):
            trail.positions.append(position)
            self._going.append(trail)
        elif trail.is_kept:
            self._ended.append(trail)

    def _start(self, sighting: Sighting) -> None:
        if self._is_taken(sighting.box, _SAME_OVERLAP):
            return
        if sighting.score >= _SEEN or self._seen_closely(self._views[-1], sighting.box):
            self._going.append(_Trail(self.next_frame, [_Position(sighting.box, sighting.score)]))

    def _is_taken(self, box: np.ndarray, least_overlap: float) -> bool:
        others = np.array([trail.positions[-1].box for trail in self._going]).reshape(-1, 4)
        return bool((overlap(box, others) > least_overlap).any())

    def _judge(self) -> None:
        had_company = self._has_sure_face()
        for trail in self._going:
            is_settled = trail.best_margin >= SURE or (trail.is_face and had_company)
            if not is_settled and not (position := trail.positions[-1]).unseen:
                present = margin_over_threshold(
                    self._detector, self._views[-1], Sighting(position.box, position.score)
                )
                trail.best_margin, trail.best_frame = max(
                    (trail.best_margin, trail.best_frame), (present, self.next_frame)
                )
        if not self._has_sure_face():
            return
        # Lower the threshold among other faces. Accept any sighting of a tiny face, as so small a blur does
        # little harm.
        for trail in self._going:
            if not trail.is_face and (trail.best_margin >= LIKELY or side(trail.positions[0].box) < _TINY_PX):
                trail.is_face = True
                self._look_back(trail)

    def _has_sure_face(self) -> bool:
        return any(trail.best_margin >= SURE for trail in self._going if not trail.positions[-1].lost)

    def _look_back(self, trail: _Trail) -> None:
        position = _Position(trail.positions[0].box)
        for age in range(len(trail.positions), len(self._views)):
            position = self._advance(
                position, self._views[-age], self._views[-age - 1], -self._turns[-age], []
            )
            if self._is_over(position):
                return
            trail.positions.insert(0, position)
            trail.first_frame -= 1

    def _advance(
        self, last: _Position, old: FrameView, new: FrameView, turn: np.ndarray, sightings: list[Sighting]
    ) -> _Position:
        """The trail's position one frame further, forwards or backwards."""
        # Usually the detector finds the face where we expect it, which is cheap.
        if expected := _nearest(sightings, moved(last.box, turn), _PLAINLY_SAME_OVERLAP):
            return _Position(expected.box, expected.score, centre(expected.box) - centre(last.box))
        move = step(last.box, old, new, turn, last.drift)
        box = moved(last.box, move.shift)
        if sighting := _nearest(sightings, box, _SAME_OVERLAP) or self._seen_closely(new, box):
            return _Position(sighting.box, sighting.score, move.shift)
        # After a guess, what matches may be anything: only the detector can find the face again.
        lost = 0 if move.matched and not last.lost else last.lost + 1
        return _Position(box, 0, move.shift, last.unseen + 1, lost)

    def _seen_closely(self, view: FrameView, box: np.ndarray) -> Sighting | None:
        sighting = self._detector.look_closely(view.picture, box)
        return sighting if sighting and sighting.score >= _SEEN else None

    def _is_over(self, position: _Position) -> bool:
        too_long = position.unseen > _UNSEEN_S * self._fps or position.lost > max(1, _LOST_S * self._fps)
        return too_long or not self._views[-1].shows(position.padded)


def _nearest(sightings: list[Sighting], box: np.ndarray, least_overlap: float) -> Sighting | None:
    seen = [each for each in sightings if each.score >= _SEEN]
    overlaps = overlap(box, np.array([each.box for each in seen]).reshape(-1, 4))
    return seen[overlaps.argmax()] if (overlaps > least_overlap).any() else None
