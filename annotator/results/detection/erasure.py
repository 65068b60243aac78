"""Models and evaluations quote the names of recorders, videos and studies, and must forget them in turn."""

import re
from collections.abc import Callable
from typing import Any

from django.db.models import Q, QuerySet

from annotator.jobs import queue
from annotator.jobs.models import Job
from annotator.results.detection.jobs import EVALUATE, TRAIN
from annotator.results.detection.models import Evaluation
from annotator.studies.models import Study, Video
from annotator.work.models import Annotator

DELETED = "a deleted video"


def on_identity_erased(annotator: Annotator) -> None:
    if annotator.recorder:
        _reword(annotator.study, annotator.recorder, annotator.name)


def on_deleting_video(video: Video) -> None:
    def forgotten(name: str) -> str:
        return DELETED if name == video.name else name

    study = video.study
    _reword(study, video.name, DELETED)
    for pk, names in study.trained_models.values_list("pk", "video_names"):
        study.trained_models.filter(pk=pk).update(video_names=list(map(forgotten, names)))
    _rename_in_folds(study.evaluations.all(), "train", forgotten)
    tested_here = Q(test_study=study) | (Q(study=study) & ~Q(split="test"))
    _rename_in_folds(Evaluation.objects.filter(tested_here), "test", forgotten)


def on_deleting_study(study: Study) -> None:
    """Other studies' evaluations keep their figures."""
    _start_again(_jobs_quoting(study))
    tested_here = Evaluation.objects.filter(test_study=study)
    _rename_in_folds(tested_here, "test", lambda name: DELETED)
    tested_here.update(title="On a deleted study")


def _reword(study: Study, old: str, new: str) -> None:
    """In the sentences, and the names of folds."""
    word = re.compile(rf"(?<![\w-]){re.escape(old)}(?![\w-])")

    def reworded(text: str) -> str:
        return word.sub(lambda _: new, text)

    jobs = _jobs_quoting(study)
    _start_again(jobs)
    for pk, text in jobs.exclude(error="").values_list("pk", "error"):
        jobs.filter(pk=pk).update(error=reworded(text))
    for pk, text in study.trained_models.exclude(untested_because="").values_list("pk", "untested_because"):
        study.trained_models.filter(pk=pk).update(untested_because=reworded(text))
    for pk, figures in _figures(study.evaluations.all()):
        figures["notes"] = list(map(reworded, figures["notes"]))
        figures["folds"] = [fold | {"name": reworded(fold["name"])} for fold in figures["folds"]]
        study.evaluations.filter(pk=pk).update(figures=figures)


def _rename_in_folds(evaluations: QuerySet[Evaluation], side: str, renamed: Callable[[str], str]) -> None:
    for pk, figures in _figures(evaluations):
        for fold in figures["folds"]:
            fold[side] = list(map(renamed, fold[side]))
        Evaluation.objects.filter(pk=pk).update(figures=figures)


def _figures(evaluations: QuerySet[Evaluation]) -> list[tuple[int, Any]]:
    return list(evaluations.filter(ready=True).values_list("pk", "figures"))


def _jobs_quoting(study: Study) -> QuerySet[Job]:
    testing_here = Evaluation.objects.filter(test_study=study).values_list("pk", flat=True)
    own = Q(study_id=study.pk, function__in=(TRAIN.function, EVALUATE.function))
    return Job.objects.filter(own | Q(key__in=[EVALUATE.key(evaluation_id=pk) for pk in testing_here]))


def _start_again(jobs: QuerySet[Job]) -> None:
    """A running job has read the old names, and would store them."""
    for job in jobs.filter(state=Job.State.RUNNING):
        queue.cancel(jobs.filter(pk=job.pk))
        queue.retry(job)
