"""Training one network. Labels are few, so it never sees the same clip twice.

Each clip is played faster or slower, shifted as another person or place would shift it, and shown in one
view of the inputs.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from engine.detection.temporal.inputs import PARTS, widened
from engine.detection.temporal.network import Dropout, LayerTrace, Network
from engine.detection.temporal.states import States, Targets
from engine.progress import Progress

VIEWS = {
    ("layout", "pictures"): 0.45,
    ("layout",): 0.15,
    ("pictures",): 0.1,
    ("head",): 0.15,
    ("layout", "head", "pictures", "scene"): 0.15,
}
"""The parts that a network may be shown together, and how often it is in training."""
VIEW_MASKS = np.array([np.isin(PARTS, view) for view in VIEWS], np.float32)
VIEW_ODDS = np.array(list(VIEWS.values()))

CLIPS, CLIP_ROWS = 6, 80
STEPS = 400
AMPLE_ROWS = (1500, 6500)
"""With between so many labelled rows there are STEPS steps. Outside, steps follow the root of the rows."""
MOST_STEPS = 2400
LEARNING_RATE, WEIGHT_DECAY = 6e-3, 0.1
INPUT_DROPOUT, HIDDEN_DROPOUT = 0.3, 0.25
STRETCH, SHIFT = 0.25, 0.5


@dataclass(frozen=True)
class TrainingReel:
    """The training videos end to end. Video n runs from row `edges[n]`; a blank row follows the last."""

    rows: np.ndarray
    targets: Targets
    edges: np.ndarray

    @classmethod
    def of(cls, rows: Sequence[np.ndarray], targets: Sequence[Targets]) -> "TrainingReel":
        def joined(arrays: Sequence[np.ndarray]) -> np.ndarray:
            return np.vstack([*arrays, np.zeros_like(arrays[0][:1])])

        edges = np.cumsum([0, *map(len, rows)])
        return cls(joined(rows), Targets(*map(joined, zip(*targets, strict=True))), edges)

    def by_video(self, chosen: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Each video's rows, and which of them are among the `chosen` rows of the reel, if any are."""
        for first, stop in pairwise(self.edges):
            if len(video_rows := chosen[slice(*np.searchsorted(chosen, [first, stop]))]):
                yield self.rows[first:stop], video_rows - first


def usable_views(pictures: bool) -> np.ndarray:
    """The indices of the views that differ and show something."""
    return np.arange(len(VIEWS)) if pictures else np.array([1, 3, 4])


def learn(
    reel: TrainingReel, allowed: np.ndarray, states: States, views: np.ndarray, seed: int, progress: Progress
) -> Network:
    """Learns the targets of the `allowed` rows, by AdamW."""
    random = np.random.default_rng(seed)
    network, gradient = Network(len(PARTS), states.count), Network(len(PARTS), states.count)
    network.randomise(random)
    labelled = np.flatnonzero(allowed & reel.targets.shares.any(axis=1))
    if not len(labelled):
        return network
    steps = min(round(STEPS * np.sqrt(len(labelled) / np.clip(len(labelled), *AMPLE_ROWS))), MOST_STEPS)
    drop_inputs, drop_hidden = _dropout(INPUT_DROPOUT, random), _dropout(HIDDEN_DROPOUT, random)
    mean, square = np.zeros_like(network.weights), np.zeros_like(network.weights)
    for step in range(1, steps + 1):
        rows, targets = _clips(reel, allowed, random.choice(labelled, CLIPS), views, random)
        rows *= drop_inputs(rows.shape)
        taken: list[LayerTrace] = []
        logits = network.forward(rows, drop_hidden, taken)
        network.backward(states.gradient(logits, targets) / len(logits), taken, CLIPS, gradient)
        mean += 0.1 * (gradient.weights - mean)
        square += 0.01 * (np.square(gradient.weights) - square)
        rate = LEARNING_RATE * min(step / (0.1 * steps), (steps - step + 1) / (0.9 * steps))
        network.weights *= 1 - rate * WEIGHT_DECAY
        network.weights -= rate * (1 - 0.99**step) ** 0.5 / (1 - 0.9**step) * mean / (np.sqrt(square) + 1e-8)
        progress(step / steps)
    return network


def _clips(
    reel: TrainingReel,
    allowed: np.ndarray,
    middles: np.ndarray,
    views: np.ndarray,
    random: np.random.Generator,
) -> tuple[np.ndarray, Targets]:
    """`[time, clip, input]`, and their targets in the order of the network's outputs."""
    pace = np.exp(random.uniform(-STRETCH, STRETCH, CLIPS))
    taken = np.rint(middles + (np.arange(CLIP_ROWS)[:, None] - CLIP_ROWS / 2) * pace).astype(int)
    video = np.searchsorted(reel.edges, middles, "right")
    taken[(taken < reel.edges[video - 1]) | (taken >= reel.edges[video])] = -1
    rows = widened(reel.rows[taken])
    rows += SHIFT * random.standard_normal(rows.shape[1:], np.float32) * (taken >= 0)[..., None]
    odds = VIEW_ODDS[views]
    rows *= VIEW_MASKS[random.choice(views, CLIPS, p=odds / odds.sum())]
    taken[~allowed[taken]] = -1
    shares, unsought = reel.targets.shares[taken].astype(np.float32), reel.targets.unsought[taken]
    return rows, Targets(*(each.reshape(taken.size, -1) for each in (shares, unsought)))


def _dropout(share: float, random: np.random.Generator) -> Dropout:
    """Masks are cut from one long one, since drawing each anew would take longer than the network does."""
    pool = (random.random(2 * CLIPS * CLIP_ROWS * len(PARTS)) > share) / np.float32(1 - share)

    def mask(shape: tuple[int, ...]) -> np.ndarray:
        first = random.integers(len(pool) // 2)
        return pool[first : first + np.prod(shape)].reshape(shape)

    return mask
