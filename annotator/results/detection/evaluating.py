"""The job that compares methods. It also draws the plots, which keeps matplotlib out of the web process."""

from base64 import b64encode

from annotator.jobs.attempt import Attempt
from annotator.results.detection.corpus import StoredFootage, named_corpus
from annotator.results.detection.models import Evaluation
from annotator.results.detection.queries import labels_stamp
from engine.detection.corpus import Corpus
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
    corpus = named_corpus(row.study)
    split = named_corpus(row.test_study) if row.test_study else row.split
    result = evaluate(corpus, split, row.methods, row.trees, attempt.progress, pictures=row.pictures)
    folds = [
        {"train": _ids(corpus, fold.train), "test": _ids(result.tested, fold.test)} for fold in result.folds
    ]
    figures = result.figures() | {"folds": folds}
    drawn = [
        {
            "title": f"{plot.title}: {plot.y_label} against {plot.x_label}".capitalize(),
            "url": f"data:image/svg+xml;base64,{b64encode(plot.svg().encode()).decode()}",
        }
        for plot in plots(figures).values()
    ]
    with attempt.commit():
        waiting.update(ready=True, labels_stamp=stamp, figures=figures, plots=drawn)


def _ids(corpus: Corpus, names: frozenset[str]) -> list[int]:
    return [each.video.pk for each in corpus.videos if each.name in names and isinstance(each, StoredFootage)]
