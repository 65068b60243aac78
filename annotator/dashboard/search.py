"""Finding moments by what people wrote about them."""

import unicodedata
from collections import defaultdict
from collections.abc import Collection, Sequence
from itertools import filterfalse
from typing import NamedTuple

from annotator.dashboard.models import Descriptions
from annotator.jobs.attempt import Attempt
from annotator.results.truth.viewings import checked_viewings, corrected_viewings, submitted_viewings
from annotator.studies.models import Label, Study, Video
from engine.intervals import Interval, Intervals
from engine.marks import Mark, Role

MAX_WORDS = 20


class SearchHit(NamedTuple):
    """Matching marks of one label that overlap each other, and their different texts."""

    interval: Interval
    texts: list[str]
    label: Label

    @property
    def start_s(self) -> float:
        return self.interval.start_ms / 1000


def fold(text: str) -> str:
    """The text on one line, without case or accents.

    Python does this, as databases each do it differently.
    """
    letters = unicodedata.normalize("NFKD", text.casefold())
    if not letters.isascii():
        letters = "".join(filterfalse(unicodedata.combining, letters))
    return " ".join(letters.replace("\0", "").split())


def index_video(attempt: Attempt, video_id: int) -> None:
    video = Video.objects.select_related("study").filter(pk=video_id).first()
    if video is None:
        return
    closed = {
        (label.key, question["key"])
        for label in video.study.scheme
        for question in [*label.questions, *label.former_questions]
        if question["choices"]
    }
    entries = sorted(
        (mark.start_ms, mark.end_ms, text, viewing.label)
        for viewing in submitted_viewings([video]) + corrected_viewings([video]) + checked_viewings([video])
        if viewing.role not in (Role.PRACTICE, Role.REJECTED)
        for mark in [*viewing.marks, *(Mark(ms, ms + 1, None, answers) for ms, _, answers in viewing.points)]
        for question, text in mark.answers.items()
        if text and (viewing.label, question) not in closed
    )
    fields = {"entries": entries, "folded": "\n".join(fold(text) for _, _, text, _ in entries)}
    with attempt.commit():
        if Video.objects.filter(pk=video_id).exists():
            Descriptions.objects.update_or_create(video=video, defaults=fields)


def index_study(attempt: Attempt, study: int) -> None:
    for video_id in Video.objects.filter(study=study).values_list("pk", flat=True):
        index_video(attempt, video_id)


class Search:
    """A description matches if it contains every word of the query, even inside a longer word."""

    def __init__(self, study: Study, query: str, labels: Sequence[Label]) -> None:
        self._labels, self._every_label = labels, len(labels) == len(study.scheme)
        self.words = fold(query).split()[:MAX_WORDS]
        self._rows = Descriptions.objects.filter(video__study=study)

    def among(self, videos: list[Video]) -> list[Video]:
        """The videos that have a match, or all of them if the query is empty."""
        if not self.words:
            return videos
        rows = self._rows
        for word in self.words:
            rows = rows.filter(folded__contains=word)
        candidates = rows.values_list("pk", "folded")
        found = {pk for pk, folded in candidates if any(map(self._matches, folded.split("\n")))}
        unsure = [video for video in videos if video.private_stretches or not self._every_label]
        doubtful = self.moments([video for video in unsure if video.pk in found])
        found -= {pk for pk, moments in doubtful.items() if not moments}
        return [video for video in videos if video.pk in found]

    def moments(self, videos: list[Video]) -> dict[int, list[SearchHit]]:
        private = {video.pk: video.private for video in videos}
        rows = self._rows.filter(video__in=videos) if self.words else []
        return {row.pk: self._moments(row, private[row.pk]) for row in rows}

    def _moments(self, row: Descriptions, private: Intervals) -> list[SearchHit]:
        """The matches in one video. Private time is removed again, as the stored row may be out of date."""
        by_label = defaultdict(list)
        for (start_ms, end_ms, text, key), line in zip(row.entries, row.folded.split("\n"), strict=False):
            if self._matches(line) and not any(private.overlapping(Interval(start_ms, end_ms))):
                by_label[key].append((start_ms, end_ms, text))
        moments = (moment for label in self._labels for moment in _gather(by_label[label.key], label))
        return sorted(moments, key=lambda moment: moment.interval)

    def _matches(self, line: str) -> bool:
        return all(word in line for word in self.words)


def _gather(entries: Collection[tuple[int, int, str]], label: Label) -> list[SearchHit]:
    united = Intervals((start_ms, end_ms) for start_ms, end_ms, _ in entries)
    texts: dict[Interval, dict[str, None]] = {interval: {} for interval in united}
    for start_ms, end_ms, text in entries:
        texts[united.overlapping(Interval(start_ms, end_ms))[0]][text] = None
    return [SearchHit(interval, list(descriptions), label) for interval, descriptions in texts.items()]
