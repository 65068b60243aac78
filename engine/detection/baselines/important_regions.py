"""Lee, Ghosh and Grauman (2012): regions near the hands and the centre, that recur and look like objects."""

from collections.abc import Mapping, Sequence

import cv2
import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from engine.detection.baselines.cue import Baseline, Cue
from engine.detection.baselines.second import Second
from engine.detection.detector import Parameters, Sample
from engine.detection.footage import Footage
from engine.detection.learners import fit_logistic
from engine.detection.seconds import seen_rows
from engine.evidence import probability
from engine.progress import Progress
from engine.saliency.maps import CENTRE, resized
from engine.saliency.scene import SCENE_SIZE, Scene
from engine.saliency.superpixels import Superpixels

REGIONS = 8
SAME_REGION = 8
"""Touching superpixels nearer than this in Lab are one region."""
SAME_THING = 12
"""Regions of different seconds nearer than this in Lab show the same thing."""
RECURRENCE_S = 10
SKIN_YCRCB = (np.array([30, 135, 85]), np.array([255, 173, 127]))
NEAR = 0.2

TRAITS = ("near a hand", "near the centre", "like an object", "moving", "large", "recurring")
PAIRS = np.triu_indices(len(TRAITS), 1)
BELIEF = np.concatenate([[-3], np.ones(len(TRAITS)), np.zeros(len(PAIRS[0]))])
"""The weights of a bias, the traits and their pairs before any label is seen: every trait counts alike."""
ROUNDS = 3


class RegionsCue(Cue):
    """A row for each of the most object-like regions: its traits, but for recurrence, then its Lab colour."""

    def __call__(self, second: Second) -> np.ndarray:
        scene, superpixels = second.scene, second.scene.superpixels
        members = _regions(superpixels) * superpixels.areas
        areas = members.sum(axis=1)
        mean_of = members / areas[:, None]
        places = mean_of @ superpixels.places
        object_likeness = np.exp(-(mean_of @ superpixels.boundary_connectivity))
        size = np.sqrt(areas / areas.sum())
        rows = np.column_stack(
            [
                _nearness(places, _hands(scene)),
                _nearness(places, np.array([CENTRE])),
                object_likeness,
                np.tanh(mean_of @ superpixels.means(resized(scene.own_motion, SCENE_SIZE))),
                size,
                mean_of @ superpixels.lab,
            ]
        )
        return rows[np.resize(np.argsort(-object_likeness * size), REGIONS)]  # repeats if there are too few


def _regions(superpixels: Superpixels) -> np.ndarray:
    """Whether each region holds each superpixel."""
    graph = csr_array(superpixels.colour_steps < SAME_REGION)
    count, regions = connected_components(graph, directed=False)
    return regions == np.arange(count)[:, None]


def _hands(scene: Scene) -> np.ndarray:
    """The places of skin-coloured superpixels in the lower two thirds, where a wearer's hands appear."""
    skin = cv2.inRange(cv2.cvtColor(scene.rgb, cv2.COLOR_RGB2YCrCb), *SKIN_YCRCB) > 0
    places = scene.superpixels.places
    return places[(scene.superpixels.means(skin)[:, 0] > 0.5) & (places[:, 1] > 1 / 3)]


def _nearness(places: np.ndarray, others: np.ndarray) -> np.ndarray:
    return np.exp(-np.linalg.norm(places[:, None] - others, axis=2).min(axis=1, initial=np.inf) / NEAR)


def recurrence(colours: np.ndarray) -> np.ndarray:
    """For `colours[second, region]`, the share of the seconds around it that show the same thing."""
    found = np.zeros(colours.shape[:2])
    for gap in range(1, RECURRENCE_S + 1):
        same = np.linalg.norm(colours[:-gap, :, None] - colours[gap:, None], axis=-1) < SAME_THING
        found[:-gap] += same.any(axis=2)
        found[gap:] += same.any(axis=1)
    return found / (2 * RECURRENCE_S)


def _terms(traits: np.ndarray) -> np.ndarray:
    products = traits[..., PAIRS[0]] * traits[..., PAIRS[1]]
    return np.concatenate([np.ones_like(traits[..., :1]), traits, products], axis=-1)


class ImportantRegions(Baseline):
    cues = ("important-regions",)
    learns = {"weights": BELIEF.shape}

    def describe(self, footage: Footage, flow: np.ndarray, cues: Mapping[str, np.ndarray]) -> np.ndarray:
        """[second, region, trait]"""
        regions = super().describe(footage, flow, cues)
        return np.dstack([regions[..., :-3], recurrence(regions[..., -3:])]).astype(np.float32)

    def learn(self, samples: Sequence[Sample], trees: int, progress: Progress) -> Parameters:
        """Intervals say when and not which region, so each second's best region so far takes its label."""
        traits, labels = seen_rows(samples)
        terms, weights = _terms(traits), BELIEF
        for _ in range(ROUNDS):
            best = terms[np.arange(len(terms)), (terms @ weights).argmax(axis=1)]
            weights = fit_logistic(best.astype(float), labels, BELIEF)
        return {"weights": weights}

    def score(self, parameters: Parameters, sample: Sample) -> np.ndarray:
        return probability((_terms(sample.features) @ parameters["weights"]).max(axis=1))
