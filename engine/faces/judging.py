"""Deciding whether a detection is a face.

The thresholds were set on photographs of people and kitchen videos.
"""

import numpy as np

from engine.faces.boxes import side
from engine.faces.following import FrameView
from engine.faces.yunet import FaceDetector, Sighting

SURE = 0.0
LIKELY = -0.12
"""A margin this high counts as a face if a sure face is in view. Otherwise a person must decide."""

# Thresholds by size. Tiny faces score low, and so do large things that are not faces. Mid-sized things, such
# as jars, can score high.
_SIDES_PX, _THRESHOLDS = (18, 26, 60, 90), (0.77, 0.87, 0.87, 0.75)
_GREY_FROM_PX, _GREY_THRESHOLD = 24, 0.74
_EDGE_PX, _CUT_OFF_THRESHOLD = 4, 0.86


def margin_over_threshold(detector: FaceDetector, view: FrameView, sighting: Sighting) -> float:
    """How far the score exceeds the threshold for a face of this size. Negative if it falls short."""
    box = sighting.box

    def score(picture: np.ndarray, **how: float) -> float:
        """Average with the mirrored picture, in which an accidental likeness to a face usually vanishes."""
        looks = (detector.look_closely(picture, box, mirrored=each, **how) for each in (False, True))
        return sum(look.score for look in looks if look) / 2

    in_colour = score(view.picture) - float(np.interp(side(box), _SIDES_PX, _THRESHOLDS))
    if (box[:2] < _EDGE_PX).any() or (box[2:] > view.size - _EDGE_PX).any():  # half a face fails a close look
        in_colour = max(in_colour, min(sighting.score - _CUT_OFF_THRESHOLD, LIKELY / 2))
    if side(box) < _GREY_FROM_PX or not 2 * LIKELY < in_colour < SURE:
        return in_colour
    # Without its colour and its outline, only a real face still has eyes and a mouth.
    return max(in_colour, score(view.grey, faces_wide=1.5) - _GREY_THRESHOLD)
