"""Training the networks, judging them on held-out labels, and predicting with all of them together."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
from threadpoolctl import threadpool_limits

from engine.detection import streaming
from engine.detection.context import grow_streaming
from engine.detection.detector import LabelPrediction, Layout, Parameters
from engine.detection.each_label import sample_of
from engine.detection.footage import Footage
from engine.detection.label_set import LabelSet
from engine.detection.learner import PICTURES, Described, HeldOut, Learner, TrainingSet
from engine.detection.seconds import inside
from engine.detection.temporal import decoding
from engine.detection.temporal.inputs import PARTS, SCALING, Inputs, fit_scaling, scaled
from engine.detection.temporal.judging import judge, judging_layout, weigh
from engine.detection.temporal.kernel import fit_kernel, kernel_layout
from engine.detection.temporal.learning import TrainingReel, learn, usable_views
from engine.detection.temporal.network import Network
from engine.detection.temporal.states import States
from engine.detection.trees import Trees
from engine.evidence import runs
from engine.intervals import NO_TIME, frame_to_ms
from engine.marks import Mark
from engine.progress import Progress, part_of
from engine.threads import one_thread
from engine.video import MOTION_FPS

NETWORKS = 7
"""One is blind to each fold, and the others learn from all labels."""
BLIND_KERNELS = "blind_kernels"  # a parameter that only serves `without`, and is not saved


class Temporal(Learner):
    def layout(self, labels: LabelSet) -> Layout:
        states = States(labels)
        return {
            **SCALING,
            "networks": (NETWORKS, len(Network(len(PARTS), states.count).weights)),
            **kernel_layout(states),
            **judging_layout(states),
            "transitions": (states.count, states.count),
            "shares": (states.outcomes,),
            "shortest_frames": (states.outcomes,),
            "knows_rest": (),
            **({streaming.TREES: Trees} if len(labels.names) == 1 else {}),
        }

    def describe(self, footage: Footage, flow: np.ndarray, cues: Mapping[str, np.ndarray]) -> Inputs:
        return Inputs.of(footage, flow, cues.get(PICTURES))

    @threadpool_limits.wrap(1)  # on matrices this small, threads only wait for each other
    @one_thread()
    def fit(self, training_set: TrainingSet, progress: Progress) -> Parameters:
        states, videos = States(training_set.labels), training_set.videos
        parameters = fit_scaling([video.features for video in videos]) | _counted(videos, states)
        reel = TrainingReel.of(
            [scaled(video.features, parameters).astype(np.float16) for video in videos],
            [states.targets(video.truth, len(video.features.shown)) for video in videos],
        )
        views = usable_views(pictures=videos[0].features.pictures is not None)
        held = [_rows_in(fold, videos) for fold in training_set.folds]
        networks = []
        for seed in range(NETWORKS):
            allowed = ~held[seed] if seed < len(held) else np.ones(len(reel.rows), bool)
            step = part_of(progress, 0.9 * seed / NETWORKS, 0.9 * (seed + 1) / NETWORKS)
            networks.append(learn(reel, allowed, states, views, seed, step))
        parameters["networks"] = np.array([network.weights for network in networks])
        kernel, blind_kernels = fit_kernel(reel, held, states)
        parameters |= kernel | {BLIND_KERNELS: blind_kernels}
        blind = [self.without(parameters, training_set, fold) for fold in range(len(held))]
        parameters |= judge(blind, held, reel, views, states)
        if len(training_set.labels.names) == 1 and not training_set.is_trial:
            samples = [
                sample_of(replace(v, features=v.features.signals), training_set.labels.names[0])
                for v in videos
            ]
            parameters[streaming.TREES] = grow_streaming(samples, part_of(progress, 0.9, 1))
        return parameters

    def without(self, parameters: Parameters, training_set: TrainingSet, fold: int) -> Parameters:
        counted = _counted(training_set.without(fold).videos, States(training_set.labels))
        blind = {
            "networks": parameters["networks"][[fold]],
            "kernel_weights": parameters[BLIND_KERNELS][fold],
        }
        return parameters | counted | blind

    @threadpool_limits.wrap(1)
    @one_thread()
    def predict(
        self, parameters: Parameters, labels: LabelSet, video: Described
    ) -> dict[str, LabelPrediction]:
        if not (video.moves or parameters["knows_rest"]):
            return dict.fromkeys(labels.names, LabelPrediction.nothing(video.footage))
        states = States(labels)
        deciding, scores = weigh(parameters, scaled(video.features, parameters), states)
        found: dict[str, LabelPrediction] = {}
        for none, choice in zip(states.nones, states.choices, strict=True):
            columns = slice(none, none + 1 + len(choice))
            predictions = _predictions(
                deciding[:, columns],
                scores[:, columns],
                parameters["shortest_frames"][columns],
                video.footage,
            )
            found |= dict(zip(choice, predictions, strict=True))
        return found


def _counted(videos: Sequence[Described], states: States) -> Parameters:
    """What the labels alone tell: how common each outcome is, what follows what, and how brief it can be."""
    paths = [states.paths(video.truth, len(video.features.shown)) for video in videos]
    lengths = decoding.run_lengths(paths, states)
    frames = np.array([1 + run_lengths.sum() for run_lengths in lengths], np.float32)
    return {
        "transitions": decoding.count_transitions(paths, states),
        "shares": frames / states.totals(frames),
        "shortest_frames": np.array(
            [np.quantile(run_lengths, 0.05) / 2 if len(run_lengths) else 0 for run_lengths in lengths]
        ),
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


def _predictions(
    deciding: np.ndarray, scores: np.ndarray, shortest_frames: np.ndarray, footage: Footage
) -> list[LabelPrediction]:
    """Predict each label of a group, or a lone label. The first two arguments are `[row, outcome]`."""
    middles_s = (np.arange(footage.seconds * MOTION_FPS) + 0.5) / MOTION_FPS
    frames = -(-footage.duration_ms * MOTION_FPS // 1000)
    path = decoding.likeliest(decoding.at_times(deciding, middles_s[:frames]), shortest_frames)
    found = []
    for outcome, outcome_scores in enumerate(decoding.at_times(scores[:, 1:], middles_s), 1):
        marks = tuple(
            Mark(
                frame_to_ms(first, MOTION_FPS),
                min(frame_to_ms(stop, MOTION_FPS), footage.duration_ms),
                round(float(outcome_scores[first:stop].mean()), 3),
            )
            for first, stop in runs(path == outcome).tolist()
        )
        found.append(LabelPrediction(outcome_scores.reshape(-1, MOTION_FPS).mean(axis=1), marks))
    return found
