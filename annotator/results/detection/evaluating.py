"""The job that compares methods. It also draws the plots, which keeps matplotlib out of the web process."""

from base64 import b64encode

from annotator.jobs.attempt import Attempt
from annotator.results.detection.corpus import corpus_of
from annotator.results.detection.models import Evaluation
from annotator.results.detection.queries import labels_stamp
from engine.detection.evaluation import evaluate
from engine.detection.figures import plots
from engine.errors import InputError


def run_evaluation(attempt: Attempt, evaluation_id: int) -> None:
    waiting = Evaluation.objects.filter(pk=evaluation_id, ready=False)
    row = waiting.select_related("study", "test_study").first()
    if row is None:
        return
    if row.split == "test" and not row.test_study:
        raise InputError("The study to test on has been deleted.")
    stamp = labels_stamp(row.study)
    split = corpus_of(row.test_study) if row.test_study else row.split
    figures = evaluate(corpus_of(row.study), split, row.methods, row.trees, attempt.progress).figures()
    drawn = [
        {
            "title": f"{plot.title}: {plot.y_label} against {plot.x_label}".capitalize(),
            "url": f"data:image/svg+xml;base64,{b64encode(plot.svg().encode()).decode()}",
        }
        for plot in plots(figures).values()
    ]
    with attempt.commit():
        waiting.update(ready=True, labels_stamp=stamp, figures=figures, plots=drawn)
