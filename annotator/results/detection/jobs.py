"""The detectors' background work, and the events that call for it."""

from typing import TYPE_CHECKING

from annotator.jobs.models import Job, Lane, Urgency
from annotator.jobs.queue import JobKind, Unloaded
from annotator.results.detection.models import Choice, Prediction, TrainedModel
from annotator.studies.models import Study, Video

if TYPE_CHECKING:
    from annotator.results.detection import evaluating, priority, storing, training
else:
    evaluating = Unloaded("annotator.results.detection.evaluating")
    priority = Unloaded("annotator.results.detection.priority")
    storing = Unloaded("annotator.results.detection.storing")
    training = Unloaded("annotator.results.detection.training")

# One function under three titles. They share a key, so a model never has two jobs running.
TRAIN = JobKind(training.complete_model, "Training", Lane.LONG)
PREDICT = JobKind(TRAIN.function, "Predicting", Lane.LONG)
READ_PICTURES = JobKind(TRAIN.function, "Reading the pictures", Lane.LONG, Urgency.BULK)
EVALUATE = JobKind(evaluating.run_evaluation, "Evaluating", Lane.LONG)
RANK_CHUNKS = JobKind(priority.rank_chunks, "Ordering the chunks")
SEPARATE = JobKind(storing.separate_groups, "Fitting predictions to the scheme", Lane.LONG)


def request_predictions(model: TrainedModel) -> None:
    PREDICT.request(model.study_id, subject=model.title, model_id=model.pk)


def request_ranking(study_id: int) -> None:
    RANK_CHUNKS.request(study_id, study=study_id)


def on_predicted(study: Study) -> None:
    request_ranking(study.pk)


def on_video_ready(video: Video) -> None:
    choice = Choice.objects.filter(study=video.study_id).select_related("model").first()
    if choice and choice.model:
        request_predictions(choice.model)


def on_blacked_out(video: Video) -> None:
    """Predict the video again, as private time affects the predictions around it.

    Held-out ones wait for the next training.
    """
    outdated = video.predictions.exclude(basis=Prediction.Basis.HELD_OUT)
    for model in TrainedModel.objects.filter(pk__in=outdated.values("model")):
        request_predictions(model)
    outdated.delete()


def on_study_changed(study: Study) -> None:
    if study.scheme.groups and study.trained_models.exists():
        SEPARATE.request(study.pk, study=study.pk)


def on_deleting_video(video: Video) -> None:
    """Remove the video's name from the error messages of failed jobs."""
    failures = Job.objects.filter(function__in=(TRAIN.path, EVALUATE.path), error__contains=video.name)
    failures.filter(study_id=video.study_id).update(
        error="A video that has since been deleted could not be used."
    )
