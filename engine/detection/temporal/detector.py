"""Training the networks, judging them on held-out labels, and predicting with all of them together."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
from threadpoolctl import threadpool_limits

from engine.detection import streaming
from engine.detection.context import grow_streaming
from engine.detection.detector import Layout, Parameters, Prediction
from engine.detection.each_label import sample_of
from engine.detection.footage import NO_TIME, Footage
from engine.detection.label_set import LabelSet
from engine.detection.learner import PICTURES, Course, Described, HeldOut, Learner
from engine.detection.seconds import inside
from engine.detection.temporal import decoding
from engine.detection.temporal.blending import blended, fit_blend
from engine.detection.temporal.inputs import PARTS, SCALING, Inputs, fit_scaling, scaled
from engine.detection.temporal.learning import VIEW_MASKS, VIEW_ODDS, Reel, learn, usable_views
from engine.detection.temporal.network import REACH_ROWS, Network
from engine.detection.temporal.states import States
from engine.detection.trees import Trees
from engine.evidence import runs
from engine.intervals import frame_to_ms
from engine.marks import Mark
from engine.progress import Progress, part_of
from engine.video import MOTION_FPS

NETWORKS = 7
"""One is blind to each fold, and the others learn from all labels."""
JUDGED_ROWS = 5000  # of each fold, at most
READING_BELIEF = np.array([0.2, 0.1, 0.3, 0.1])


class Temporal(Learner):
    def layout(self, labels: LabelSet) -> Layout:
        states = States(labels)
        return {
            **SCALING,
            "networks": (NETWORKS, len(Network(len(PARTS), states.count).weights)),
            "view_weights": (len(VIEW_MASKS), states.outcomes),
            "view_offsets": (states.outcomes,),
            "transitions": (states.count, states.count),
            "shares": (states.outcomes,),
            "reading_weights": (1 + len(decoding.READINGS), states.outcomes),
            "reading_offsets": (states.outcomes,),
            "shortest_frames": (states.outcomes,),
            "knows_rest": (),
            **({streaming.TREES: Trees} if len(labels.names) == 1 else {}),
        }

    def describe(self, footage: Footage, flow: np.ndarray, cues: Mapping[str, np.ndarray]) -> Inputs:
        return Inputs.of(footage, flow, cues.get(PICTURES))

    @threadpool_limits.wrap(1)  # on matrices this small, threads only wait for each other
    def fit(self, course: Course, progress: Progress) -> Parameters:
        states, videos = States(course.labels), course.videos
        parameters = fit_scaling([video.features for video in videos]) | _counted(videos, states)
        reel = Reel.of(
            [scaled(video.features, parameters).astype(np.float16) for video in videos],
            [states.targets(video.truth, len(video.features.shown)) for video in videos],
        )
        views = usable_views(pictures=videos[0].features.pictures is not None)
        held = [_rows_in(fold, videos) for fold in course.folds]
        networks = []
        for seed in range(NETWORKS):
            allowed = ~held[seed] if seed < len(held) else np.ones(len(reel.rows), bool)
            step = part_of(progress, 0.9 * seed / NETWORKS, 0.9 * (seed + 1) / NETWORKS)
            networks.append(learn(reel, allowed, states, views, seed, step))
        parameters["networks"] = np.array([network.weights for network in networks])
        parameters |= _judged(parameters, networks, held, reel, views, states)
        if len(course.labels.names) == 1:
            samples = [
                sample_of(replace(v, features=v.features.signals), course.labels.names[0]) for v in videos
            ]
            parameters[streaming.TREES] = grow_streaming(samples, part_of(progress, 0.9, 1))
        return parameters

    def without(self, parameters: Parameters, course: Course, fold: int) -> Parameters:
        counted = _counted(course.without(fold).videos, States(course.labels))
        return parameters | counted | {"networks": parameters["networks"][fold : fold + 1]}

    @threadpool_limits.wrap(1)
    def predict(self, parameters: Parameters, labels: LabelSet, video: Described) -> dict[str, Prediction]:
        if not (video.moves or parameters["knows_rest"]):
            return dict.fromkeys(labels.names, Prediction.nothing(video.footage))
        states, rows = States(labels), scaled(video.features, parameters)
        networks = [Network(len(PARTS), states.count, weights) for weights in parameters["networks"]]
        views = np.flatnonzero(parameters["view_weights"].any(axis=1))
        opinions = _opinions(networks, rows, views, states)
        readings = _readings(
            opinions, parameters | {"view_weights": parameters["view_weights"][views]}, states
        )
        final = blended(readings, parameters["reading_weights"], parameters["reading_offsets"], states)
        found: dict[str, Prediction] = {}
        for none, choice in zip(states.nones, states.choices, strict=True):
            own = slice(none, none + 1 + len(choice))
            predictions = _predictions(final[:, own], parameters["shortest_frames"][own], video.footage)
            found |= dict(zip(choice, predictions, strict=True))
        return found


def _counted(videos: Sequence[Described], states: States) -> Parameters:
    """What the labels alone tell: how common each outcome is, what follows what, and how brief it can be."""
    paths = [states.paths(video.truth, len(video.features.shown)) for video in videos]
    lengths = decoding.run_lengths(paths, states)
    frames = np.array([1 + own.sum() for own in lengths], np.float32)
    return {
        "transitions": decoding.count_transitions(paths, states),
        "shares": frames / states.totals(frames),
        "shortest_frames": np.array([np.quantile(own, 0.05) / 2 if len(own) else 0 for own in lengths]),
        "knows_rest": not all(video.moves for video in videos),
    }


def _rows_in(fold: HeldOut, videos: Sequence[Described]) -> np.ndarray:
    """For each row of the reel, whether the fold has any of its time."""
    flags = []
    for video in videos:
        edges_ms = np.arange(len(video.features.shown) + 1) * 1000 / decoding.ROWS_PER_S
        time = fold.get(video.footage.name, NO_TIME)
        flags.append(inside(time, edges_ms[:-1]) | inside(time, edges_ms[1:] - 1))
    return np.concatenate([*flags, [False]])


def _opinions(networks: Sequence[Network], rows: np.ndarray, views: np.ndarray, states: States) -> np.ndarray:
    """`[view, row, state]`: the probabilities by the networks' mean logits."""
    padded = np.pad(rows.astype(np.float32), ((REACH_ROWS, REACH_ROWS), (0, 0)))[:, None]
    opinions = np.zeros((len(views), len(padded), states.count), np.float32)
    for logits, mask in zip(opinions, VIEW_MASKS[views], strict=True):
        shown = padded * mask
        for network in networks:
            logits += network.forward(shown) / len(networks)
    return states.probabilities(opinions[:, REACH_ROWS:-REACH_ROWS])


