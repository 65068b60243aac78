"""Gaze drawn on the picture."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import cv2
import numpy as np

from engine.gaze.analysis import Glance
from engine.saliency.maps import resized
from engine.video.encode import VideoWriter

HEAT_OPACITY = 0.6
WHITE, BLACK, CYAN = (255, 255, 255), (0, 0, 0), (0, 220, 255)


@contextmanager
def overlay_writer(path: Path | None, fps: float) -> Iterator[Callable[[Glance], None] | None]:
    """What `analyse` needs as its `watch` to write an overlay film to `path`, if there is one."""
    if path is None:
        yield None
        return
    with VideoWriter(path, fps) as writer:
        yield lambda glance: writer.write(overlaid(glance))


def overlaid(glance: Glance) -> np.ndarray:
    """The heat map, a white ring on the predicted point and a cyan dot on each true one."""
    picture = glance.scene.picture
    height, width = picture.shape[:2]
    heat = resized(glance.saliency.astype(np.float32), (width, height))
    colours = cv2.cvtColor(
        cv2.applyColorMap(cv2.convertScaleAbs(heat, alpha=255), cv2.COLORMAP_AUTUMN), cv2.COLOR_BGR2RGB
    )
    opacity = HEAT_OPACITY * heat**2
    drawn = cv2.blendLinear(colours, picture, opacity, 1 - opacity)
    unit = max(1, max(width, height) // 240)

    def circle(place: tuple[float, float], radius: int, colour: tuple[int, int, int], thickness: int) -> None:
        middle = (int(place[0] * width), int(place[1] * height))
        cv2.circle(drawn, middle, radius * unit, colour, thickness * unit, cv2.LINE_AA)

    circle(glance.point, 7, BLACK, 2)
    circle(glance.point, 7, WHITE, 1)
    for true_point in glance.true_points:
        circle(true_point, 3, BLACK, cv2.FILLED)
        circle(true_point, 2, CYAN, cv2.FILLED)
    return drawn
