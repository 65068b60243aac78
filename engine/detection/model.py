"""Training and predicting, alike for every method.

model = train(Corpus(videos, viewings).labelled)
marks = predict(model, other_footage).marks
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from engine.detection import context, stillness, streaming
from engine.detection.detector import Parameters, Prediction, Sample
from engine.detection.footage import Footage, flow_duration_ms
from engine.detection.registry import DEFAULT_METHOD, DEFAULT_TREES, METHODS, detector_named
from engine.detection.rest import ever_moves, once_moved
from engine.detection.seconds import second_labels
from engine.errors import InputError
from engine.intervals import Intervals
from engine.marks import Track
from engine.progress import Progress, part_of, silent

Labelled = tuple[Footage, Track]
NO_TRUTH = Track(Intervals(), Intervals())
DURATION_SLACK_MS = 2000


@dataclass(frozen=True)
class Model:
    """A method and what it learned. It knows its training videos only by their fingerprints."""

    method: str
    parameters: Parameters
    fingerprints: tuple[str, ...]
    labelled_ms: int

    @property
    def summary(self) -> str:
        videos = f"{len(self.fingerprints)} video{'s' * (len(self.fingerprints) != 1)}"
        return f"{self.method}, trained on {self.labelled_ms / 60_000:.1f} labelled minutes of {videos}"

    def predict(self, sample: Sample) -> Prediction:
        shown = sample if METHODS[self.method].oracle else replace(sample, truth=NO_TRUTH)
        return detector_named(self.method).predict(self.parameters, shown)


def train(
    corpus: Sequence[Labelled],
    method: str = DEFAULT_METHOD,
    trees: int = DEFAULT_TREES,
    progress: Progress = silent,
) -> Model:
    samples = describe(corpus, [method], part_of(progress, 0, 0.7))[method]
    return fit(method, samples, trees, part_of(progress, 0.7, 1))


def predict(model: Model | None, footage: Footage, progress: Progress = silent) -> Prediction:
    """With no model, the answer is by stillness against a fixed speed."""
    if model is None:
        return stillness.predict_untrained(footage, _motion(footage, progress))
    (sample,) = describe([(footage, NO_TRUTH)], [model.method], progress)[model.method]
    return model.predict(sample)


def stream(model: Model | None, grids: Iterable[np.ndarray]) -> Iterator[streaming.Event]:
    """Onsets and ends, each as soon as the flow grids that decide it have arrived."""
    if model is None:
        return streaming.events(once_moved(stillness.stream_untrained, grids))
    if model.method != "context":
        raise InputError(
            f"A {model.method} model ranks the seconds of a whole video, so it cannot stream. "
            "Train one with --method context."
        )
    return streaming.events(once_moved(partial(context.stream_scores, model.parameters), grids))


def describe(
    corpus: Sequence[Labelled], methods: Iterable[str], progress: Progress = silent
) -> dict[str, list[Sample]]:
    """Each method's samples of the videos. Only one video's motion is in memory at a time."""
    detectors = {method: detector_named(method) for method in methods}
    cue_names = sorted({name for detector in detectors.values() for name in detector.cues})
    samples: dict[str, list[Sample]] = {method: [] for method in detectors}
    total_ms = sum(footage.duration_ms for footage, _ in corpus)
    done = 0.0
    for footage, truth in corpus:
        step = part_of(progress, done, done := done + footage.duration_ms / total_ms)
        motion_share = 0.3 if cue_names else 1
        flow = _motion(footage, part_of(step, 0, motion_share))
        cues = _cues(footage, cue_names, part_of(step, motion_share, 1)) if cue_names else {}
        seen = truth.seen & Intervals([(0, footage.duration_ms)])
        moves = ever_moves(flow)
        for method, detector in detectors.items():
            features = detector.describe(footage, flow, cues)
            samples[method].append(Sample(footage, features, Track(truth.marked & seen, seen), moves))
        step(1)
    return samples


def fit(method: str, samples: Sequence[Sample], trees: int, progress: Progress = silent) -> Model:
    if lack := lack_of_labels(samples):
        raise InputError(f"There is nothing to learn from: {lack}")
    labelled = [sample for sample in samples if second_labels(sample)[0].any()]
    parameters = detector_named(method).fit(labelled, trees, progress)
    fingerprints = tuple(sample.footage.fingerprint() for sample in labelled)
    return Model(method, parameters, fingerprints, sum(sample.truth.seen.total_ms for sample in labelled))


def lack_of_labels(samples: Sequence[Sample]) -> str | None:
    """Why these samples cannot train a model, if they cannot."""
    labels = {label for seen, marked in map(second_labels, samples) for label in np.unique(marked[seen])}
    if not labels:
        return "nothing is labelled. Add labels for more videos."
    if True not in labels:
        return "the labels mark no time. Add a video in which something is marked."
    if False not in labels:
        return "the labels mark all the time that was seen. Add some in which nothing is marked."
    return None


def _motion(footage: Footage, progress: Progress) -> np.ndarray:
    flow = footage.motion(progress)
    if not len(flow):
        raise InputError(f"{footage.name} has a single frame, and so no motion. Use a longer video.")
    if footage.duration_ms > flow_duration_ms(flow) + DURATION_SLACK_MS:
        raise InputError(
            f"{footage.name} is said to last {footage.duration_ms / 1000:g} s, but its pictures end after "
            f"{flow_duration_ms(flow) / 1000:g} s. Correct its duration, or copy the video again."
        )
    return flow


def _cues(footage: Footage, names: Sequence[str], progress: Progress) -> Mapping[str, np.ndarray]:
    from engine.detection.baselines.cues import cached_cues

    with footage.video_file() as path, footage.cue_folder() as folder:
        cues = cached_cues(path, names, folder, progress)
    return {name: rows.take(range(footage.seconds), axis=0, mode="clip") for name, rows in cues.items()}
