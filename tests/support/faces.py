"""A real face for test videos: the public-domain portrait of Grace Hopper that comes with matplotlib."""

from functools import cache

import cv2
import numpy as np
from matplotlib.cbook import get_sample_data

SIZE = (256, 144)
_HEAD, _FACE = np.s_[20:420, 100:420], np.s_[150:310, 190:340]
_HEAD_WIDTH = 320


@cache
def _portrait():
    return cv2.imread(get_sample_data("grace_hopper.jpg", asfileobj=False), cv2.IMREAD_COLOR_RGB)


def _scaled(part, width):
    scale = width / _HEAD_WIDTH
    return cv2.resize(_portrait()[part], None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)


@cache
def _wall(size):
    blots = np.random.default_rng(0).integers(60, 190, (12, 20, 1), np.uint8)
    return np.dstack([cv2.resize(blots, size, interpolation=cv2.INTER_CUBIC)] * 3)


def scene(left=None, top=30, width=64, size=SIZE):
    """A mottled wall and, at `left`, a head. It may be partly or wholly out of the picture."""
    picture = _wall(size).copy()
    if left is not None:
        shift = np.array([[1.0, 0, left], [0, 1, top]])
        cv2.warpAffine(_scaled(_HEAD, width), shift, size, picture, borderMode=cv2.BORDER_TRANSPARENT)
    return picture


def face_box(left, top=30, width=64):
    """Eyes, nose and mouth of the head in `scene`: left, top, right and bottom, in pixels."""
    rows, columns = _FACE
    edges = np.array([columns.start - 100, rows.start - 20, columns.stop - 100, rows.stop - 20])
    return edges * width / _HEAD_WIDTH + [left, top, left, top]


def shows_face(rgb, width=64):
    """Whether the face of a head that wide is anywhere in the picture. It asks no face detector."""
    grey, face = (cv2.cvtColor(each, cv2.COLOR_RGB2GRAY) for each in (rgb, _scaled(_FACE, width)))
    detail, sought = (each - cv2.blur(each.astype(np.float32), (7, 7)) for each in (grey, face))
    sought = sought[2:-2, 2:-2]
    is_alike = cv2.matchTemplate(detail, sought, cv2.TM_CCOEFF_NORMED) > 0.55
    # Where the picture is flat, the correlation is only rounding error.
    is_strong = cv2.matchTemplate(detail, sought, cv2.TM_CCORR) > 0.3 * (sought**2).sum()
    return bool((is_alike & is_strong).any())
