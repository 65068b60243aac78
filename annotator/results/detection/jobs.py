"""The detectors' background work."""

from annotator.jobs.models import Lane
from annotator.jobs.queue import Kind
from annotator.results.detection.models import Choice
from annotator.studies.models import Video

# One function under two titles. They share a key, so a model never has two jobs running.
TRAIN = Kind("annotator.results.detection.training:complete_model", "Training", Lane.LONG)
PREDICT = Kind(TRAIN.function, "Predicting", Lane.LONG)
EVALUATE = Kind("annotator.results.detection.evaluating:run_evaluation", "Evaluating", Lane.LONG)
RANK_CHUNKS = Kind("annotator.results.detection.priority:rank_chunks", "Ordering the chunks")


def on_video_ready(video: Video) -> None:
    choice = Choice.objects.filter(study=video.study_id).select_related("model").first()
    if choice and choice.model:
        PREDICT.request(video.study_id, subject=choice.model.title, model_id=choice.model.pk)


def request_ranking(study_id: int) -> None:
    RANK_CHUNKS.request(study_id, study=study_id)
