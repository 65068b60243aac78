"""All of a study's videos side by side: filtered, sorted, and each with a small timeline."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from annotator.dashboard.search import Moment
from annotator.dashboard.strips import Strip
from annotator.results.detection.predictions import chosen_predictions
from annotator.results.truth.queries import Result, stored_truth
from annotator.studies.models import Study, Video
from annotator.web.tags import clock
from annotator.work.places import UNSEEN_SLACK_MS
from engine.intervals import Intervals
from engine.marks import Track
from engine.metrics import overlap

VIDEOS_PER_PAGE = 50
NOTHING = Track(Intervals(), Intervals())


def facts(video: Video) -> list[str]:
    return [
        fact
        for fact in (video.recorder, video.scenario, video.duration_ms and clock(video.duration_ms))
        if fact
    ]


@dataclass(frozen=True)
class Line:
    """One video. `flattered` says that the model was trained on it."""

    video: Video
    result: Result | None
    predicted: Track
    flattered: bool
    moments: Sequence[Moment] = ()

    @property
    def facts(self) -> list[str]:
        known_ms = self.truth.seen.total_ms
        is_partial = 0 < known_ms < self.video.duration_ms - self.video.private.total_ms - UNSEEN_SLACK_MS
        return facts(self.video) + ([f"{clock(known_ms)} of it looked at"] if is_partial else [])

    @property
    def truth(self) -> Track:
        return self.result.track if self.result else NOTHING

    @property
    def agreement(self) -> float | None:
        return self.result.agreement if self.result else None

    @property
    def has_figures(self) -> bool:
        return self.result is not None and self.result.speaks_for_video

    @property
    def share(self) -> float | None:
        return self.truth.marked.total_ms / self.truth.seen.total_ms if self.has_figures else None

    @cached_property
    def model_f1(self) -> float | None:
        return overlap(self.predicted, self.truth).f1 if self.has_figures else None

    @property
    def strip(self) -> Strip:
        found = Intervals(moment.interval for moment in self.moments)
        return Strip(self.video.duration_ms, self.video.private, self.truth, self.predicted.marked, found)


class Order(NamedTuple):
    """Videos for which `key` is None or empty come last."""

    title: str
    key: Callable[[Line], Any]
    descending: bool = False


ORDERS = {
    "name": Order("Name", lambda line: line.video.name.casefold()),
    "recorder": Order("Recorder", lambda line: line.video.recorder.casefold()),
    "scenario": Order("Scenario", lambda line: line.video.scenario.casefold()),
    "agreement": Order("Lowest agreement", lambda line: line.agreement),
    "-agreement": Order("Highest agreement", lambda line: line.agreement, descending=True),
    "-error": Order("Largest model error", lambda line: line.model_f1),
    "error": Order("Smallest model error", lambda line: line.model_f1, descending=True),
}


def ready_videos(study: Study) -> list[Video]:
    return list(study.videos.filter(state=Video.State.READY).defer("thumbnails"))


def shown_key(study: Study, asked: str | None = None) -> str:
    """The key of the label that a page shows: the first, unless another is asked for."""
    return study.scheme.pick(asked).key if asked else next(iter(study.scheme.keys), "")


def lines_of(study: Study, videos: Sequence[Video]) -> list[Line]:
    truths, predictions = stored_truth(videos), chosen_predictions(videos)
    key = shown_key(study)
    lines = []
    for video in videos:
        result, shown = truths.get(video.pk, {}).get(key), predictions.get(video.pk, {}).get(key)
        predicted, flattered = (shown.track, not shown.held_out) if shown else (NOTHING, False)
        lines.append(Line(video, result, predicted, flattered))
    return lines


def in_order(lines: Sequence[Line], order: Order) -> list[Line]:
    known = [line for line in lines if order.key(line) not in (None, "")]
    unknown = [line for line in lines if order.key(line) in (None, "")]
    return sorted(known, key=order.key, reverse=order.descending) + unknown


def shown_of(lines: Sequence[Line]) -> dict[str, bool]:
    """What the legend and the footnote under these lines must explain."""
    return {
        "has_model": any(line.predicted.seen for line in lines),
        "any_flattered": any(line.flattered for line in lines),
    }
