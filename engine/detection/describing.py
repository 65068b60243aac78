"""Computing each method's features of each video. All methods share one reading of motion and pictures."""

import logging
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from engine.detection.familiarity import Impressions
from engine.detection.footage import Footage, flow_duration_ms
from engine.detection.label_set import Truths
from engine.detection.learner import PICTURES, Described
from engine.detection.registry import METHODS, learner_named
from engine.detection.rest import ever_moves
from engine.errors import InputError
from engine.intervals import Intervals
from engine.pictures.weights import NoWeightsError
from engine.progress import Progress, part_of, silent

log = logging.getLogger(__name__)

Labelled = tuple[Footage, Truths]
DURATION_SLACK_MS = 2000


def describe(
    corpus: Sequence[Labelled], methods: Iterable[str], pictures: bool, progress: Progress = silent
) -> dict[str, list[Described]]:
    """Each video's features, by method. Only one video's motion is in memory at a time."""
    learners = {method: learner_named(method) for method in methods}
    cue_names = sorted({name for learner in learners.values() for name in learner.cues})
    pictures = pictures and any(METHODS[method].reads_pictures for method in learners)
    described: dict[str, list[Described]] = {method: [] for method in learners}
    total_ms = sum(footage.duration_ms for footage, _ in corpus)
    done = 0.0
    for footage, truth in corpus:
        step = part_of(progress, done, done := done + footage.duration_ms / total_ms)
        costs = np.cumsum([1, 2 * bool(cue_names), 3 * pictures])
        after_motion, after_cues, _ = (costs / costs[-1]).tolist()
        flow = motion_of(footage, part_of(step, 0, after_motion))
        cues = _cues(footage, cue_names, part_of(step, after_motion, after_cues)) if cue_names else {}
        if pictures:
            cues[PICTURES] = footage.pictures(part_of(step, after_cues, 1))
        public = Intervals([(0, footage.duration_ms)]) - footage.private
        known = {label: track.within(public & track.seen) for label, track in truth.items()}
        impressions, moves = Impressions.of(flow, cues.get(PICTURES)), ever_moves(flow)
        for method, learner in learners.items():
            features = learner.describe(footage, flow, cues)
            described[method].append(Described(footage, features, known, impressions, moves))
        step(1)
    return described


def describe_as_far_as_possible(
    corpus: Sequence[Labelled], methods: Sequence[str], pictures: bool, progress: Progress
) -> dict[str, list[Described]]:
    """Like `describe`, but goes on without pictures if the pretrained network is unavailable."""
    try:
        return describe(corpus, methods, pictures, progress)
    except NoWeightsError as error:
        described = describe(corpus, methods, False, progress)  # a baseline that needs weights fails here too
        log.warning("Learning from motion alone. %s", error)
        return described


def motion_of(footage: Footage, progress: Progress) -> np.ndarray:
    flow = footage.motion(progress)
    if not len(flow):
        raise InputError(f"{footage.name} has a single frame, and so no motion. Use a longer video.")
    if footage.duration_ms > flow_duration_ms(flow) + DURATION_SLACK_MS:
        raise InputError(
            f"{footage.name} is said to last {footage.duration_ms / 1000:g} s, but its pictures end after "
            f"{flow_duration_ms(flow) / 1000:g} s. Correct its duration, or copy the video again."
        )
    return flow


def _cues(footage: Footage, names: Sequence[str], progress: Progress) -> dict[str, np.ndarray]:
    from engine.detection.baselines.cues import cached_cues

    with footage.video_file() as path, footage.cue_folder() as folder:
        cues: Mapping[str, np.ndarray] = cached_cues(path, names, folder, progress)
    return {name: rows.take(range(footage.seconds), axis=0, mode="clip") for name, rows in cues.items()}
