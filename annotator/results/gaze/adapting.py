"""Keeping a study's readout fitted to its true gaze. Only a worker's child process imports this."""

import numpy as np

from annotator.jobs.attempt import Attempt
from annotator.results.gaze.basis import adaptation_basis, current_adaptation, teaching_truths
from annotator.results.gaze.models import GazeAdaptation, TrueGaze
from annotator.storage import media
from annotator.studies.locking import commit_in_turn
from annotator.studies.models import Video
from engine.formats.gaze import Gaze, read_gaze
from engine.gaze.adaptation import MAX_FRAMES, adapt, examples_of
from engine.gaze.film import GazeFilm
from engine.gaze.truth import outside
from engine.progress import Progress, part_of
from engine.saliency.readout import Readout


def public_gaze(truth: TrueGaze) -> Gaze | None:
    with media.fetched(truth.proxy_frames_key) as path:
        return outside(read_gaze(path), truth.video.private, truth.video.fps)


def updated_adaptation(study_id: int, attempt: Attempt, progress: Progress) -> GazeAdaptation | None:
    """The study's adaptation, refitted if its true gaze has changed. None unless two videos have some."""
    if current := current_adaptation(study_id):
        return current
    truths = teaching_truths(study_id)
    examples = {}
    for number, truth in enumerate(truths if len(truths) > 1 else []):
        video, part = truth.video, part_of(progress, number / len(truths), (number + 1) / len(truths))
        if gaze := public_gaze(truth):
            with media.fetched(video.proxy_key) as path:
                film = GazeFilm(path, hidden=video.private)
                examples[str(video.pk)] = examples_of(film, video.fps, gaze, MAX_FRAMES // len(truths), part)
    if len(examples) < 2:
        return None
    adaptation = adapt(examples)
    readouts = adaptation.held_out | {GazeAdaptation.OTHER_VIDEOS: adaptation.readout}
    with commit_in_turn(attempt, study_id):
        if current := current_adaptation(study_id):  # another video's job was first
            return current
        GazeAdaptation.objects.filter(study_id=study_id).delete()
        return GazeAdaptation.objects.create(
            study_id=study_id,
            basis=adaptation_basis(truths),
            videos=len(examples),
            frames=adaptation.frames,
            shipped_auc=adaptation.shipped_auc,
            auc=adaptation.auc,
            kept=adaptation.is_better,
            weights={name: readout.weights.round(5).tolist() for name, readout in readouts.items()},
        )


def readout_for(video: Video, adaptation: GazeAdaptation) -> Readout:
    """The readout for a video.

    It is never one that was fitted to this video, as that would inflate its scores.
    """
    weights = adaptation.weights
    return Readout(np.array(weights.get(str(video.pk), weights[GazeAdaptation.OTHER_VIDEOS])))
