"""Which stretches a film shows."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from annotator.results.detection.predictions import video_predictions, warnings_of
from annotator.results.highlights.models import Basis, FilmRequest
from annotator.results.truth.queries import Results, current_truth
from annotator.studies.models import Label, Video
from engine.highlights import choose
from engine.intervals import Intervals
from engine.marks import Mark


class Candidates(NamedTuple):
    marks: list[Mark]
    warnings: list[str]


def label_of(video: Video, selection: FilmRequest) -> Label | None:
    """The requested label or, if it has been merged since, the label that it went into."""
    scheme = video.study.scheme
    return scheme.get(scheme.merges.get(selection["label"], selection["label"]))


def candidates_of(
    video: Video, selection: FilmRequest, truth_of: Callable[[Iterable[Video]], Results] = current_truth
) -> Candidates:
    label = label_of(video, selection)
    keys = [label.key] if label else [] if selection["label"] else video.study.scheme.keys
    if selection["basis"] == Basis.PREDICTION:
        shown = video_predictions(video)
        of_model = [each for each in shown if each.row.model == shown[0].row.model and each.row.label in keys]
        return Candidates([mark for each in of_model for mark in each.events], warnings_of(of_model))
    results = truth_of([video]).get(video.pk, {})
    return Candidates([mark for key in keys if key in results for mark in results[key].events], [])


def stretches_of(video: Video, selection: FilmRequest, marks: Iterable[Mark]) -> Intervals:
    seconds = selection["max_seconds"]
    return choose(marks, seconds and 1000 * seconds, video.private, video.duration_ms)
