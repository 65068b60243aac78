"""Rudoy et al. (2013): gaze hops between a few candidates, and true gaze teaches each hop's chance."""

from collections.abc import Sequence

import numpy as np
from scipy.special import ndtr

from engine.detection.baselines.cue import Baseline, Cue
from engine.detection.baselines.second import Second
from engine.detection.detector import Parameters, Sample
from engine.detection.learners import fit_logistic
from engine.evidence import probability
from engine.gaze.truth import true_gaze_by_second
from engine.progress import Progress
from engine.saliency.gbvs import Gbvs
from engine.saliency.maps import CENTRE, blurred, cells_at, gaussian, peak
from engine.saliency.scene import Scene

STATIC_CANDIDATES = 3
MOTION_CANDIDATES = 2
CANDIDATE_SIGMA = 0.1
DEFAULT_WEIGHTS = {"bias": -2.0, "static": 2.0, "motion": 2.0, "off centre": -3.0, "hop": -3.0}
"""The log-odds of a hop without gaze to learn from: short hops to salient, moving, central places."""


class CandidatesCue(Cue):
    """A row (x, y, static saliency, motion) for each candidate, the centre first."""

    def __call__(self, second: Second) -> np.ndarray:
        static = Gbvs()(Scene(second.scene.rgb))
        motion = np.tanh(blurred(second.scene.own_motion, CANDIDATE_SIGMA / 3))
        places = np.array([CENTRE, *_peaks(static, STATIC_CANDIDATES), *_peaks(motion, MOTION_CANDIDATES)])
        cells = cells_at(places, static.shape)
        return np.column_stack([places, static[cells], motion[cells]])


def _peaks(saliency: np.ndarray, count: int) -> list[tuple[float, float]]:
    places = []
    for _ in range(count):
        places.append(peak(saliency))
        saliency = saliency * (1 - gaussian(places[-1], 1.5 * CANDIDATE_SIGMA))
    return places


def hop_features(candidates: np.ndarray) -> np.ndarray:
    """[second, source in the second before, destination, feature], in the order of DEFAULT_WEIGHTS."""
    destinations = candidates[:, None]
    sources = np.concatenate([candidates[:1], candidates[:-1]])[:, :, None]
    off_centre = np.linalg.norm(destinations[..., :2] - CENTRE, axis=-1)
    hop = np.linalg.norm(destinations[..., :2] - sources[..., :2], axis=-1)
    return np.stack(np.broadcast_arrays(1, destinations[..., 2], destinations[..., 3], off_centre, hop), -1)


def candidate_saliency(candidates: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """For each second and candidate, the chance of a hop to it from wherever gaze probably was."""
    hops = probability(hop_features(candidates) @ weights)
    saliency = np.empty(candidates.shape[:2])
    sources = np.ones(candidates.shape[1])
    for second, chances in enumerate(hops):
        sources = saliency[second] = sources @ chances / sources.sum()
    return saliency


def observed_hops(candidates: np.ndarray, gaze: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The hops that were open to `gaze[second, (x, y)]`, NaN where lost, and which of them it took."""
    distances = np.linalg.norm(candidates[..., :2] - gaze[:, None], axis=-1)
    known = np.isfinite(gaze[:, 0])
    seconds = 1 + np.flatnonzero(known[:-1] & known[1:])
    rows = hop_features(candidates)[seconds, distances[seconds - 1].argmin(axis=1)]
    return rows.reshape(-1, len(DEFAULT_WEIGHTS)), (distances[seconds] < 1.5 * CANDIDATE_SIGMA).ravel()


class VideoSaliency(Baseline):
    cues = ("video-saliency",)
    learns = {"weights": (len(DEFAULT_WEIGHTS),)}

    def learn(self, samples: Sequence[Sample], trees: int, progress: Progress) -> Parameters:
        rows, taken = zip(*(observed_hops(each.features, _gaze(each)) for each in samples), strict=True)
        defaults = np.array(list(DEFAULT_WEIGHTS.values()))
        return {"weights": fit_logistic(np.concatenate(rows), np.concatenate(taken), defaults)}

    def score(self, parameters: Parameters, sample: Sample) -> np.ndarray:
        """The mean of the map that has a Gaussian on each candidate, without drawing it."""
        places = sample.features[..., :2]
        in_frame = (ndtr((1 - places) / CANDIDATE_SIGMA) - ndtr(-places / CANDIDATE_SIGMA)).prod(axis=-1)
        masses = 2 * np.pi * CANDIDATE_SIGMA**2 * in_frame
        return (candidate_saliency(sample.features, parameters["weights"]) * masses).sum(axis=1)


def _gaze(sample: Sample) -> np.ndarray:
    with sample.footage.gaze_file() as gaze_path:
        if gaze_path is None:
            return np.full((len(sample.features), 2), np.nan)
        with sample.footage.video_file() as video_path:
            return true_gaze_by_second(gaze_path, video_path, len(sample.features))