def _readings(opinions: np.ndarray, parameters: Parameters, states: States) -> np.ndarray:
    """`[reading, row, outcome]`: the blend of the views by itself, and then after each way of smoothing."""
    weights = parameters["view_weights"].astype(np.float32)
    outcomes = blended(states.by_outcome(opinions), weights, parameters["view_offsets"], states)
    mixed = np.einsum("vrs,vs->rs", opinions, states.by_state(weights)) + np.float32(1e-12)
    believed = mixed * states.by_state(outcomes / states.by_outcome(mixed))
    smoothed = decoding.smoothed(believed, parameters["transitions"], parameters["shares"], states)
    return np.concatenate([outcomes[None], smoothed])


def _judged(
    parameters: Parameters,
    networks: Sequence[Network],
    held: Sequence[np.ndarray],
    reel: Reel,
    views: np.ndarray,
    states: States,
) -> Parameters:
    """How much each view and each reading counts, by how each network did on the fold that it is blind to."""
    opinions, truths = [], []
    for network, rows in zip(networks, held, strict=False):
        # What the network was never taught says nothing of one that was.
        taught = states.by_outcome(reel.targets.shares[~rows].sum(axis=0, dtype=np.float32)) > 0
        fair = taught & (states.totals(taught.astype(np.float32)) > 1)
        for video, stretch in _judged_stretches(rows, reel):
            opinions.append(_opinions([network], reel.rows[video], views, states)[:, stretch])
            complete = states.totals(reel.targets.unsought[video].astype(np.float32)) == 0
            shares = states.by_outcome(reel.targets.shares[video].astype(np.float32))
            truths.append((shares * (complete & fair & rows[video, None]))[stretch])
    truth = np.vstack(truths)
    events = np.bincount(states.choice_of, np.abs(np.diff(truth, axis=0)).sum(axis=0) / 2)
    weights, offsets = fit_blend(
        states.by_outcome(np.hstack(opinions)),
        truth,
        VIEW_ODDS[views] / VIEW_ODDS[views].sum(),
        events,
        states,
    )
    blend = {"view_weights": weights, "view_offsets": offsets}
    readings = np.hstack([_readings(each, parameters | blend, states) for each in opinions])
    blend["reading_weights"], blend["reading_offsets"] = fit_blend(
        readings, truth, READING_BELIEF, events, states
    )
    return blend | {"view_weights": np.eye(len(VIEW_MASKS))[:, views] @ weights}


def _judged_stretches(held: np.ndarray, reel: Reel) -> list[tuple[slice, slice]]:
    """For each video of a fold: rows of the reel, and which of those are judged. The others are context."""
    spans = [
        (first, stop)
        for first, stop in zip(reel.edges, reel.edges[1:], strict=False)
        if held[first:stop].any()
    ]
    spans = spans[:: 1 + len(spans) // 20]
    stretches = []
    for first, stop in spans:
        own = first + np.flatnonzero(held[first:stop])[: JUDGED_ROWS // len(spans)]
        start = max(first, own[0] - REACH_ROWS)
        stretches.append(
            (slice(start, min(stop, own[-1] + 1 + REACH_ROWS)), slice(own[0] - start, own[-1] + 1 - start))
        )
    return stretches


def _predictions(rows: np.ndarray, shortest_frames: np.ndarray, footage: Footage) -> list[Prediction]:
    """For each label of a group or a lone one, from `rows[row, outcome]`."""
    frames = -(-footage.duration_ms * MOTION_FPS // 1000)
    by_frame = decoding.at_times(rows, (np.arange(footage.seconds * MOTION_FPS) + 0.5) / MOTION_FPS)
    path = decoding.likeliest(by_frame[:, :frames], shortest_frames)
    found = []
    for outcome, own in enumerate(by_frame[1:], 1):
        marks = tuple(
            Mark(
                frame_to_ms(first, MOTION_FPS),
                min(frame_to_ms(stop, MOTION_FPS), footage.duration_ms),
                round(float(own[first:stop].mean()), 3),
            )
            for first, stop in runs(path == outcome).tolist()
        )
        found.append(Prediction(own.reshape(-1, MOTION_FPS).mean(axis=1), marks))
    return found
