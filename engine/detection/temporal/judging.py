"""From rows to each outcome's probability, and learning from held-out labels how much each opinion counts."""

from collections.abc import Sequence

import numpy as np

from engine.detection.detector import Layout, Parameters
from engine.detection.temporal import decoding
from engine.detection.temporal.blending import blended, fit_blend
from engine.detection.temporal.inputs import PARTS
from engine.detection.temporal.kernel import kernel_opinion
from engine.detection.temporal.learning import VIEW_MASKS, VIEW_ODDS, TrainingReel
from engine.detection.temporal.network import REACH_ROWS, Network
from engine.detection.temporal.states import States

JUDGED_ROWS, JUDGED_VIDEOS = 5000, 20  # of each fold, at most
KERNEL_BELIEF = 0.7
"""How much the kernel's opinion counts until there is evidence. The networks' views together count 0.8."""
DECIDING = np.array([0.25, 0.75])
"""How much a row's own answer and the smoothed one count for marks. Scores use the calibrated weights."""


def judging_layout(states: States) -> Layout:
    return {
        "opinion_weights": (len(VIEW_MASKS) + 1, states.outcomes),
        "opinion_offsets": (states.outcomes,),
        "score_weights": (len(DECIDING), states.outcomes),
        "score_offsets": (states.outcomes,),
    }


def weigh(parameters: Parameters, rows: np.ndarray, states: States) -> tuple[np.ndarray, np.ndarray]:
    """`[row, outcome]` twice: what decides the marks, and the calibrated scores."""
    views = np.flatnonzero(parameters["opinion_weights"][:-1].any(axis=1))
    answers = _answers(_opinions(parameters, rows, views, states), views, parameters, states)
    deciding = np.repeat(DECIDING[:, None], states.outcomes, axis=1), np.zeros(states.outcomes)
    scoring = parameters["score_weights"], parameters["score_offsets"]
    return blended(answers, *deciding, states), blended(answers, *scoring, states)


def judge(
    blind: Sequence[Parameters],
    held: Sequence[np.ndarray],
    reel: TrainingReel,
    views: np.ndarray,
    states: States,
) -> Parameters:
    """The parameters of `judging_layout`, from each fold's rows and the parameters that are blind to them."""
    opinions, truths = [], []
    for parameters, rows in zip(blind, held, strict=True):
        # Leave out outcomes that this fold never trained on, as they say nothing about the full model.
        taught = states.by_outcome(reel.targets.shares[~rows].sum(axis=0, dtype=np.float32)) > 0
        fair = taught & (states.totals(taught.astype(np.float32)) > 1)
        for shown, judged in _stretches(rows, reel):
            opinions.append((parameters, _opinions(parameters, reel.rows[shown], views, states)[:, judged]))
            complete = states.totals(reel.targets.unsought[shown].astype(np.float32)) == 0
            shares = states.by_outcome(reel.targets.shares[shown].astype(np.float32))
            truths.append((shares * (complete & fair & rows[shown, None]))[judged])
    truth = np.vstack(truths)
    events = np.bincount(states.choice_of, np.abs(np.diff(truth, axis=0)).sum(axis=0) / 2)

    belief = np.append(0.8 * VIEW_ODDS[views] / VIEW_ODDS[views].sum(), KERNEL_BELIEF)
    outcomes = np.hstack([states.by_outcome(opinion) for _, opinion in opinions])
    fitted, offsets = fit_blend(outcomes, truth, belief, events, states)
    # A single fold's network is worse than all of them together, so the fit underrates the networks.
    # Keep the fitted total weight, but move its proportions only halfway from the prior belief.
    weights = np.zeros((len(VIEW_MASKS) + 1, states.outcomes))
    weights[np.append(views, -1)] = (fitted + np.outer(belief / belief.sum(), fitted.sum(axis=0))) / 2
    learned = {"opinion_weights": weights, "opinion_offsets": offsets / 2}
    answers = np.hstack(
        [_answers(opinion, views, parameters | learned, states) for parameters, opinion in opinions]
    )
    weights, offsets = fit_blend(answers, truth, np.array([0.4, 0.3]), events, states)
    return learned | {"score_weights": weights, "score_offsets": offsets}


def _opinions(parameters: Parameters, rows: np.ndarray, views: np.ndarray, states: States) -> np.ndarray:
    """`[opinion, row, state]`: the networks' probabilities in each view, and then the kernel's."""
    networks = [Network(len(PARTS), states.count, weights) for weights in parameters["networks"]]
    padded = np.pad(rows.astype(np.float32), ((REACH_ROWS, REACH_ROWS), (0, 0)))[:, None]
    opinions = []
    for mask in VIEW_MASKS[views]:
        shown = padded * mask
        # A mean of logits would let a network that was never taught a label veto it.
        believed = sum(states.probabilities(network.forward(shown)) for network in networks)
        opinions.append(np.divide(believed, len(networks))[REACH_ROWS:-REACH_ROWS])
    return np.array([*opinions, kernel_opinion(parameters, rows, states)], np.float32)


def _answers(opinions: np.ndarray, views: np.ndarray, parameters: Parameters, states: States) -> np.ndarray:
    """`[2, row, outcome]`: the blend of the opinions, and the same after smoothing."""
    weights = parameters["opinion_weights"][np.append(views, -1)].astype(np.float32)
    outcomes = blended(states.by_outcome(opinions), weights, parameters["opinion_offsets"], states)
    phases = np.einsum("ors,os->rs", opinions, states.by_state(weights)) + np.float32(1e-12)
    believed = states.in_phases(outcomes, phases)
    return np.array(
        [outcomes, decoding.smoothed(believed, parameters["transitions"], parameters["shares"], states)]
    )


def _stretches(held: np.ndarray, reel: TrainingReel) -> list[tuple[slice, slice]]:
    """For each video of a fold: rows of the reel, and which of those are judged. The others are context."""
    videos = np.unique(np.searchsorted(reel.edges, np.flatnonzero(held), "right"))
    videos = videos[:: 1 + len(videos) // JUDGED_VIDEOS]
    stretches = []
    for first, stop in zip(reel.edges[videos - 1], reel.edges[videos], strict=True):
        rows = first + np.flatnonzero(held[first:stop])[: JUDGED_ROWS // len(videos)]
        start, end = max(first, rows[0] - REACH_ROWS), min(stop, rows[-1] + 1 + REACH_ROWS)
        stretches.append((slice(start, end), slice(rows[0] - start, rows[-1] + 1 - start)))
    return stretches
