"""What the networks tell apart.

At each moment, each exclusive group or lone label has one *outcome*: one of its labels, or none. A run of
one outcome has three phases, since the beginning of an action seldom looks like its end. A *state* is an
outcome in a phase; arrays list all outcomes in the first phase, then in the second, and then in the third.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from engine.detection.label_set import LabelSet
from engine.detection.seconds import inside
from engine.detection.temporal.inputs import ROW_FRAMES
from engine.intervals import Intervals
from engine.marks import Track
from engine.video import MOTION_FPS

PHASES = 3
UNSEEN = -1
LARGEST_LOGIT = 30


class Targets(NamedTuple):
    """`shares[row, state]` is how much of the row was in the state; it is 0 for time that nobody saw.

    `unsought[row, outcome]` says that nobody looked for this label there, though for others of its group.
    What counts as none there may then really be this label.
    """

    shares: np.ndarray
    unsought: np.ndarray


class States:
    def __init__(self, labels: LabelSet) -> None:
        self.choices = labels.choices
        sizes = [1 + len(choice) for choice in self.choices]
        self.choice_of = np.repeat(np.arange(len(sizes)), sizes)
        """For each outcome, the index of its group or lone label."""
        self.nones = np.cumsum(sizes) - sizes
        """For each group or lone label, the outcome that none is marked. Its labels' outcomes follow."""
        self.outcomes = len(self.choice_of)
        self.count = PHASES * self.outcomes
        self.rivals = (self.choice_of[:, None] == self.choice_of).astype(np.float32)

    def by_outcome(self, states: np.ndarray) -> np.ndarray:
        return states.reshape(*states.shape[:-1], PHASES, self.outcomes).sum(axis=-2)

    def by_state(self, outcomes: np.ndarray) -> np.ndarray:
        return np.tile(outcomes, PHASES)

    def in_phases(self, outcomes: np.ndarray, phases: np.ndarray) -> np.ndarray:
        """Each outcome's share, divided among its states in the proportions of `phases`."""
        return phases * self.by_state(outcomes / self.by_outcome(phases))

    def totals(self, weights: np.ndarray) -> np.ndarray:
        """In the place of each state or outcome, the sum over it and its rivals."""
        if weights.shape[-1] == self.outcomes:
            return weights @ self.rivals
        return self.by_state(self.by_outcome(weights) @ self.rivals)

    def probabilities(self, logits: np.ndarray) -> np.ndarray:
        weights = np.exp(logits.clip(-LARGEST_LOGIT, LARGEST_LOGIT))
        return weights / self.totals(weights)

    def paths(self, truth: Mapping[str, Track], rows: int) -> np.ndarray:
        """`[choice, frame]`: the state in each frame, or UNSEEN."""
        times_ms = _middles_ms(rows * ROW_FRAMES, MOTION_FPS)
        paths = np.full((len(self.choices), len(times_ms)), UNSEEN, np.int16)
        for path, none, choice in zip(paths, self.nones, self.choices, strict=True):
            tracks = {outcome: truth[name] for outcome, name in enumerate(choice, none + 1) if name in truth}
            path[inside(Intervals(part for track in tracks.values() for part in track.seen), times_ms)] = none
            for outcome, track in tracks.items():
                path[inside(track.marked & track.seen, times_ms)] = outcome
            path += np.where(path == UNSEEN, 0, self.outcomes * _phases(path))
        return paths

    def targets(self, truth: Mapping[str, Track], rows: int) -> Targets:
        paths, shares = self.paths(truth, rows), np.zeros((rows, self.count), np.float16)
        for frames in paths.reshape(len(paths), rows, ROW_FRAMES).transpose(2, 0, 1):
            choices, seen = np.nonzero(frames != UNSEEN)
            shares[seen, frames[choices, seen]] += 1 / ROW_FRAMES
        unsought, times_ms = np.zeros((rows, self.outcomes), bool), _middles_ms(rows, MOTION_FPS / ROW_FRAMES)
        for path, none, choice in zip(paths, self.nones, self.choices, strict=True):
            for outcome, name in enumerate(choice, none + 1):
                sought = inside(truth[name].seen if name in truth else Intervals(), times_ms)
                unsought[:, outcome] = ~sought & (path[ROW_FRAMES // 2 :: ROW_FRAMES] != UNSEEN)
        return Targets(shares, unsought)

    def gradient(self, logits: np.ndarray, targets: Targets) -> np.ndarray:
        """Of the cross-entropy of the outcomes, plus half that of the states."""
        believed = self.probabilities(logits)
        shares = self._completed(targets, believed) if targets.unsought.any() else targets.shares
        in_believed_phases = self.in_phases(self.by_outcome(shares), believed)
        return 1.5 * believed * self.totals(shares) - in_believed_phases - 0.5 * shares

    def _completed(self, targets: Targets, believed: np.ndarray) -> np.ndarray:
        """Share the time marked "none" with the labels that nobody looked for, as the network believes."""
        is_none = np.isin(np.arange(self.outcomes), self.nones)
        shares, believed = (each.reshape(-1, PHASES, self.outcomes) for each in (targets.shares, believed))
        possible = believed * (targets.unsought | is_none)[:, None]
        divided = possible / (possible @ self.rivals) * ((shares * is_none) @ self.rivals)
        return (shares * ~is_none + divided).reshape(targets.shares.shape)


def _middles_ms(count: int, per_second: float) -> np.ndarray:
    return (np.arange(count) + 0.5) * 1000 / per_second


def _phases(path: np.ndarray) -> np.ndarray:
    starts = np.flatnonzero(np.diff(path, prepend=path[0] - 1))
    lengths = np.diff(starts, append=len(path))
    return (np.arange(len(path)) - starts.repeat(lengths)) * PHASES // lengths.repeat(lengths)
