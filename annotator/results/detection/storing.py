"""Storing predictions, and keeping them true to the scheme."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from annotator.jobs.attempt import Attempt
from annotator.results.detection.merging import merged
from annotator.results.detection.models import Prediction, TrainedModel
from annotator.studies.locking import commit_in_turn
from annotator.studies.models import Study, Video
from engine.detection import detector
from engine.detection.each_label import exclusive
from engine.marks import Mark


def store_predictions(
    model: TrainedModel,
    video: Video,
    by_key: Mapping[str, detector.LabelPrediction],
    basis: str,
    unfamiliar: bool,
) -> None:
    """Store a model's predictions for a video, replacing its earlier ones.

    The caller holds the study's lock.
    """
    study = Study.objects.get(pk=model.study_id)  # the scheme may have changed while the model ran
    rows = [
        Prediction(
            model=model,
            video=video,
            label=key,
            pictures=model.pictures,
            unfamiliar=unfamiliar,
            basis=basis,
            marks=[
                *(mark[:3] for mark in found.marks),
                *((point.time_ms, *point[:2]) for point in found.points),
            ],
            scores=np.rint(255 * found.scores).astype(np.uint8).tobytes(),
        )
        for key, found in by_key.items()
    ]
    rows = merged(rows, study.scheme)
    _separate(rows, study)
    model.predictions.filter(video=video).delete()
    Prediction.objects.bulk_create(rows)


def separate_groups(attempt: Attempt, study: int) -> None:
    """Remove overlaps between predicted labels that were put into a group after the model was trained."""
    for video_id in Video.objects.filter(study=study).values_list("pk", flat=True):
        with commit_in_turn(attempt, study):
            by_model = defaultdict(list)
            for row in Prediction.objects.filter(video=video_id).defer("scores"):
                by_model[row.model_id].append(row)
            for rows in by_model.values():
                Prediction.objects.bulk_update(_separate(rows, Study.objects.get(pk=study)), ["marks"])


def _separate(rows: Sequence[Prediction], study: Study) -> list[Prediction]:
    """Remove overlaps between the marks of each exclusive group. Returns the rows that were changed."""
    changed = []
    for group in study.scheme.groups.values():
        group_rows = {row.label: row for row in rows if study.scheme.get(row.label) in group}
        before = {key: tuple(Mark(*stored) for stored in row.marks) for key, row in group_rows.items()}
        for key, marks in exclusive(before).items():
            if marks != before[key]:
                group_rows[key].marks = [mark[:3] for mark in marks]
                changed.append(group_rows[key])
    return changed
