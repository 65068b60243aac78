"""What the networks are shown of a video: a row of numbers for every third of a second."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from scipy.ndimage import uniform_filter1d

from engine.detection.context import WINDOWS
from engine.detection.detector import Layout, Parameters
from engine.detection.ego_motion import Surroundings, ego_signals
from engine.detection.footage import Footage
from engine.detection.temporal.motion_layout import LAYOUT_WIDTH, motion_layout
from engine.pictures import PICTURE_FPS, PICTURE_WIDTH
from engine.video import MOTION_FPS

ROW_FRAMES = MOTION_FPS // PICTURE_FPS
SCENE_ROWS = 120 * PICTURE_FPS
"""The scene is what the pictures share over so long. It says more of the place than of the action."""
FITTED_ROWS = 4000
ROWS_AT_ONCE = 2048
LARGEST_INPUT = 6  # standard deviations

WIDTHS = {"layout": LAYOUT_WIDTH, "head": 142, "pictures": 64, "scene": 8}
PARTS = np.repeat(list(WIDTHS), list(WIDTHS.values()))
"""The part to which each number of a row belongs."""
MOTION_WIDTH = WIDTHS["layout"] + WIDTHS["head"]

SCALING: Layout = {
    "motion_mean": (MOTION_WIDTH,),
    "motion_spread": (MOTION_WIDTH,),
    "pictures_mean": (PICTURE_WIDTH,),
    "pictures_axes": (PICTURE_WIDTH, WIDTHS["pictures"]),
}


@dataclass(frozen=True)
class Inputs:
    """One video's rows. Those that touch private time are not `shown`, and their numbers are never read.

    `pictures` stay in their file, as an hour of them takes 75 MB. They may have a row more or less.
    """

    motion: np.ndarray
    pictures: np.ndarray | None
    shown: np.ndarray
    signals: np.ndarray
    """Of each frame, for the classifier that streams."""

    @classmethod
    def of(cls, footage: Footage, flow: np.ndarray, pictures: np.ndarray | None) -> "Inputs":
        rows = np.arange(-(-footage.duration_ms * PICTURE_FPS // 1000))
        signals = ego_signals(flow)
        head = Surroundings(signals).at(rows * ROW_FRAMES + ROW_FRAMES // 2, WINDOWS)
        layout = motion_layout(flow, ROW_FRAMES).take(rows, axis=0, mode="clip")
        shown = np.ones(len(rows), bool)
        for start_ms, end_ms in footage.private:
            # A row also tells what has changed since the row before it.
            shown[start_ms * PICTURE_FPS // 1000 : end_ms * PICTURE_FPS // 1000 + 2] = False
        return cls(np.hstack([layout, head], dtype=np.float16), pictures, shown, signals)


def fit_scaling(videos: Sequence[Inputs]) -> Parameters:
    """The parameters of SCALING. Without pictures, their axes are all zero."""
    step = 1 + sum(len(video.shown) for video in videos) // FITTED_ROWS
    motion = np.vstack([video.motion[video.shown][::step] for video in videos], dtype=np.float32)
    mean, axes = np.zeros(PICTURE_WIDTH), np.zeros((PICTURE_WIDTH, WIDTHS["pictures"]))
    if samples := [_sampled(v.pictures, v.shown, step) for v in videos if v.pictures is not None]:
        mean = np.vstack([rows for rows, _ in samples]).mean(axis=0)
        axes = _axes(np.vstack([rows - scene for rows, scene in samples]))
    return {
        "motion_mean": motion.mean(axis=0),
        "motion_spread": motion.std(axis=0) + 1e-4,
        "pictures_mean": mean.astype(np.float32),
        "pictures_axes": axes.astype(np.float32),
    }


def scaled(video: Inputs, scaling: Parameters) -> np.ndarray:
    """`[row, PARTS]`, each number with a mean of about 0 and a deviation of about 1."""
    rows = np.zeros((len(video.shown), len(PARTS)), np.float32)
    rows[:, :MOTION_WIDTH] = (video.motion - scaling["motion_mean"]) / scaling["motion_spread"]
    if video.pictures is not None:
        blocks = np.split(video.pictures, range(ROWS_AT_ONCE, len(video.pictures), ROWS_AT_ONCE))
        pictures = np.vstack(
            [(block - scaling["pictures_mean"]) @ scaling["pictures_axes"] for block in blocks]
        )
        pictures = pictures.take(range(len(rows)), axis=0, mode="clip")
        scene = _scene(pictures, video.shown, SCENE_ROWS)
        rows[:, MOTION_WIDTH:] = np.hstack([pictures - scene, scene[:, : WIDTHS["scene"]]])
    rows[~video.shown] = 0
    return rows.clip(-LARGEST_INPUT, LARGEST_INPUT, out=rows)


def widened(halves: np.ndarray) -> np.ndarray:
    """From float16 to float32. OpenCV has the processor do it, which is ten times as fast as NumPy."""
    rows = np.asarray(halves, np.float16).reshape(-1, halves.shape[-1])
    return cv2.multiply(rows, 1, dtype=cv2.CV_32F).reshape(halves.shape)


def _sampled(pictures: np.ndarray, shown: np.ndarray, step: int) -> tuple[np.ndarray, np.ndarray]:
    """Every so many of the rows that are shown, and their scenes."""
    rows = np.take(pictures, np.flatnonzero(shown)[::step], axis=0, mode="clip").astype(np.float32)
    return rows, _scene(rows, np.ones(len(rows), bool), max(SCENE_ROWS // step, 9))


def _scene(pictures: np.ndarray, shown: np.ndarray, span: int) -> np.ndarray:
    def local_mean(rows: np.ndarray) -> np.ndarray:
        return uniform_filter1d(rows.astype(np.float32), span, axis=0, mode="constant")

    return local_mean(pictures * shown[:, None]) / np.maximum(local_mean(shown[:, None]), 0.5 / span)


def _axes(rows: np.ndarray) -> np.ndarray:
    """The principal axes, a little whitened, so that the strongest do not drown the others."""
    axes = np.random.default_rng(0).standard_normal((PICTURE_WIDTH, 2 * WIDTHS["pictures"]), np.float32)
    for _ in range(3):  # subspace iteration: all the axes would take ten times as long
        axes = np.linalg.qr(rows.T @ (rows @ axes)).Q
    variances, turn = np.linalg.eigh(np.cov(rows @ axes, rowvar=False, bias=True))
    strongest = slice(None, -WIDTHS["pictures"] - 1, -1)
    variances = variances[strongest].clip(1e-3)
    scales = variances**-0.125
    return axes @ turn[:, strongest] * scales / np.sqrt(np.mean(variances * scales**2))
