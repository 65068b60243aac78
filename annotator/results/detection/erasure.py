"""Fold names and messages quote recorders, so they must follow when a recorder is forgotten."""

import re

from annotator.jobs.models import Job
from annotator.results.detection.jobs import EVALUATE, TRAIN
from annotator.work.models import Annotator


def on_identity_erased(annotator: Annotator) -> None:
    if not annotator.recorder:
        return
    study, name = annotator.study, re.compile(rf"(?<!\w){re.escape(annotator.recorder)}(?!\w)")

    def erased(text: str) -> str:
        return name.sub(lambda _: annotator.name, text)

    for evaluation in study.evaluations.defer("plots"):
        if figures := evaluation.figures:
            figures["notes"] = list(map(erased, figures["notes"]))
            figures["folds"] = [fold | {"name": erased(fold["name"])} for fold in figures["folds"]]
            evaluation.save(update_fields=["figures"])
    for pk, text in study.trained_models.exclude(untested_because="").values_list("pk", "untested_because"):
        study.trained_models.filter(pk=pk).update(untested_because=erased(text))
    jobs = Job.objects.filter(study_id=study.pk, function__in=(TRAIN.function, EVALUATE.function))
    for pk, text in jobs.exclude(error="").values_list("pk", "error"):
        jobs.filter(pk=pk).update(error=erased(text))
