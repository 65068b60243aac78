"""A study's stored marks as the engine takes them: a viewing for each label that someone looked for.

A viewing's `label` is the label's key. Private time is unseen.
"""

from collections.abc import Iterable, Mapping
from functools import cache
from operator import itemgetter

import orjson
from django.db.models import QuerySet

from annotator.results.truth.models import Correction
from annotator.storage.json_text import as_text
from annotator.studies.models import Study, Video
from annotator.work.counting import ROLE, answered, submitted, voting
from annotator.work.marks import StoredMark
from annotator.work.models import Assignment, Reference, SpotCheck
from annotator.work.privacy import extent, public_marks
from engine.intervals import Interval, Intervals
from engine.labels.rule import Rule
from engine.marks import Mark, Point, Role, Viewing

_CONTENT = itemgetter("start_ms", "end_ms", "answers")
_new = tuple.__new__  # makes a Mark without a call into Python, which counts when there are millions


def rule_of(study: Study) -> Rule:
    """The study's consensus rule.

    It has no minimum length, so raising a label's minimum drops no earlier marks.
    """
    groups = tuple(tuple(label.key for label in group) for group in study.scheme.groups.values())
    return Rule(study.consensus_rule, groups)


def viewings_by_assignment(
    videos: Iterable[Video], assignments: QuerySet[Assignment] | None = None
) -> dict[int, list[Viewing]]:
    """What was submitted on these videos, or that part of it which is among `assignments`, oldest first."""
    by_id = {video.pk: video for video in videos}
    rows = submitted(Assignment.objects.all() if assignments is None else assignments).filter(video__in=by_id)
    fields = (
        "pk",
        "video",
        "annotator__name",
        ROLE,
        as_text("marks"),
        as_text("labels"),
        "start_ms",
        "end_ms",
    )
    found, role_named = {}, cache(Role)

    @cache  # many people see each chunk
    def seen(labels: str, start_ms: int, end_ms: int) -> dict[str, Intervals]:
        return dict.fromkeys(orjson.loads(labels), Intervals([(start_ms, end_ms)]))

    for pk, video_id, name, role, marks, *look in sorted(rows.order_by().values_list(*fields)):
        found[pk] = _viewings(by_id[video_id], name, role_named(role), orjson.loads(marks), seen(*look))
    return found


def submitted_viewings(
    videos: Iterable[Video], assignments: QuerySet[Assignment] | None = None
) -> list[Viewing]:
    """The submitted work on these videos, under pseudonyms. Each viewing's role says whether it counts."""
    return [
        viewing for viewings in viewings_by_assignment(videos, assignments).values() for viewing in viewings
    ]


def voting_viewings(videos: Iterable[Video]) -> list[Viewing]:
    return submitted_viewings(videos, voting(Assignment.objects.all()))


def corrected_viewings(videos: Iterable[Video]) -> list[Viewing]:
    by_id = {video.pk: video for video in videos}
    return [
        viewing
        for row in Correction.objects.filter(video__in=by_id).order_by("pk")
        for viewing in _viewings(by_id[row.pk], "corrected", Role.CORRECTED, row.marks, row.time_by_label)
    ]


def reference_viewings(videos: Iterable[Video]) -> list[Viewing]:
    by_id = {video.pk: video for video in videos}
    viewings = []
    for row in Reference.objects.filter(chunk__video__in=by_id).select_related("chunk").order_by("pk"):
        seen = dict.fromkeys(row.labels, Intervals([row.chunk.interval]))
        viewings += _viewings(by_id[row.chunk.video_id], "reference", Role.REFERENCE, row.marks, seen)
    return viewings


def checked_viewings(videos: Iterable[Video]) -> list[Viewing]:
    """All that was answered on the Check page, each under the name of its role."""
    by_id = {video.pk: video for video in videos}
    rows = answered(SpotCheck.objects.filter(video__in=by_id)).order_by("video", "start_ms")
    viewings = []
    for video_id, role, marks, labels, *stretch in rows.values_list(
        "video", "role", "marks", "labels", "start_ms", "end_ms"
    ):
        seen = dict.fromkeys(labels, Intervals([Interval(*stretch)]))
        viewings += _viewings(by_id[video_id], role, Role(role), marks, seen)
    return viewings


def unvoted_viewings(videos: Iterable[Video]) -> list[Viewing]:
    """The layers of the truth other than the consensus."""
    videos = list(videos)
    return reference_viewings(videos) + corrected_viewings(videos) + checked_viewings(videos)


def truth_viewings(videos: Iterable[Video]) -> list[Viewing]:
    """Every viewing that the truth is made from, for callers that compute it for only some videos."""
    videos = list(videos)
    return voting_viewings(videos) + unvoted_viewings(videos)


def _viewings(
    video: Video, who: str, role: Role, stored: list[StoredMark], seen: Mapping[str, Intervals]
) -> list[Viewing]:
    """A viewing for each label in `seen` and each of its stretches that is not private."""
    if video.private_stretches:
        private = video.private
        seen = {key: time - private for key, time in seen.items()}
    by_label: dict[str, list[StoredMark]] = {key: [] for key in seen}
    for mark in public_marks(stored, video):
        by_label[mark["label"]].append(mark)
    viewings = []
    for key, time in seen.items():
        for stretch, inside in _by_stretch(by_label[key], time):
            marks, points = [], []
            for start_ms, end_ms, answers in map(_CONTENT, inside):
                if start_ms == end_ms:
                    points.append(Point(start_ms, None, answers))
                else:
                    marks.append(_new(Mark, (start_ms, end_ms, None, answers)))
            viewings.append(Viewing(video.name, who, tuple(marks), stretch, role, key, tuple(points)))
    return viewings


def _by_stretch(marks: list[StoredMark], time: Intervals) -> Iterable[tuple[Interval, list[StoredMark]]]:
    """Each stretch, with the marks that reach into it. No mark is stored outside of the time seen."""
    if len(time) == 1:
        return [(time[0], marks)]
    found: dict[Interval, list[StoredMark]] = {stretch: [] for stretch in time}
    for mark in marks:
        for stretch in time.overlapping(extent(mark)):
            found[stretch].append(mark)
    return found.items()
