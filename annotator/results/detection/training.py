"""The job that completes a model: it trains it if need be, and predicts the videos that it has not yet."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from annotator.jobs.attempt import Attempt
from annotator.results.detection.corpus import corpus_of, footage_of
from annotator.results.detection.jobs import request_ranking
from annotator.results.detection.library import offer_as_choice
from annotator.results.detection.models import Prediction, TrainedModel
from annotator.results.detection.queries import labels_stamp
from annotator.storage import media
from annotator.storage.scratch import scratch_folder
from annotator.studies.models import Video
from annotator.studies.videos.files import discard, provisional_folder
from engine.detection import detector
from engine.detection.corpus import Corpus
from engine.detection.evaluation import evaluate
from engine.detection.model import Model, predict, train
from engine.detection.model_file import OutdatedModelError, load_model, save_model
from engine.errors import InputError
from engine.progress import Progress, part_of

HELD_OUT_FOLDS = 5


@dataclass(frozen=True)
class Trial:
    """How a method did on the labelled videos when each was kept out of training, or why it is unknown."""

    scores: dict[str, Any] | None = None
    predictions: Mapping[str, detector.Prediction] = field(default_factory=dict)
    obstacle: str = ""


def complete_model(attempt: Attempt, model_id: int) -> None:
    row = TrainedModel.objects.select_related("study").filter(pk=model_id).first()
    if row is None:
        return
    progress: Progress = attempt.progress
    model = _stored_model(row)
    if model is None:
        model = _train(attempt, row, part_of(progress, 0, 0.9))
        progress = part_of(progress, 0.9, 1)
    elif not row.ready:
        with attempt.commit():
            _mark_ready(row, model)
    _predict_the_rest(attempt, row, model, progress)


def _stored_model(row: TrainedModel) -> Model | None:
    """None if it must be trained: for the first time, or because Linger has changed since."""
    if not row.file_key:
        return None
    try:
        with media.fetched(row.file_key) as path:
            return load_model(path, row.uploaded_as or row.title)
    except OutdatedModelError:
        if row.uploaded_as:
            raise
        return None


def _train(attempt: Attempt, row: TrainedModel, progress: Progress) -> Model:
    stamp = labels_stamp(row.study)  # before the labels that it vouches for
    corpus = corpus_of(row.study)
    model = train(corpus.labelled, row.method, row.trees, part_of(progress, 0, 0.25))
    trial = _trial(corpus, row, part_of(progress, 0.25, 1))
    with scratch_folder() as scratch, provisional_folder(f"{row.study.folder}/models") as (folder, keep):
        save_model(model, scratch / "model")
        media.put(scratch / "model", f"{folder}/model")
        with attempt.commit():
            keep()
            discard(row.file_key)
            _mark_ready(
                row,
                model,
                file_key=f"{folder}/model",
                video_names=[video.name for video, _ in corpus.labelled],
                labels_stamp=stamp,
                held_out=trial.scores,
                untested_because=trial.obstacle,
            )
            row.predictions.all().delete()
            by_content = {video.fingerprint(): video.name for video in corpus.videos}
            Prediction.objects.bulk_create(
                _as_row(trial.predictions[name], row, video, Prediction.Basis.HELD_OUT)
                for video in row.study.videos.all()
                if (name := by_content.get(video.content_hash, "")) in trial.predictions
            )
    return model


def _trial(corpus: Corpus, row: TrainedModel, progress: Progress) -> Trial:
    """Across recorders, which is the harder test, if that reaches every labelled video."""
    trial = Trial()
    for split in ("recorder", "video"):
        try:
            result = evaluate(corpus, split, [row.method, "stillness"], row.trees, progress, HELD_OUT_FOLDS)
        except InputError as error:
            trial = Trial(obstacle=str(error))
            continue
        scores = {
            name: {key: result.scores(method)[key] for key in ("frame_f1", "boundary_f1")}
            for name, method in (("model", row.method), ("stillness", "stillness"))
        }
        trial = Trial({"split": split, **scores}, result.predictions[row.method])
        if len(trial.predictions) == len(corpus.labelled):
            break
    return trial


def _mark_ready(row: TrainedModel, model: Model, **fields: Any) -> None:
    fields |= {
        "method": model.method,
        "video_count": len(model.fingerprints),
        "labelled_ms": model.labelled_ms,
    }
    TrainedModel.objects.filter(pk=row.pk).update(ready=True, **fields)
    is_new = not row.ready
    row.refresh_from_db()
    if is_new:
        offer_as_choice(row)


def _predict_the_rest(attempt: Attempt, row: TrainedModel, model: Model, progress: Progress) -> None:
    """One video that cannot be predicted does not hold up the others."""
    videos = list(row.study.videos.filter(state=Video.State.READY).exclude(predictions__model=row))
    problems = []
    for done, video in enumerate(videos):
        step = part_of(progress, done / len(videos), (done + 1) / len(videos))
        try:
            prediction = predict(model, footage_of(video), step)
        except InputError as error:
            problems.append(error)
            continue
        trained_on = video.content_hash in model.fingerprints
        basis = Prediction.Basis.TRAINED_ON if trained_on else Prediction.Basis.UNSEEN
        with attempt.commit():
            if Video.objects.filter(pk=video.pk).exists():
                _as_row(prediction, row, video, basis).save()
    with attempt.commit():
        request_ranking(row.study_id)
    if problems:
        raise problems[0]


def _as_row(prediction: detector.Prediction, model: TrainedModel, video: Video, basis: str) -> Prediction:
    marks = [[mark.start_ms, mark.end_ms, mark.score] for mark in prediction.marks]
    scores = np.rint(255 * prediction.scores).astype(np.uint8).tobytes()
    return Prediction(model=model, video=video, basis=basis, marks=marks, scores=scores)
