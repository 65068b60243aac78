"""All of a study's videos side by side: filtered, sorted, and each with a small timeline."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean
from typing import Any, NamedTuple, TypeVar

from django.core.paginator import Page, Paginator

from annotator.dashboard.figures import Match, match_of, mean_match, share_of
from annotator.dashboard.lanes import TimelineLane, lanes_of
from annotator.dashboard.search import SearchHit
from annotator.dashboard.strips import Strip
from annotator.results.detection.predictions import VisiblePrediction, chosen_predictions, trivial_warning
from annotator.results.truth.queries import LabelResult, each_stored_truth
from annotator.studies.models import Label, Study, Video
from annotator.web.tags import clock
from annotator.work.seats import UNSEEN_SLACK_MS
from engine.intervals import Intervals
from engine.marks import Track

VIDEOS_PER_PAGE = 50
MOST_COLUMNS_SHOWN = 3
LONGEST_FACT = 30  # in letters; anything longer is a note
Value = TypeVar("Value")


def facts(video: Video) -> list[str]:
    length = clock(video.duration_ms) if video.duration_ms else ""
    return list(filter(None, [video.recorder, video.scenario, length]))


def column_facts(video: Video) -> list[str]:
    """Facts from the study's custom columns.

    They may describe a participant, so the report leaves them out.
    """
    short = [f"{name}: {text}" for name, text in sorted(video.columns.items()) if len(text) <= LONGEST_FACT]
    return short[:MOST_COLUMNS_SHOWN]


@dataclass(frozen=True)
class Line:
    """One video's row, for the labels in `lanes`. With several labels, each figure is their mean."""

    video: Video
    lanes: Sequence[TimelineLane]
    results: Mapping[str, LabelResult]
    predictions: Mapping[str, VisiblePrediction]
    moments: Sequence[SearchHit] = ()

    @property
    def facts(self) -> list[str]:
        """The video's facts, and how much of it the figures cover if that is not all of it."""
        whole_ms = self.video.duration_ms - self.video.private.total_ms - UNSEEN_SLACK_MS
        known_ms = max((result.seen.total_ms for result in self.results.values()), default=0)
        twice_ms = max((result.compared_ms for result in self.results.values()), default=0)
        partly = [f"{clock(known_ms)} of it looked at"] if 0 < known_ms < whole_ms else []
        if 0 < twice_ms < known_ms - UNSEEN_SLACK_MS:
            partly.append(f"{clock(twice_ms)} seen by two or more")
        return facts(self.video) + partly

    @property
    def column_facts(self) -> list[str]:
        return column_facts(self.video)

    @property
    def agreement(self) -> float | None:
        known = [result.agreement for result in self.results.values() if result.agreement is not None]
        return fmean(known) if known else None

    @property
    def share(self) -> float | None:
        return share_of(*self.results.values()) if len(self.results) == 1 else None

    @property
    def mark_count(self) -> int | None:
        counts = [len(result.times_ms) for result in self.results.values()]
        return sum(counts) if counts else None

    @cached_property
    def match(self) -> Match | None:
        return mean_match(match_of(track, self.results.get(key)) for key, track in self._predicted.items())

    @property
    def model_f1(self) -> float | None:
        return self.match.f1 if self.match else None

    def is_under(self, limits: Mapping[str, float]) -> bool:
        figures = ((getattr(self, name), limit) for name, limit in limits.items())
        return all(figure is not None and figure < limit for figure, limit in figures)

    @property
    def flattered(self) -> bool:
        """Whether the model was trained on this video."""
        return not all(prediction.held_out for prediction in self.predictions.values())

    @property
    def unfamiliar(self) -> bool:
        return any(prediction.row.unfamiliar for prediction in self.predictions.values())

    @property
    def strip(self) -> Strip:
        truth = {key: result.track for key, result in self.results.items()}
        found = Intervals(moment.interval for moment in self.moments)
        return Strip(self.video, self.lanes, truth, self._predicted, found, len(self.video.study.scheme) > 1)

    @cached_property
    def _predicted(self) -> dict[str, Track]:
        return {key: prediction.track for key, prediction in self.predictions.items()}


class SortOrder(NamedTuple):
    """Videos for which `key` is None or empty come last."""

    title: str
    key: Callable[[Line], Any]
    descending: bool = False
    by_results: bool = True


ORDERS = {
    "name": SortOrder("Name", lambda line: line.video.name.casefold(), by_results=False),
    "recorder": SortOrder("Recorder", lambda line: line.video.recorder.casefold(), by_results=False),
    "scenario": SortOrder("Scenario", lambda line: line.video.scenario.casefold(), by_results=False),
    "agreement": SortOrder("Lowest agreement", lambda line: line.agreement),
    "-agreement": SortOrder("Highest agreement", lambda line: line.agreement, descending=True),
    "-error": SortOrder("Largest model error", lambda line: line.model_f1),
    "error": SortOrder("Smallest model error", lambda line: line.model_f1, descending=True),
}


def listed_videos(study: Study) -> list[Video]:
    return list(study.videos.filter(duration_ms__gt=0))


def lines_of(videos: Sequence[Video], labels: Sequence[Label]) -> Iterator[Line]:
    predictions, lanes = chosen_predictions(videos), lanes_of(labels)

    def shown(by_key: Mapping[str, Value]) -> dict[str, Value]:
        return {label.key: by_key[label.key] for label in labels if label.key in by_key}

    for video, results in each_stored_truth(videos):
        yield Line(video, lanes, shown(results), shown(predictions.get(video.pk, {})))


def page_of(
    videos: Sequence[Video],
    labels: Sequence[Label],
    order: SortOrder,
    limits: Mapping[str, float],
    number: str | None,
) -> "Page[Line]":
    """One page of the lines whose figures, by name, are under `limits`.

    The results of the other pages' videos are read only if the order or a limit depends on them, and then
    only what they are sorted by is kept.
    """
    reads_all = order.by_results or bool(limits)
    lines = lines_of(videos, labels) if reads_all else (Line(video, (), {}, {}) for video in videos)
    keys = {line.video: order.key(line) for line in lines if line.is_under(limits)}
    known = [video for video, key in keys.items() if key not in (None, "")]
    unknown = [video for video, key in keys.items() if key in (None, "")]
    in_order = sorted(known, key=keys.__getitem__, reverse=order.descending) + unknown
    page: Page[Any] = Paginator(in_order, VIDEOS_PER_PAGE).get_page(number)
    page.object_list = list(lines_of(list(page), labels))
    return page


def explanations(lines: Sequence[Line], labels: Sequence[Label]) -> dict[str, Any]:
    """What the headings, the legend and the notes around these lines need."""
    model = next((prediction.row.model for line in lines for prediction in line.predictions.values()), None)
    return {
        "labels": labels,
        "state": labels[0] if len(labels) == 1 and not labels[0].is_point else None,
        "model": model,
        "model_warning": model and trivial_warning(model, labels, lines[0].video.study.scheme),
        "any_figure": any(line.match for line in lines),
        "any_flattered": any(line.flattered and line.match for line in lines),
    }
