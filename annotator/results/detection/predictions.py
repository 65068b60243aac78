"""Stored predictions, as pages and exports may show them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import ceil

from django.db.models import Case, Exists, OuterRef, Q, When

from annotator.results.detection.models import Choice, Prediction, TrainedModel
from annotator.studies.models import Label, Scheme, Video
from engine.detection.verdict import UNFAMILIAR
from engine.labels.labelling import Labelling
from engine.marks import Mark, Point, Track, Viewing

MAX_MODELS_SHOWN = 6
_SCORES = [round(level / 255, 3) for level in range(256)]


@dataclass(frozen=True)
class VisiblePrediction:
    """A prediction as it may be shown: with nothing in private time."""

    row: Prediction
    video: Video

    @property
    def held_out(self) -> bool:
        """Whether it comes from a model that did not train on the video."""
        return self.row.basis != Prediction.Basis.TRAINED_ON

    @property
    def origin(self) -> str:
        early = self.row.model.learns_from == "motion alone" or self.row.pictures != self.row.model.pictures
        return self.row.get_basis_display() + " It rests on motion alone." * early

    @property
    def explanation(self) -> str:
        return " ".join([self.origin, *self.warnings])

    @property
    def warnings(self) -> list[str]:
        return warnings_of([self])

    @cached_property
    def truth(self) -> Labelling:
        """The prediction as a `Labelling`, for pages, files and the final layer."""
        marks = (Mark(*stored) for stored in self.row.marks if stored[0] < stored[1])
        points = (Point(start, score) for start, end, score in self.row.marks if start == end)
        return Labelling(self.video.public, tuple(marks), tuple(points)).outside(self.video.private)

    @property
    def events(self) -> list[Mark]:
        return self.truth.events

    @property
    def track(self) -> Track:
        return self.truth.track

    @property
    def scores(self) -> bytes:
        """A byte for each second, where 255 is a score of 1."""
        levels = bytearray(self.row.scores)
        for start_ms, end_ms in self.video.private:
            seconds = slice(start_ms // 1000, ceil(end_ms / 1000))
            levels[seconds] = bytes(len(levels[seconds]))
        return bytes(levels)

    @property
    def curve(self) -> list[float]:
        """The score of each second, from 0 to 1."""
        return [_SCORES[level] for level in self.scores]


def warnings_of(predictions: Sequence[VisiblePrediction]) -> list[str]:
    """The warnings to show beside these predictions, which are of one model on one video."""
    if not predictions:
        return []
    model, scheme = predictions[0].row.model, predictions[0].video.study.scheme
    labels = filter(None, (scheme.get(prediction.row.label) for prediction in predictions))
    unfamiliar = f"This video {UNFAMILIAR}." * any(prediction.row.unfamiliar for prediction in predictions)
    return list(filter(None, [unfamiliar, trivial_warning(model, labels, scheme)]))


def trivial_warning(model: TrainedModel, labels: Iterable[Label], scheme: Scheme) -> str:
    """Empty unless the model failed to beat the trivial answer on one of these labels."""
    if not (verdict := model.verdict):
        return ""
    keys = {label.key for label in labels}
    results = tuple(each for each in verdict.results if not keys.isdisjoint(each.labels))
    warning = verdict._replace(results=results).renamed({label.key: label.name for label in scheme}).warning
    return warning and f"{warning} That was measured on {verdict.held_out}."


def video_predictions(video: Video, first_model_id: int | None = None) -> list[VisiblePrediction]:
    """A video's predictions, in one query: the chosen model's first, then those of the newest others."""

    def rank(model: str) -> Case:
        is_chosen = Exists(Choice.objects.filter(model=OuterRef(model)))
        return Case(When(Q((model, first_model_id or 0)), then=0), When(is_chosen, then=1), default=2)

    models = TrainedModel.objects.filter(
        Exists(video.predictions.filter(model=OuterRef("pk"))), study=video.study_id
    )
    shown = models.order_by(rank("pk"), "-pk").values("pk")[:MAX_MODELS_SHOWN]
    rows = video.predictions.filter(model__in=shown).select_related("model").defer("model__video_ids")
    return [VisiblePrediction(row, video) for row in rows.order_by(rank("model"), "-model_id", "pk")]


def chosen_predictions(videos: Iterable[Video]) -> dict[int, dict[str, VisiblePrediction]]:
    """The chosen model's predictions, by video id and label key. Their scores are not loaded."""
    by_id = {video.pk: video for video in videos}
    rows = Prediction.objects.filter(video__in=by_id, model__in=Choice.objects.values("model"))
    found: dict[int, dict[str, VisiblePrediction]] = {}
    for row in rows.defer("scores").prefetch_related("model"):
        found.setdefault(row.video_id, {})[row.label] = VisiblePrediction(row, by_id[row.video_id])
    return found


def predicted_viewings(model: TrainedModel, videos: Iterable[Video]) -> list[Viewing]:
    """A model's predictions as viewings. On its training videos, they are the held-out ones if it has any."""
    by_id = {video.pk: video for video in videos}
    viewings = []
    for row in model.predictions.filter(video__in=by_id).defer("scores").order_by("pk"):
        prediction = VisiblePrediction(row, by_id[row.video_id])
        viewings += prediction.truth.viewings(
            prediction.video.name, row.label, model.title, prediction.video.duration_ms
        )
    return viewings
