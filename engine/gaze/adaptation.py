"""Fitting the readout of `learned` to people's own true gaze, and testing that on videos left out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import ceil

import numpy as np

from engine.formats.gaze import Gaze
from engine.gaze.film import GazeFilm
from engine.gaze.scoring import ranks
from engine.intervals import Intervals, frame_to_ms
from engine.pictures.dinov2 import load_network
from engine.progress import Progress, silent
from engine.saliency.fused import head_prior
from engine.saliency.learned import LOOK_S, gaze_map
from engine.saliency.readout import Readout, TrainingFrame, patch_tokens
from engine.saliency.scene import LEAD_S, scenes

MAX_FRAMES = 600
"""Of all videos together. It bounds the time and memory, however much true gaze there is."""
MAX_FOLDS = 5
PENALTY = 2500
"""One over the variance of the shipped weights: each may move by about as much as they differ."""


@dataclass(frozen=True)
class Adaptation:
    """`held_out` has, for each video, a readout that never saw it. `auc` is theirs, over `frames`."""

    readout: Readout
    held_out: dict[str, Readout]
    frames: int
    shipped_auc: float
    auc: float
    is_better: bool


def examples_of(
    film: GazeFilm, fps: float, truth: Gaze, most: int, progress: Progress = silent
) -> list[TrainingFrame]:
    """Frames with true gaze, evenly spread and a look apart. The film must be steady at `fps`."""
    _, firsts = np.unique(truth.frames // ceil(LOOK_S * fps), return_index=True)
    frames = set(truth.frames[firsts[np.linspace(0, len(firsts) - 1, most).round().astype(int)]].tolist())
    lead = round(LEAD_S * fps)
    wanted = Intervals((frame_to_ms(frame, fps), frame_to_ms(frame + lead + 1, fps)) for frame in frames)
    network = load_network()
    return [
        TrainingFrame(
            patch_tokens(network, scene.picture).astype(np.float16),
            truth.at(frame),
            scene.coming_turn,
            np.log(head_prior(scene.coming_turn)),
        )
        for scene in scenes(film.pictures(progress, wanted))
        if (frame := round(scene.time_s * fps)) in frames
    ]


def adapt(examples: Mapping[str, Sequence[TrainingFrame]]) -> Adaptation:
    """Fit a readout to the examples of at least two videos, by name.

    A gain within chance does not count as better.
    """
    shipped, names = Readout.shipped(), list(examples)

    def fitted_without(left_out: Sequence[str]) -> Readout:
        return shipped.fitted(
            [each for name in names if name not in left_out for each in examples[name]], PENALTY
        )

    held_out: dict[str, Readout] = {}
    for first in range(min(MAX_FOLDS, len(names))):
        fold = names[first::MAX_FOLDS]
        held_out |= dict.fromkeys(fold, fitted_without(fold))
    before = np.array([_auc(shipped, each) for name in names for each in examples[name]])
    after = np.array([_auc(held_out[name], each) for name in names for each in examples[name]])
    gains = after - before
    is_better = gains.mean() > 2 * gains.std(ddof=1) / np.sqrt(len(gains))
    return Adaptation(
        fitted_without([]), held_out, len(gains), float(before.mean()), float(after.mean()), bool(is_better)
    )


def _auc(readout: Readout, example: TrainingFrame) -> float:
    saliency = gaze_map(readout, readout.of_content(example.tokens), example.coming_turn)
    return float(ranks(saliency, example.points).mean())
