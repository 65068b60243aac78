"""Stored predictions, as pages and exports may show them."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from math import ceil

from django.db.models import Exists, OuterRef

from annotator.results.detection.models import Choice, Prediction, TrainedModel
from annotator.studies.models import Video
from engine.detection.verdict import UNFAMILIAR
from engine.intervals import Intervals
from engine.labels.truth import Truth
from engine.marks import Mark, Point, Track, Viewing

MAX_MODELS_SHOWN = 6
_SCORES = [round(level / 255, 3) for level in range(256)]


@dataclass(frozen=True)
class Predicted:
    """A prediction as it may be shown: with nothing in private time."""

    row: Prediction
    video: Video

    @property
    def held_out(self) -> bool:
        """Whether it comes from a model that did not train on the video."""
        return self.row.basis != Prediction.Basis.TRAINED_ON

    @property
    def explanation(self) -> str:
        """Where it comes from, and then any warning."""
        early = self.row.model.learns_from == "motion alone" or self.row.pictures != self.row.model.pictures
        return " ".join(
            [self.row.get_basis_display(), *["It rests on motion alone."] * early, *self.warnings]
        )

    @property
    def warnings(self) -> list[str]:
        """To be shown wherever the prediction is."""
        verdict = self.row.model.verdict
        own = [each for each in verdict.results if self.row.label in each.labels] if verdict else []
        warnings = [f"This video {UNFAMILIAR}."] * self.row.unfamiliar
        return warnings + [each.warning for each in own if not each.beats_trivial]

    @cached_property
    def marks(self) -> list[Mark]:
        marks, private = (
            [Mark(*stored) for stored in self.row.marks if stored[0] < stored[1]],
            self.video.private,
        )
        if not private:
            return marks
        return [Mark(*piece, mark.score) for mark in marks for piece in Intervals([mark.interval]) - private]

    @property
    def points(self) -> list[Point]:
        private = self.video.private
        return [
            Point(start, score)
            for start, end, score in self.row.marks
            if start == end and not private.holds(start)
        ]

    @property
    def events(self) -> list[Mark]:
        """The marks, and the points as marks without length."""
        return self.marks + [Mark(point.time_ms, point.time_ms, point.score) for point in self.points]

    @property
    def track(self) -> Track:
        seen = Intervals([(0, self.video.duration_ms)]) - self.video.private
        marked = Intervals(mark.interval for mark in self.marks)
        return Track(marked, seen, tuple(point.time_ms for point in self.points))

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
        """The same, from 0 to 1."""
        return [_SCORES[level] for level in self.scores]


def video_predictions(video: Video) -> list[Predicted]:
    """For each label: the chosen model's first, then those of the newest other models. One query."""
    chosen = Exists(Choice.objects.filter(model=OuterRef("pk")))
    models = TrainedModel.objects.filter(
        Exists(video.predictions.filter(model=OuterRef("pk"))), study=video.study_id
    )
    shown = models.alias(chosen=chosen).order_by("-chosen", "-pk").values("pk")[:MAX_MODELS_SHOWN]
    rows = video.predictions.filter(model__in=shown).select_related("model").defer("model__video_ids")
    rows = rows.alias(chosen=Exists(Choice.objects.filter(model=OuterRef("model"))))
    return [Predicted(row, video) for row in rows.order_by("-chosen", "-model_id", "pk")]


def chosen_predictions(videos: Iterable[Video]) -> dict[int, dict[str, Predicted]]:
    """The chosen model's, by video id and label key. It leaves out the scores."""
    by_id = {video.pk: video for video in videos}
    rows = Prediction.objects.filter(video__in=by_id, model__in=Choice.objects.values("model"))
    found: dict[int, dict[str, Predicted]] = {}
    for row in rows.defer("scores").prefetch_related("model"):
        found.setdefault(row.video_id, {})[row.label] = Predicted(row, by_id[row.video_id])
    return found


def predicted_viewings(model: TrainedModel, videos: Iterable[Video]) -> list[Viewing]:
    """By label key. On a video that the model trained on, they are the held-out ones where there are any."""
    by_id = {video.pk: video for video in videos}
    viewings = []
    for row in model.predictions.filter(video__in=by_id).defer("scores").order_by("pk"):
        own = Predicted(row, by_id[row.video_id])
        truth = Truth(own.track.seen, tuple(own.marks), tuple(own.points))
        viewings += truth.viewings(own.video.name, row.label, model.title, own.video.duration_ms)
    return viewings
